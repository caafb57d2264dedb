"""Writes and reads the journal's records, and keeps each one small in bytes and in work."""

from collections.abc import Iterable, Iterator

import msgspec

from liveqe.engine.stored.reading import read, version_of
from liveqe.engine.stored.records import Arrival, Events, Pair, Record
from liveqe.engine.stored.strict import VERSION
from liveqe.errors import DamagedState, StateError
from liveqe.events import PostEdit, Segment

__all__ = ["Arrival", "Events", "Pair", "Record", "batches", "decode", "effort", "encode", "pack"]

MAX_RECORD_BYTES = 450_000
MAX_RECORD_EVENTS = 200
MAX_RECORD_EFFORT = 200


def encode(record: Record) -> bytes:
    record.version = VERSION
    return msgspec.json.encode(record)


def decode(raw: bytes) -> Record:
    try:
        return read("record", raw, version_of(raw, "the record"))
    except DamagedState as error:
        raise StateError(str(error)) from error  # no older checkpoint would get past it


def effort(event: Segment | PostEdit | Pair) -> float:
    """About how many milliseconds an event takes at worst. TER grows with the square of the length."""
    if isinstance(event, Pair):
        return 0.2 + (len(event.source) + len(event.target)) / 400
    size = len(event.post_edit.encode(errors="replace")) if isinstance(event, PostEdit) else 0
    return 0.2 + (len(event.source or "") + len(event.mt or "") + size) / 800 + min(size / 500, 25) ** 2


def batches[Item: Arrival | Pair](sized: Iterable[tuple[Item, int]]) -> Iterator[list[Item]]:
    """Groups items, each with its size in bytes, so that Kafka's default limit admits each group."""
    batch: list[Item] = []
    total = work = 0.0
    for item, size in sized:
        cost = effort(item.event if isinstance(item, Arrival) else item)
        full = total + size > MAX_RECORD_BYTES or work + cost > MAX_RECORD_EFFORT
        if batch and (full or len(batch) == MAX_RECORD_EVENTS):
            yield batch
            batch, total, work = [], 0, 0
        batch.append(item)
        total, work = total + size, work + cost
    if batch:
        yield batch


def pack(sized: Iterable[tuple[Arrival, int]]) -> Iterator[Events]:
    return map(Events, batches(sized))
