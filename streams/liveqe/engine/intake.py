"""Checks an event before it may enter the journal."""

import re
from typing import Any

import msgspec

from liveqe.engine.names import shard_of
from liveqe.errors import InvalidInput
from liveqe.events import Cause, Position, PostEdit, Rejected, Segment

MAX_EVENT_BYTES = 400_000
MAX_METADATA_BYTES = 16_384
MAX_METADATA_DEPTH = 16
FIRST_BYTES = 2_048
_ENDS_IN_HALF = re.compile(
    rb"\\ud[89ab]\w\w.{0,4}}$", re.IGNORECASE
)  # msgspec looks past the end for the rest
_TOO_DEEP = f"metadata nests deeper than the limit of {MAX_METADATA_DEPTH}"


def parse[Event: Segment | PostEdit](raw: bytes | msgspec.Raw | None, kind: type[Event]) -> Event:
    """The event in a message. The errors quote none of its text."""
    if raw is None:
        raise InvalidInput("the message's value is null")
    if len(raw) > MAX_EVENT_BYTES:
        raise InvalidInput(f"the event is over the limit of {MAX_EVENT_BYTES:,} bytes")
    try:
        event = msgspec.json.decode(raw, type=kind)
    except UnicodeDecodeError as error:
        raise InvalidInput("the event is not UTF-8") from error
    except RecursionError as error:
        raise InvalidInput(_TOO_DEEP) from error
    except msgspec.DecodeError as error:
        raise InvalidInput(_explained(str(error), bytes(raw))) from error
    return checked(event)


def _explained(fault: str, raw: bytes) -> str:
    """Names the two faults that common JSON writers make."""
    if "surrogate" in fault or ("truncated" in fault and _ENDS_IN_HALF.search(raw[-12:])):
        return "a text holds half of a surrogate pair, as when it is cut in the middle of an emoji"
    place = re.search(r"\(byte (\d+)\)", fault)
    if place and raw.startswith((b"NaN", b"Infinity"), int(place[1])):
        return "JSON has no NaN or Infinity: send null"
    return fault


def checked[Checked: Segment | PostEdit](event: Checked) -> Checked:
    """The checks that types cannot make. The engine counts the tokens."""
    shard_of(event)
    if event.metadata is not None:
        if _nests_deeper(event.metadata, MAX_METADATA_DEPTH):
            raise InvalidInput(_TOO_DEEP)
        if len(msgspec.json.encode(event.metadata)) > MAX_METADATA_BYTES:
            raise InvalidInput(f"metadata is over the limit of {MAX_METADATA_BYTES:,} bytes")
    return event


def _nests_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_nests_deeper(item, levels - 1) for item in items)


def rejection(cause: Cause, reason: str, origin: Position | None, raw: bytes | None) -> Rejected:
    """An event that was valid JSON of its type is within the size limit, and is copied whole."""
    kept = (raw or b"")[: FIRST_BYTES if cause == "invalid" else None]
    return Rejected(
        cause=cause, reason=reason[:500], origin=origin, first_bytes=kept.decode(errors="replace")
    )
