"""The mean of a segment's HTER. The median is the better guess for one segment, but only means add up."""

from typing import ClassVar

import msgspec

from liveqe.compiled import Array, kernel
from liveqe.events import Prediction
from liveqe.online.distribution import EDGES
from liveqe.online.evidence import Evidence, Head, Note, rounded
from liveqe.online.example import Lesson
from liveqe.online.learners.ratio import Ratio
from liveqe.online.starting import MAX_WEIGHT
from liveqe.settings import Policy

PRIOR = 15.0  # the summed HTER, about sixty segments' worth, that the distribution's own mean counts for
MEAN = Note[float]()  # of the distribution


class Expected(Head):
    name: ClassVar = "expected"

    ratios: dict[int, Ratio] = {}  # of the real HTER to the distribution's mean, by editor
    anyone: Ratio = msgspec.field(default_factory=Ratio)

    def read(self, evidence: Evidence) -> None:
        evidence.notes[MEAN] = _mean(evidence.cdf)

    def answer(self, evidence: Evidence, policy: Policy, prediction: Prediction) -> None:
        ratio = self.ratios.get(evidence.editor, self.anyone).value(1.0, PRIOR)
        prediction.expected_hter = rounded(min(1.0, ratio * evidence.notes[MEAN]))

    def learn(self, evidence: Evidence, lesson: Lesson) -> None:
        own = self.ratios.get(evidence.editor) or self.ratios.setdefault(evidence.editor, Ratio())
        weight = min(lesson.weight, MAX_WEIGHT)
        for ratio in (own, self.anyone) if lesson.trusted else (own,):
            ratio.learn(weight * lesson.edits.hter, weight * evidence.notes[MEAN])

    def forget(self, editor: int) -> None:
        self.ratios.pop(editor, None)


@kernel
def _mean(cdf: Array) -> float:
    total = (1 - EDGES[-1]) * (1 - cdf[-1])
    for k in range(1, len(cdf)):
        total += (EDGES[k] - EDGES[k - 1]) * (1 - (cdf[k] + cdf[k - 1]) / 2)
    return total
