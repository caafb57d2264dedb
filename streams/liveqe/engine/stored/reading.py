"""The one place that turns stored bytes into values. A shard's model describes itself: see `shard.py`.

To change a stored type, raise `VERSION`, copy the type as it was into a module for the format that ends,
write its migration there, and add that module to `OLDER`.
"""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, Literal

import msgspec

from liveqe.engine.stored import format_1
from liveqe.engine.stored.progress import Head, Manifest, Progress
from liveqe.engine.stored.records import Arrival, Record
from liveqe.engine.stored.rows import Kept, Row, Taught
from liveqe.engine.stored.strict import VERSION
from liveqe.engine.stored.units import Unit
from liveqe.errors import DamagedState, StateError
from liveqe.glossary.entries import Glossary

Kind = Literal[
    "record",
    "head",
    "kept",
    "taught",
    "arrival",
    "glossary",
    "manifest",
    "progress",
    "row",
    "changes",
    "units",
]
_JSON: dict[Kind, Any] = {
    "record": Record,
    "head": Head,
    "kept": Kept,
    "taught": Taught,
    "arrival": Arrival,
    "glossary": Glossary,
}
_PACKED: dict[Kind, Any] = {
    "manifest": Manifest,
    "progress": Progress,
    "row": Row,
    "changes": list[Row],
    "units": list[Unit],
}

# For each older format, the kinds that the next one changed: their old type, and the step to the new.
OLDER: dict[int, Mapping[str, tuple[Any, Callable[[Any], Any]]]] = {1: format_1.MIGRATIONS}


class _Versioned(msgspec.Struct):
    version: int


def check_version(version: int, what: str) -> None:
    if version > VERSION:
        raise StateError(
            f"{what} has format {version} and this release reads up to {VERSION}: upgrade liveqe"
        )


def version_of(raw: bytes, what: str) -> int:
    """Of a record or a head, which say it themselves."""
    try:
        version = msgspec.json.decode(raw, type=_Versioned).version
    except msgspec.DecodeError as error:
        raise DamagedState(f"{what} is not one of liveqe's ({error})") from error
    check_version(version, what)
    return version


def read(kind: Kind, raw: bytes, version: int = VERSION) -> Any:
    """The value in today's type for its kind."""
    decode, steps = _reader(kind, version)
    try:
        value = decode(raw)
        for step in steps:
            value = step(value)
    except msgspec.DecodeError as error:
        raise DamagedState(f"stored state does not fit format {version} ({kind}: {error})") from error
    return value


@cache
def _reader(kind: Kind, version: int) -> tuple[Callable[[bytes], Any], list[Callable[[Any], Any]]]:
    if version < 1:
        raise DamagedState(f"there is no format {version}")
    chain = [OLDER[number][kind] for number in range(version, VERSION) if kind in OLDER[number]]
    stored = chain[0][0] if chain else (_JSON | _PACKED)[kind]
    decoder = msgspec.json.Decoder(stored) if kind in _JSON else msgspec.msgpack.Decoder(stored)
    return decoder.decode, [step for _, step in chain]
