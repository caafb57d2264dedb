"""The ledger's rows, and their values. Fields are stored by position, so their names are free to change."""

from liveqe.engine.stored.strict import Stored
from liveqe.events import Segment
from liveqe.online.decisions import Verdict
from liveqe.online.example import BaseScores


class Row(Stored, array_like=True, gc=False):
    """`alias` is a second key, and `owner` the editor that it is about. The key tells the value's type."""

    key: bytes
    alias: bytes | None
    owner: bytes | None
    time: float
    value: bytes


class Kept(Stored, array_like=True):
    """A segment as it was scored. `suggested` is kept as hashes, since its words may have to be erased."""

    prediction_id: str
    segment: Segment
    learners: list[float]
    verdict: Verdict | None
    base: BaseScores | None
    suggested: bytes | None


class Taught(Stored, array_like=True):
    """An editor's latest version of a segment, and the prediction that their first version met."""

    prediction_id: str
    domain: str | None
    learners: list[float]
    verdict: Verdict | None
    post_edit: str
    revision: int | None
    number: int | None  # its place in the stream, if it counted
    shared: bool  # whether the shard's memory learned it
    tokenized: bool | None  # the setting that it was labelled under, if that is known
