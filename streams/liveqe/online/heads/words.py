"""The chance that each word is changed and that words are missing in each gap, and the words' tags."""

from functools import partial
from typing import ClassVar

import msgspec
import numpy as np

from liveqe.compiled import Array, kernel
from liveqe.events import Prediction, Word
from liveqe.labels.ter import BAD_GAP, BAD_WORD, TAGS
from liveqe.online.evidence import SCALE, Evidence, Head, Note
from liveqe.online.example import Lesson
from liveqe.online.learners.network import Network, Pass
from liveqe.online.starting import pace, starting
from liveqe.settings import Policy
from liveqe.text.scanner import END, START

RATE = 1.2e-3
HIDDEN = (32, 16)
BINS = 100
FIRST_THRESHOLD = 0.3
BY_LABEL = 0.2  # how far a word counts by its label; by labels alone, the best threshold would jump about
KEEP = 0.9997  # the weight that a word keeps with each later post-edit
MIN_WORDS = 50  # of either tag, before the threshold moves
SMOOTHING = 20  # words added to each side of a threshold, so that an extreme one cannot win by chance
_SEEN = Note[Pass]()


class Words(Head):
    name: ClassVar = "words"

    network: Network = msgspec.field(default_factory=partial(starting, "words"))
    counts: Array = msgspec.field(default_factory=partial(np.zeros, (BINS, 2)))  # OK and BAD, by probability
    threshold: float = FIRST_THRESHOLD

    def connect(self, word_signals: tuple[str, ...], sentence_signals: tuple[str, ...]) -> None:
        self.network = self.network.connected(word_signals, sentence_signals)

    def read(self, evidence: Evidence) -> None:
        evidence.notes[_SEEN] = seen = self.network.forward(evidence.words, evidence.sentence)
        evidence.p = evidence.p_bad = seen[0]

    def answer(self, evidence: Evidence, policy: Policy, prediction: Prediction) -> None:
        mt, threshold, (ok, bad) = evidence.example.segment.mt, self.threshold, TAGS
        spans, chances = _published(evidence.example.mt, evidence.p_bad)
        p_bad, prediction.gaps = chances.tolist()
        prediction.words = [
            Word(mt[a:b], a, b, p, ok if p < threshold else bad)
            for a, b, p in zip(*spans.tolist(), p_bad, strict=False)
        ]

    def learn(self, evidence: Evidence, lesson: Lesson) -> None:
        if lesson.trusted:
            rate = RATE * pace(evidence.learned, lesson.weight)
            self.network.learn(evidence.words, evidence.sentence, evidence.notes[_SEEN], lesson.targets, rate)
            self.threshold = _next_threshold(self.counts, evidence.p_bad, lesson.edits.bad)


@kernel
def _published(tokens: Array, p: Array) -> tuple[Array, Array]:
    """The words' starts and ends, and the rounded chances of the words and of the gaps."""
    spans, chances = np.empty((2, len(tokens)), np.int64), np.empty((2, len(p)))
    for j in range(len(tokens)):
        spans[0, j], spans[1, j] = tokens[j, START], tokens[j, END]
    for j in range(len(p)):
        for k in (BAD_WORD, BAD_GAP):
            chances[k, j] = int(p[j, k] * SCALE + 0.5) / SCALE
    return spans, chances


@kernel
def _next_threshold(counts: Array, p: Array, bad: Array) -> float:
    """Counts a segment's words, and finds the threshold with the best recent Matthews correlation."""
    for j in range(len(p) - 1):
        k = min(BINS - 1, int(p[j, BAD_WORD] * BINS))
        wrong = (1 - BY_LABEL) * p[j, BAD_WORD] + BY_LABEL * bad[j, BAD_WORD]
        counts[k, 0], counts[k, 1] = counts[k, 0] + 1 - wrong, counts[k, 1] + wrong
    ok = wrong = 0.0
    for k in range(BINS):
        counts[k, 0], counts[k, 1] = KEEP * counts[k, 0] + 1e-9, KEEP * counts[k, 1] + 1e-9
        ok, wrong = ok + counts[k, 0], wrong + counts[k, 1]
    best, threshold, false, true = 0.0, FIRST_THRESHOLD, 0.0, 0.0
    for k in range(BINS - 1, 0, -1):
        false, true = false + counts[k, 0], true + counts[k, 1]
        mcc = (true * ok - false * wrong) / np.sqrt(
            (true + false + SMOOTHING) * (ok + wrong - true - false + SMOOTHING)
        )
        if mcc > best and min(ok, wrong) > MIN_WORDS:
            best, threshold = mcc, k / BINS
    return threshold
