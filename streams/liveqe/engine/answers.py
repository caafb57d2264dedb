"""What the engine answers, and what it publishes."""

import msgspec

from liveqe.events import Identity, Label, Prediction, Rejected, identity_of
from liveqe.labels.ter import Ter

Output = Prediction | Label | Rejected


class Pending(msgspec.Struct):
    """The answer to a post-edit that waits for its segment."""

    pending: bool = True


class Ignored(msgspec.Struct):
    """The answer to a post-edit that teaches nothing, with the reason."""

    ignored: str


class Refusal(msgspec.Struct):
    """The answer in the place of a bad row."""

    error: str


def label_of(
    segment: Identity, prediction_id: str, predicted: float, user: str, domain: str | None, ter: Ter
) -> Label:
    return Label(
        **identity_of(segment),
        prediction_id=prediction_id,
        user=user,
        domain=domain,
        hter=ter.hter,
        predicted_hter=predicted,
        tags=ter.tags[:],
        gaps=ter.gaps[:],
    )
