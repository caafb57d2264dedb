"""The journal's records. Everything that changes the engine's state is one of them.

Events stand in them as they were sent, in their public schema.
"""

from typing import Annotated, Literal

import msgspec

from liveqe.engine.stored.settings import OwnPolicy, Settings
from liveqe.engine.stored.strict import Stored
from liveqe.events import Name, Position, PostEdit, RequiredName, Segment
from liveqe.online.example import BaseScores


class Arrival(Stored, omit_defaults=True):
    """One event, where it stood in the input, and what a base model made of it at intake."""

    segment: Segment | None = None
    post_edit: PostEdit | None = None
    origin: Position | None = None
    base: BaseScores | None = None

    def __post_init__(self) -> None:
        if (self.segment is None) == (self.post_edit is None):
            raise ValueError("an arrival has a segment or a post-edit")

    @property
    def event(self) -> Segment | PostEdit:
        event = self.segment or self.post_edit
        assert event is not None
        return event

    @classmethod
    def of(cls, event: Segment | PostEdit, origin: Position | None = None) -> Arrival:
        return cls(event, None, origin) if isinstance(event, Segment) else cls(None, event, origin)


class Pair(Stored, omit_defaults=True):
    """A unit of a translation memory."""

    source_lang: RequiredName
    target_lang: RequiredName
    source: Annotated[str, msgspec.Meta(max_length=40_000)]
    target: Annotated[str, msgspec.Meta(max_length=40_000)]
    tenant: Name | None = None
    domain: Name | None = None


class _Record(Stored, kw_only=True, tag=str.lower):
    version: int = 0  # set when it is written
    request: str | None = None  # names the reply that the writer waits for


class Events(_Record):
    arrivals: list[Arrival]


class Study(_Record):
    pairs: list[Pair]


class Configure(_Record):
    settings: Settings


class SetPolicy(_Record):
    """Changes the `named` fields of a tenant's policy."""

    tenant: str | None
    changes: OwnPolicy
    named: list[str]


class Tick(_Record):
    """Moves the clock of an idle partition, and gives it a turn for the work that it has put off."""


class Erase(_Record):
    editor: bytes


class EraseTenant(_Record):
    tenant: str


# A rollback also removes what the archive lacks. Rows follow the import that has brought their shards.
Mode = Literal["merge", "rollback", "rows"]


class Import(_Record):
    """A piece of an archive. The last piece makes it take effect.

    `tenant` is set if the archive is for that tenant alone.
    """

    name: str
    index: int
    data: bytes
    last: bool
    mode: Mode
    tenant: str | None


Record = Events | Study | Configure | SetPolicy | Tick | Erase | EraseTenant | Import
