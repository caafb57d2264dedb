"""How far `seconds` can be off for a whole job. The errors of single segments cancel in a sum, but a slow
day or a hard document does not. Its size shows in how an editor's errors follow their recent ones.
"""

from math import sqrt
from typing import ClassVar

import msgspec

from liveqe.events import Prediction
from liveqe.online.evidence import Evidence, Head, rounded
from liveqe.online.example import Lesson
from liveqe.online.heads.seconds import TIMES
from liveqe.online.times import counted, surprise
from liveqe.settings import Policy

FIRST, PRIOR = 0.4, 40  # the spread with no times to go by, and the post-edits that this counts for
LEAST = 0.04
AHEAD = 1.4  # a job is scored before any of it is learned, and so drifts further than these errors do
KEEP = 0.9995  # the weight that a post-edit keeps with each later one
STEP = 0.1  # of an editor's recent error towards their newest


class Errors(msgspec.Struct):
    """Sums over logarithms of real to predicted times. `recent` is each editor's running mean of them."""

    recent: dict[int, float] = {}
    count: float = 0.0
    total: float = 0.0
    products: float = 0.0

    def spread(self) -> float:
        return AHEAD * sqrt(max(LEAST**2, (self.products + PRIOR * FIRST**2) / (self.count + PRIOR)))

    def learn(self, editor: int, error: float) -> None:
        self.count, self.total = KEEP * self.count + 1, KEEP * self.total + error
        error -= self.total / self.count
        recent = self.recent.get(editor, 0.0)
        self.products = KEEP * self.products + error * recent
        self.recent[editor] = recent + STEP * (error - recent)


class Drift(Head):
    """Predictions for `anyone` also miss the editor's own pace."""

    name: ClassVar = "drift"

    known: Errors = msgspec.field(default_factory=Errors)
    anyone: Errors = msgspec.field(default_factory=Errors)

    def answer(self, evidence: Evidence, policy: Policy, prediction: Prediction) -> None:
        errors = self.known if evidence.editor in self.known.recent else self.anyone
        prediction.seconds_spread = rounded(errors.spread())

    def learn(self, evidence: Evidence, lesson: Lesson) -> None:
        if not lesson.seconds or not lesson.trusted:
            return
        words, usual, typical = evidence.notes[TIMES]
        seconds = counted(lesson.seconds, words)
        self.known.learn(evidence.editor, surprise(seconds, typical))
        self.anyone.learn(evidence.editor, surprise(seconds, usual))

    def forget(self, editor: int) -> None:
        self.known.recent.pop(editor, None)
        self.anyone.recent.pop(editor, None)
