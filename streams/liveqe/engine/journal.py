"""The journal's records. Everything that changes the engine's state is one of them."""

from collections.abc import Iterable, Iterator

import msgspec

from liveqe.errors import StateError
from liveqe.events import Position, PostEdit, Segment
from liveqe.online.example import BaseScores
from liveqe.settings import Settings

JOURNAL_VERSION = 1
MAX_RECORD_BYTES = 450_000
MAX_RECORD_EVENTS = 200


class Arrival(msgspec.Struct, omit_defaults=True):
    """One event, where it stood in the input, and what a base model made of it at intake."""

    segment: Segment | None = None
    post_edit: PostEdit | None = None
    origin: Position | None = None
    base: BaseScores | None = None

    @property
    def event(self) -> Segment | PostEdit:
        event = self.segment or self.post_edit
        assert event is not None
        return event

    @classmethod
    def of(cls, event: Segment | PostEdit, origin: Position | None = None) -> Arrival:
        return cls(event, None, origin) if isinstance(event, Segment) else cls(None, event, origin)


class _Record(msgspec.Struct, kw_only=True, tag=str.lower):
    version: int = JOURNAL_VERSION
    request: str | None = None  # names the reply that the writer waits for


class Events(_Record):
    arrivals: list[Arrival]


class Configure(_Record):
    settings: Settings


class Tick(_Record):
    """Moves the clock of an idle partition."""


class Survey(_Record):
    """Asks for the partition's streams."""


class Erase(_Record):
    editor: bytes


class Import(_Record):
    """A piece of an exported state. The last piece makes it take effect."""

    name: str
    index: int
    data: bytes
    last: bool


Record = Events | Configure | Tick | Survey | Erase | Import
_decoder = msgspec.json.Decoder(Record)


class _Versioned(msgspec.Struct):
    version: int


def encode(record: Record) -> bytes:
    return msgspec.json.encode(record)


def decode(raw: bytes) -> Record:
    try:
        record = _decoder.decode(raw)
        version = record.version
    except msgspec.DecodeError as error:
        try:
            version = msgspec.json.decode(raw, type=_Versioned).version
        except msgspec.DecodeError:
            version = 0
        if version <= JOURNAL_VERSION:
            raise StateError(f"the record is not one of liveqe's ({error})") from error
    if version > JOURNAL_VERSION:
        raise StateError(
            f"the record has format {version} and this release reads {JOURNAL_VERSION}: upgrade liveqe"
        )
    return record


def effort(event: Segment | PostEdit) -> float:
    """About how many milliseconds an event takes at worst. TER grows with the square of the length."""
    size = len(event.post_edit.encode(errors="replace")) if isinstance(event, PostEdit) else 0
    return 0.2 + (len(event.source or "") + len(event.mt or "") + size) / 800 + min(size / 500, 25) ** 2


def pack(sized: Iterable[tuple[Arrival, int]]) -> Iterator[Events]:
    """Groups arrivals, each with its size in bytes, into records that Kafka's default limit admits."""
    arrivals: list[Arrival] = []
    total = 0
    for arrival, size in sized:
        if arrivals and (total + size > MAX_RECORD_BYTES or len(arrivals) == MAX_RECORD_EVENTS):
            yield Events(arrivals)
            arrivals, total = [], 0
        arrivals.append(arrival)
        total += size
    if arrivals:
        yield Events(arrivals)
