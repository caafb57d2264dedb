"""The distribution of a segment's HTER, from a summary of the word network's output."""

from functools import partial
from typing import ClassVar

import msgspec
import numpy as np

from liveqe.compiled import Array, inner, kernel
from liveqe.labels.ter import BAD_GAP, BAD_WORD
from liveqe.online.distribution import at_most, monotone
from liveqe.online.evidence import Evidence, Head, Note
from liveqe.online.example import Lesson
from liveqe.online.learners.network import Network, Pass
from liveqe.online.signals import each, put
from liveqe.online.starting import pace, starting
from liveqe.online.targets import NAMES, TARGETS

RATE = 1e-3
HIDDEN = (24, 12)
SUMMARY = (
    *each(" ".join(NAMES), "mean highest lowest spread sum none"),
    *each("edits length shortness empty"),
)
COLUMNS = len(SUMMARY)
_SEEN = Note[tuple[Array, Pass]]()  # the summary, and what the network made of it


class Sentence(Head):
    name: ClassVar = "sentence"

    network: Network = msgspec.field(default_factory=partial(starting, "sentence"))

    def connect(self, word_signals: tuple[str, ...], sentence_signals: tuple[str, ...]) -> None:
        self.network = self.network.connected(SUMMARY, sentence_signals)

    def read(self, evidence: Evidence) -> None:
        summary = summarise(evidence.p)
        seen = self.network.forward(summary, evidence.sentence)
        evidence.notes[_SEEN], evidence.cdf = (summary, seen), monotone(seen[0])

    def learn(self, evidence: Evidence, lesson: Lesson) -> None:
        if lesson.trusted:
            (summary, seen), rate = evidence.notes[_SEEN], RATE * pace(evidence.learned, lesson.weight)
            self.network.learn(summary, evidence.sentence, seen, at_most(lesson.edits.hter), rate)


@inner
def _logit(p: float) -> float:
    return np.log((p + 0.01) / (1.01 - p))


@kernel
def summarise(p: Array) -> Array:
    """One row: statistics of each of the word network's outputs."""
    row, words = np.empty((1, COLUMNS), np.float32), max(1, len(p) - 1)
    total = 0.0
    for target in range(TARGETS):
        count = len(p) if target % 2 else words  # the last row has a gap and a pair, but no word
        mean = squares = highest = 0.0
        lowest = untouched = 1.0
        for j in range(count):
            mean, squares = mean + p[j, target] / count, squares + p[j, target] ** 2 / count
            highest = max(highest, p[j, target])
            lowest = min(lowest, p[j, target])
            untouched *= 1 - p[j, target]
        spread = np.sqrt(max(0.0, squares - mean * mean))
        put(
            row[0],
            6 * target,
            (
                _logit(mean) + 1.5,
                _logit(highest),
                _logit(lowest) / 2 + 1.5,
                5 * spread - 0.6,
                np.log(mean * count + 0.1) - 1,
                3 * untouched,
            ),
        )
        total += mean * (target in (BAD_WORD, BAD_GAP))
    put(row[0], 6 * TARGETS, (5 * total - 1.5, np.log(words) - 2.8, 3 / words, 1.0 * (len(p) == 1)))
    return row
