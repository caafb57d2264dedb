"""The evidence for accepting one engine's segments in one domain, and the risk that it bounds."""

from math import ceil, log

import msgspec
import numpy as np

from liveqe.compiled import Array
from liveqe.online.decisions import Verdict
from liveqe.online.risk import BINS, EDITOR, MIN_ERRORS, leader_of, note, risk_curve

WINDOW = 6_000  # the newest post-edits, which are the evidence
REFIT = 0.01  # the share of the evidence that must be new before the curves are worked out again
WORSE = 0.45  # the share of its good segments that an engine must lose for the alarm to sound fastest
ALARM = 6.0  # log odds that it has


class Gate(msgspec.Struct):
    """`curves` has the risk of accepting up to each `p_over`: for anyone, and then with the `leader`, who
    made most of the post-edits, counting for no more than the others together.
    """

    samples: Array = msgspec.field(default_factory=lambda: np.zeros((0, 4)))
    count: int = 0
    fitted: int = 0  # the count at which the curves were worked out
    curves: Array = msgspec.field(default_factory=lambda: np.zeros((0, 3, BINS), np.float32))
    leader: int = 0
    alarm: float = 0.0  # a CUSUM of the log odds that the acceptable segments have got worse
    accepted: float = 0.0  # accepted segments that were post-edited all the same, lately
    audited: float = 0.0

    def risk(self, p_over: float, editor: int) -> list[float]:
        """The estimate, the bound and the number of samples, for accepting up to `p_over`."""
        if not self.fitted:
            return [1.0, 1.0, 0.0]
        other = editor not in (0, self.leader)
        return self.curves[int(other), :, min(BINS - 1, int(p_over * BINS))].tolist()

    def needed(self, risk: float, estimate: float, bound: float, samples: float) -> int:
        """About how many more post-edits like the past ones would bring the bound down to `risk`."""
        seen, wanted = min(self.count, WINDOW), MIN_ERRORS / risk
        growth = (
            wanted / max(samples, 1) if samples < wanted else ((bound - estimate) / (risk - estimate)) ** 2
        )
        return ceil(max(wanted - samples, seen * (min(growth, 100) - 1), 1))

    def weight(self, verdict: Verdict) -> float:
        """How many acceptable segments this one stands for: fewer, the more of the accepted come back."""
        if not verdict.audit:
            return 1.0
        return 1 + (1 / verdict.audit - 1) * (self.audited + 1) / (self.audited + 1 + self.accepted * 10)

    def learn(self, verdict: Verdict, hter: float, editor: int, weight: float) -> None:
        over = hter > verdict.max_hter
        if self.count == len(self.samples) < WINDOW:
            self.samples = np.vstack([self.samples, np.zeros((min(self.count + 4, WINDOW - self.count), 4))])
        note(
            self.samples,
            self.count % WINDOW,
            (verdict.p_over or 0.0, float(over), float(weight), float(editor)),
        )
        self.count += 1
        if verdict.acceptable:
            self.accepted = 0.9 * self.accepted + (not verdict.audit)
            self.audited = 0.9 * self.audited + bool(verdict.audit)
            if verdict.risk:
                odds = 1 + WORSE * (1 / verdict.risk - 1) if over else 1 - WORSE
                self.alarm = max(0.0, self.alarm + log(odds))
        if weight > 2 or self.count - self.fitted > REFIT * min(self.count, WINDOW):
            self.fit()

    def revise(self, verdict: Verdict, old: float, new: float, editor: int) -> None:
        p_over, over, _, editors = self.samples.T
        found = np.flatnonzero(
            (p_over == verdict.p_over) & (editors == editor) & (over == (old > verdict.max_hter))
        )
        over[found[:1]] = new > verdict.max_hter
        self.fit()

    def forget(self, editor: int) -> None:
        if (theirs := self.samples[:, EDITOR] == editor).any():
            self.samples[theirs] = 0
            self.fit()

    def fit(self) -> None:
        self.leader, share = leader_of(self.samples)
        curve = risk_curve(self.samples, self.leader, 1.0)
        capped = risk_curve(self.samples, self.leader, 1 / share - 1) if share > 0.5 else curve
        self.curves, self.fitted = np.array([curve, capped]), self.count
