"""A segment's HTER and its interval: the distribution's median, mixed with the stream's own learners."""

from math import ceil, floor
from typing import ClassVar

import numpy as np

from liveqe.compiled import Array, kernel
from liveqe.events import Prediction
from liveqe.online.decisions import hopeless
from liveqe.online.distribution import exceedance, quantile
from liveqe.online.evidence import SCALE, Evidence, Head, Note, rounded
from liveqe.online.example import Lesson
from liveqe.online.experts import Experts
from liveqe.settings import Policy

COVERAGE = 0.8
LEVELS = (0.4, 0.99)  # the narrowest and the widest interval that may be needed to reach it
MIN_STEP = 0.003  # of the level, so that it can still follow a change
NO_TRANSLATION = ("empty", "untranslated")  # the flags that mean that all is still to do
KEPT_ANYWAY = 0.15  # the weight that the networks' opinion of such a segment keeps: a name may stay as it is
USUAL_WORDS = 16
_BLANK = Experts()
_FOUND = Note[tuple[Array, float, float]]()  # the features of the stream's learners, and the interval


class Hter(Head):
    name: ClassVar = "hter"

    streams: dict[int, dict[str, Experts]] = {}  # by editor, then by domain
    level: float = COVERAGE

    def read(self, evidence: Evidence) -> None:
        example, is_new = evidence.example, not (evidence.approved or evidence.corrected)
        if example.faults and is_new and any(each.kind in NO_TRANSLATION for each in example.faults):
            evidence.cdf = KEPT_ANYWAY * evidence.cdf
        x, median, low, high = _summary(evidence.cdf, len(example.mt), self.level)
        experts = self.streams.get(evidence.editor, {}).get(example.context.domain or "", _BLANK)
        evidence.learners = learners = experts.predict(x, median)
        evidence.notes[_FOUND] = x, min(low, learners[0]), max(high, learners[0])

    def answer(self, evidence: Evidence, policy: Policy, prediction: Prediction) -> None:
        _, low, high = evidence.notes[_FOUND]
        prediction.hter, prediction.p_no_edit = rounded(evidence.learners[0]), rounded(evidence.cdf.item(0))
        prediction.interval = floor(low * SCALE) / SCALE, ceil(high * SCALE) / SCALE
        evidence.p_over = exceedance(evidence.cdf, policy.max_hter)
        evidence.worth_reading = not evidence.approved and evidence.p_over < hopeless(policy.risk)

    def learn(self, evidence: Evidence, lesson: Lesson) -> None:
        (x, low, high), hter = evidence.notes[_FOUND], lesson.edits.hter
        streams, domain = self.streams.setdefault(evidence.editor, {}), evidence.example.context.domain or ""
        (streams.get(domain) or streams.setdefault(domain, Experts())).learn(x, evidence.learners, hter)
        if lesson.trusted:  # adaptive conformal inference: the level rises with a miss and falls with a hit
            step = max(MIN_STEP, 0.1 / (evidence.learned + 25) ** 0.5)
            self.level = min(
                LEVELS[1], max(LEVELS[0], self.level + step * (COVERAGE - (low <= hter <= high)))
            )

    def revise(self, evidence: Evidence, old: Lesson, new: Lesson) -> None:
        experts = self.streams[evidence.editor][evidence.example.context.domain or ""]
        experts.mean.revise(old.edits.hter, new.edits.hter)

    def forget(self, editor: int) -> None:
        self.streams.pop(editor, None)


@kernel
def _summary(cdf: Array, words: int, level: float) -> tuple[Array, float, float, float]:
    """The features of the stream's learners, the median, and the central interval.

    Where one tail is inside the interval, at exactly 0 or 1, the other takes its share.
    """
    x, median, tail = np.empty(3), quantile(cdf, 0.5), (1 - level) / 2
    x[0], x[1], x[2] = 2 * median - 0.5, cdf[0] - 0.2, 0.7 * np.log((words + 1) / USUAL_WORDS)
    low, high = quantile(cdf, tail), quantile(cdf, 1 - tail)
    if low == 0:
        return x, median, 0.0, quantile(cdf, level)
    return x, median, quantile(cdf, 2 * tail) if high == 1 else low, high
