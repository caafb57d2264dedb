"""What was decided about a segment, which is kept until its post-edit comes."""

import msgspec

from liveqe.events import Decision


class Verdict(msgspec.Struct, array_like=True):
    """`p_over` is the chance of an HTER above `max_hter`, or None if a reason bars acceptance.

    `audit` is the share that the segment was drawn in, if it would have been accepted but was drawn.
    """

    decision: Decision
    p_over: float | None
    max_hter: float
    audit: float = 0.0
    risk: float = 0.0
    approved: bool = False  # by an editor, before

    @property
    def acceptable(self) -> bool:
        return self.decision == "accept" or self.audit > 0


def hopeless(risk: float) -> float:
    """The `p_over` from which a segment is never accepted, however safe the others make the average."""
    return 2.5 * risk
