"""Accept, light edit or full edit, with accept thresholds that hold the operator's risk."""

import zlib

import msgspec
import numpy as np

from liveqe.compiled import Array, kernel
from liveqe.events import Decision
from liveqe.settings import Policy

BINS = 200
SEEN, OVER, SQUARES = range(3)
KEEP = 0.9998  # the weight that evidence keeps with each later post-edit
MIN_SAMPLES = 15
MODEL_SAMPLES = 200  # how many post-edits the model's own probabilities count for
CAUTION = 0.3  # standard errors


class Verdict(msgspec.Struct, array_like=True):
    """`p_over` is the chance of an HTER above `max_hter`, or None if a flag bars acceptance.

    `audit` is the share that the segment was drawn in, if it would have been accepted but was drawn.
    """

    decision: Decision
    p_over: float | None
    max_hter: float
    audit: float = 0.0

    @property
    def acceptable(self) -> bool:
        return self.decision == "accept" or self.audit > 0


@kernel
def _threshold(evidence: Array, risk: float) -> float:
    """The highest `p_over` up to which the risk is held, judged by the post-edits and the model together."""
    seen = over = squares = expected = threshold = 0.0
    for k in range(BINS):
        seen += evidence[SEEN, k]
        over += evidence[OVER, k]
        squares += evidence[SQUARES, k]
        expected += evidence[SEEN, k] * (k + 0.5) / BINS
        samples = seen * seen / squares if evidence[SEEN, k] > 0 else 0.0  # the effective number
        if samples >= MIN_SAMPLES:
            estimate = (samples * over + MODEL_SAMPLES * expected) / (samples + MODEL_SAMPLES) / seen
            if estimate + CAUTION * np.sqrt(risk * (1 - risk) / (samples + MODEL_SAMPLES)) <= risk:
                threshold = (k + 1) / BINS
    return threshold


@kernel
def _count(evidence: Array, k: int, weight: float, over: bool) -> None:
    for row in range(3):
        for other in range(BINS):
            evidence[row, other] *= (
                0 if evidence[SQUARES, other] < 1e-6 else KEEP**2 if row == SQUARES else KEEP
            )
    evidence[SEEN, k] += weight
    evidence[OVER, k] += weight * over
    evidence[SQUARES, k] += weight**2


def _bin(p_over: float) -> int:
    return min(BINS - 1, int(p_over * BINS))


class Gate(msgspec.Struct):
    """The weighted post-edits at each `p_over`, and how many of them were over the limit."""

    evidence: Array = msgspec.field(default_factory=lambda: np.zeros((3, BINS)))
    accepted: float = 0.0  # accepted segments that were post-edited all the same, lately
    audited: float = 0.0

    def weight(self, verdict: Verdict) -> float:
        """How many acceptable segments this one stands for.

        Nearer to 1, the more of the accepted come back.
        """
        if not verdict.audit:
            return 1.0
        return 1 + (1 / verdict.audit - 1) * (self.audited + 1) / (self.audited + 1 + self.accepted * 10)

    def learn(self, verdict: Verdict, hter: float) -> None:
        if verdict.p_over is not None:
            _count(self.evidence, _bin(verdict.p_over), self.weight(verdict), hter > verdict.max_hter)
        if verdict.acceptable:
            self.accepted = 0.9 * self.accepted + (not verdict.audit)
            self.audited = 0.9 * self.audited + bool(verdict.audit)

    def revise(self, verdict: Verdict, old: float, new: float) -> None:
        if verdict.p_over is not None:
            cell = self.evidence[:, _bin(verdict.p_over)]
            change = (new > verdict.max_hter) - (old > verdict.max_hter)
            cell[OVER] = min(cell[SEEN], max(0.0, cell[OVER] + self.weight(verdict) * change))


class Gates(msgspec.Struct):
    """A gate for each limit and domain. A new one has no evidence, and accepts nothing."""

    gates: dict[float, dict[str, Gate]] = {}

    def judge(
        self, domain: str | None, policy: Policy, p_over: float | None, hter: float, draw: str
    ) -> Verdict:
        """`draw` seeds the audit's lottery."""
        limit = policy.max_hter
        if hter > policy.full_edit_above:
            return Verdict("full_edit", p_over, limit)
        gate = self.gates.get(limit, {}).get(domain or "")
        if p_over is None or gate is None or p_over >= _threshold(gate.evidence, policy.risk):
            return Verdict("light_edit", p_over, limit)
        if zlib.crc32(draw.encode()) < policy.audit * 2**32:
            return Verdict("light_edit", p_over, limit, policy.audit)
        return Verdict("accept", p_over, limit)

    def of(self, domain: str | None, verdict: Verdict) -> Gate:
        domains = self.gates.setdefault(verdict.max_hter, {})
        return domains.get(domain or "") or domains.setdefault(domain or "", Gate())
