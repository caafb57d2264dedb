"""`linear`."""

from collections.abc import Sequence
from pathlib import Path

from liveqe.trained.annotation.annotator import Annotator, annotate_in_parts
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
        annotator = Annotator.of(job.train, job)
        dev = Sentences.of(annotator.annotate(job.dev))
        annotator.save(job.folder)
        del annotator  # which can take 300 MB
        train = ((places, Sentences.of(annotated)) for places, annotated in annotate_in_parts(job))
        Tagger.fit(job, train, dev, job.options.epochs or EPOCHS).save(job.folder)
