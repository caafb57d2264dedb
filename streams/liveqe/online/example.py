"""What goes into a model: a segment to score, and a post-edit to learn."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import msgspec

from liveqe.compiled import Array
from liveqe.events import PostEdit, Reason, Segment
from liveqe.glossary.entries import Glossary
from liveqe.labels.ter import Edits
from liveqe.online.decisions import Verdict
from liveqe.text.scanner import NO_TOKENS

MEMORY = "(translation memory)"  # the engine of a memory match


class Context(NamedTuple):
    """The circumstances of a segment within its shard."""

    user: str | None = None
    domain: str | None = None
    engine: str | None = None
    document: str | None = None
    region: str | None = None


class BaseScores(msgspec.Struct, array_like=True):
    """A base model's HTER, and its P(BAD) for each word and, if it has them, each gap."""

    model: str
    hter: float
    words: list[float]
    gaps: list[float] | None

    @property
    def family(self) -> str:
        """What the names of a live encoder's snapshots have in common."""
        return self.model.rpartition("@")[0] or self.model


Scorer = Callable[[Sequence[Segment | PostEdit]], list[BaseScores | None]]  # the base models


_NO_SEGMENT = Segment(segment_id="-", source_lang="und", target_lang="und", source="", mt="")


class Example(msgspec.Struct):
    """A tokenised segment, with the faults that need no model to see.

    Training gives only tokens, and no `segment`. A model may leave its work in `evidence`, to reuse if it
    learns this example next.
    """

    source: Array
    mt: Array
    context: Context
    reference: Array = NO_TOKENS
    base: BaseScores | None = None
    segment: Segment = msgspec.field(default_factory=lambda: _NO_SEGMENT)
    tokenized: bool = False
    faults: tuple[Reason, ...] = ()
    glossaries: Sequence[Glossary] = ()
    evidence: Any = None


class Lesson(msgspec.Struct):
    """A post-edit. `changed` is set by any edit, even of case or spacing, which HTER does not count.

    `verdict` is what was decided about the segment at the time. The model fills in the fields after it.
    """

    edits: Edits
    changed: bool
    text: str = ""
    shown: str | None = None
    seconds: float | None = None
    verdict: Verdict | None = None
    trusted: bool = True  # if not, it may teach only what is its own editor's
    weight: float = 1.0  # how many segments it stands for: an audited one stands for those that were accepted
    doubted: list[int] = []  # the editors who now seem to confirm segments unread
    targets: Array = NO_TOKENS  # what the word network should have said
    posterior: Array = NO_TOKENS  # the aligner's, of the source and the post-edit, if that is trusted
    suggested: bytes | None = None  # given, like `verdict`: the hashes of what was suggested at the time
