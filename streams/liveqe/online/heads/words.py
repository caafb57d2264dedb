"""The chance that each word is changed and that words are missing in each gap, and the words' tags."""

from functools import partial
from typing import ClassVar

import msgspec
import numpy as np

from liveqe.compiled import Array
from liveqe.events import Prediction
from liveqe.online.evidence import Evidence, Head, Note
from liveqe.online.example import Lesson
from liveqe.online.learners.network import Network, Pass
from liveqe.online.starting import pace, starting
from liveqe.online.tagging import BINS, FIRST_THRESHOLD, next_threshold, tagged
from liveqe.settings import Policy

RATE = 1.2e-3
HIDDEN = (32, 16)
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
        example = evidence.example
        prediction.words, (_, prediction.gaps) = tagged(
            example.segment.mt, example.mt, evidence.p_bad, self.threshold
        )

    def learn(self, evidence: Evidence, lesson: Lesson) -> None:
        if lesson.trusted:
            rate = RATE * pace(evidence.learned, lesson.weight)
            self.network.learn(evidence.words, evidence.sentence, evidence.notes[_SEEN], lesson.targets, rate)
            self.threshold = next_threshold(self.counts, evidence.p_bad, lesson.targets)
