"""`linear`."""

from collections.abc import Sequence
from pathlib import Path

from liveqe.trained.annotation.annotator import Annotator, annotate_training
from liveqe.trained.job import Job
from liveqe.trained.linear.sentences import Sentences
from liveqe.trained.linear.tagger import EPOCHS, Tagger
from liveqe.trained.samples import Sample, Scores


class Linear:
    USES = ("seed", "epochs", "source_spacy", "target_spacy")

    def __init__(self, folder: Path) -> None:
        self._annotator, self._tagger = Annotator.load(folder), Tagger.load(folder)

    def score(self, samples: Sequence[Sample]) -> list[Scores]:
        return list(map(Scores, self._tagger.margins(Sentences.of(self._annotator.annotate(samples)))))

    @staticmethod
    def fit(job: Job) -> None:
        train, annotator = Sentences.of(annotate_training(job)), Annotator.of(job.train, job)
        Tagger.fit(job, train, Sentences.of(annotator.annotate(job.dev)), job.options.epochs or EPOCHS).save(
            job.folder
        )
        annotator.save(job.folder)
