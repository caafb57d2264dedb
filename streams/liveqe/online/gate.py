"""The evidence for accepting one engine's segments in one domain, and the risk that it bounds."""

from math import ceil, log

import msgspec
import numpy as np

from liveqe.compiled import Array, kernel
from liveqe.online.decisions import Verdict

P_OVER, OVER, WEIGHT, EDITOR = range(4)  # the columns of a sample
ESTIMATE, BOUND, SAMPLES = range(3)  # the rows of a curve
BINS = 200
WINDOW = 6_000  # the newest post-edits, which are the evidence
REFIT = 0.01  # the share of the evidence that must be new before the curves are worked out again
CAUTION = 1.3  # standard errors between the estimate of the risk and its bound
BORROWED = 20.0  # how many errors the segments just above a threshold count for, among those below it
MIN_ERRORS = 3  # with no error in n post-edits, the risk may still be 3 / n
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
        self.samples[self.count % WINDOW] = verdict.p_over, over, weight, editor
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
        self.curves, self.fitted = np.empty((2, 3, BINS), np.float32), self.count
        self.leader, share = _leader(self.samples)
        for curve, counted in zip(self.curves, (1.0, min(1.0, 1 / max(share, 0.5) - 1)), strict=True):
            _fit(self.samples, self.leader, counted, curve)


@kernel
def _leader(samples: Array) -> tuple[int, float]:
    """The editor of most of the samples, if there is one, and their share (Boyer and Moore's vote)."""
    leader = lead = theirs = total = 0
    for n in range(len(samples)):
        if samples[n, WEIGHT]:
            leader = leader if lead else int(samples[n, EDITOR])
            lead, total = lead + (1 if samples[n, EDITOR] == leader else -1), total + 1
    for n in range(len(samples)):
        theirs += samples[n, EDITOR] == leader
    return leader, theirs / max(1, total) if leader else 0.0


@kernel
def _fit(samples: Array, leader: int, counted: float, curve: Array) -> None:
    """The risk is the model's mean `p_over` up to a threshold, times how far off the model has proved.

    That ratio of real to expected errors needs no weights, since only `p_over` decides what is post-edited.
    It leans on the segments up to twice the threshold, all of which are.
    """
    sums = np.zeros((BINS, 5))
    for n in range(len(samples)):
        p, weight = samples[n, P_OVER], samples[n, WEIGHT]
        k, part = (
            min(BINS - 1, int(p * BINS)),
            (counted if samples[n, EDITOR] == leader else 1.0) * (weight > 0),
        )
        for column, amount in enumerate((1.0, samples[n, OVER], p, weight, weight * p)):
            sums[k, column] += part * amount
    for k in range(1, BINS):
        for column in range(5):
            sums[k, column] += sums[k - 1, column]
    for k in range(BINS - 1, -1, -1):
        count, errors, expected, volume, mass = sums[k, 0], sums[k, 1], sums[k, 2], sums[k, 3], sums[k, 4]
        wider = min(BINS - 1, 2 * k + BINS // 20)
        lent = min(1.0, BORROWED / (sums[wider, 1] - errors + 1))
        errors, expected = (
            errors + lent * (sums[wider, 1] - errors),
            expected + lent * (sums[wider, 2] - expected),
        )
        estimate = (mass + (k + 0.5) / BINS) / (volume + 1) * (errors + 1) / (expected + 1)
        bound = max(estimate * (1 + CAUTION / np.sqrt(errors + 1)), MIN_ERRORS / (count + 1e-9))
        if k < BINS - 1 and curve[BOUND, k + 1] < bound:  # a higher threshold's segments include these
            estimate, bound, count = curve[ESTIMATE, k + 1], curve[BOUND, k + 1], curve[SAMPLES, k + 1]
        curve[ESTIMATE, k], curve[BOUND, k], curve[SAMPLES, k] = estimate, min(bound, 1.0), count
