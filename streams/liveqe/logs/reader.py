"""Picks the reader for a path, and turns its rows into checked events."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from liveqe.engine.intake import Event, checked
from liveqe.errors import InvalidInput
from liveqe.logs.jsonl import read_jsonl
from liveqe.logs.parallel import is_prefix, read_parallel
from liveqe.text.languages import pair_fields

_IDS = ("segment_id", "user", "tenant", "document", "domain", "engine")


class Place(NamedTuple):
    path: Path
    line: int

    def __str__(self) -> str:
        return f"{self.path}, line {self.line}"


def read_log(
    paths: Iterable[Path], kind: type[Event], pair: str | None = None
) -> Iterator[tuple[Place, Event]]:
    """Each row as a `PostEdit` that carries its segment, or as a `Segment`. `pair` is for rows with no languages."""
    defaults = pair_fields(pair) if pair else {}
    for path in paths:
        for line, fields in read_parallel(path) if is_prefix(path) else read_jsonl(path):
            place = Place(path, line)
            try:
                yield place, _event(defaults | fields if defaults else fields, kind)
            except (InvalidInput, msgspec.ValidationError) as error:
                hint = (
                    " (--pair gives the languages)"
                    if "missing required field `source_lang`" in str(error)
                    else ""
                )
                raise InvalidInput(f"{place}: {error}{hint}") from error


def _event(fields: dict[str, Any], kind: type[Event]) -> Event:
    for name in _IDS:
        if type(fields.get(name)) is int:
            fields[name] = str(fields[name])
    event = msgspec.convert(fields, kind, strict=False)
    if event.source is None or event.mt is None:
        raise InvalidInput("a row of a log needs `source` and `mt`")
    return checked(event)
