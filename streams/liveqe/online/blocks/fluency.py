"""How usual each word is in its place, by n-gram models of the shard's sources and post-edits."""

from functools import partial
from typing import ClassVar

import msgspec
import numpy as np

from liveqe.compiled import Array, kernel
from liveqe.online.evidence import NOTHING, Block, Evidence
from liveqe.online.example import Lesson
from liveqe.online.memory.ngrams import learn_ngrams, read_ngrams
from liveqe.online.memory.table import limited, new_table
from liveqe.online.signals import each, put, squash


class Fluency(Block):
    name: ClassVar = "fluency"
    share: ClassVar = 0.12
    word_signals: ClassVar = (
        *each("word pair_before pair_after triple_before triple_around triple_after", "seen"),
        *each("here next", "surprise avoided"),
    )

    sources: Array = msgspec.field(default_factory=partial(new_table, 1))
    targets: Array = msgspec.field(default_factory=partial(new_table, 1))

    def recall(self, evidence: Evidence) -> tuple[Array, Array]:
        evidence.vocabularies = self.sources, self.targets
        evidence.source_ngrams, evidence.mt_ngrams, rows = _recall(
            self.sources, self.targets, evidence.example.source, evidence.example.mt
        )
        return rows, NOTHING

    def learn(self, evidence: Evidence, lesson: Lesson) -> None:
        if lesson.trusted:
            self.study(evidence.example.source, lesson.edits.post_edit, evidence.contexts)

    def revise(self, evidence: Evidence, old: Lesson, new: Lesson) -> None:
        if old.trusted:
            self.targets = learn_ngrams(self.targets, old.edits.post_edit, -1.0)
            self.targets = learn_ngrams(self.targets, new.edits.post_edit, 1.0)

    def study(self, source: Array, target: Array, contexts: Array) -> None:
        self.sources = learn_ngrams(self.sources, source, 1.0)
        self.targets = learn_ngrams(self.targets, target, 1.0)

    def limit(self, max_bytes: int) -> None:
        self.sources, self.targets = (
            limited(self.sources, max_bytes // 2),
            limited(self.targets, max_bytes // 2),
        )


@kernel
def _recall(sources: Array, targets: Array, source: Array, mt: Array) -> tuple[Array, Array, Array]:
    counts = read_ngrams(targets, mt)
    return read_ngrams(sources, source), counts, fluency(counts)


@kernel
def fluency(counts: Array) -> Array:
    """From `read_ngrams`: the counts of the n-grams that hold the word, and the surprise at and after it."""
    order, words = counts.shape[1] - 1, len(counts) - 2
    rows = np.zeros((words + 1, order * (order + 1) // 2 + 4), np.float32)
    for j in range(words + 1):
        k = 0
        for n in range(order):
            for ahead in range(n + 1):
                rows[j, k] = 2 * squash(counts[min(j + 1 + ahead, words + 1), n]) - 0.5
                k += 1
        for ahead in range(2):
            i = min(j + 1 + ahead, words + 1)
            expected = counts[i - 1, 0] * counts[i, 0] / (counts[0, 0] + 1)
            put(
                rows[j],
                k + 2 * ahead,
                (counts[i, order] / 4.0 - 1.2, 2.0 * squash(expected / (1 + 30 * counts[i, 1]))),
            )
    return rows
