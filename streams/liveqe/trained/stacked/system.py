"""`stacked`."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

from liveqe.compiled import Array
from liveqe.labels.ter import BAD_WORD
from liveqe.trained.annotation.annotator import SIGNALS, annotate_training
from liveqe.trained.job import Job
from liveqe.trained.linear.sentences import Sentences
from liveqe.trained.linear.tagger import Tagger
from liveqe.trained.memory import FrozenMemory, jackknifed, learn_memory, logits
from liveqe.trained.neural.system import Neural
from liveqe.trained.samples import Sample, Scores
from liveqe.trained.training import train_member

MEMORY_KEY = SIGNALS + 2  # after `neural`'s two; up to format 3, no model has it


class Stacked:
    USES = Neural.USES

    def __init__(self, folder: Path) -> None:
        self._neural, self._tagger = Neural(folder / "neural"), Tagger.load(folder)
        self._memory = FrozenMemory(folder) if MEMORY_KEY in self._tagger.keys else None

    def score(self, samples: Sequence[Sample]) -> list[Scores]:
        return list(map(Scores, self._tagger.margins(_sentences(self._neural, self._memory, samples))))

    @staticmethod
    def fit(job: Job) -> None:
        neural = cast(Neural, train_member("neural", job, job.train).system)
        annotated, recalled = annotate_training(job), jackknifed(job.train, job.options.folds)
        train = Sentences.of(annotated, neural.jackknifed(job, annotated), list(map(_of_words, recalled)))
        learn_memory(job.train, job.folder)
        dev = _sentences(neural, FrozenMemory(job.folder), job.dev)
        Tagger.fit(job, [(range(len(annotated)), train)], dev).save(job.folder)


def _of_words(p: Array) -> Array:
    return logits(p[:-1, BAD_WORD])


def _sentences(neural: Neural, memory: FrozenMemory | None, samples: Sequence[Sample]) -> Sentences:
    annotated = neural.annotator.annotate(samples)
    stacked = [neural.logits(annotated)]
    if memory:
        stacked.append([_of_words(memory.read(sample)[0]) for sample in samples])
    return Sentences.of(annotated, *stacked)
