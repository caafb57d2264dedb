"""`stacked`."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

from liveqe.trained.annotation.annotator import annotate_training
from liveqe.trained.job import Job
from liveqe.trained.linear.sentences import Sentences
from liveqe.trained.linear.tagger import Tagger
from liveqe.trained.neural.system import Neural
from liveqe.trained.samples import Sample, Scores
from liveqe.trained.training import train_member


class Stacked:
    USES = Neural.USES

    def __init__(self, folder: Path) -> None:
        self._neural, self._tagger = Neural(folder / "neural"), Tagger.load(folder)

    def score(self, samples: Sequence[Sample]) -> list[Scores]:
        return list(map(Scores, self._tagger.margins(_sentences(self._neural, samples))))

    @staticmethod
    def fit(job: Job) -> None:
        neural = cast(Neural, train_member("neural", job, job.train).system)
        annotated = annotate_training(job)
        train = Sentences.of(annotated, neural.jackknifed(job, annotated))
        Tagger.fit(job, [(range(len(annotated)), train)], _sentences(neural, job.dev)).save(job.folder)


def _sentences(neural: Neural, samples: Sequence[Sample]) -> Sentences:
    annotated = neural.annotator.annotate(samples)
    return Sentences.of(annotated, neural.logits(annotated))
