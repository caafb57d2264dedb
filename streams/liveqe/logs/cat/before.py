"""The MT of files from before post-editing, for tools that overwrite it."""

import sqlite3
from collections.abc import Iterable, Iterator
from functools import lru_cache

import msgspec

from liveqe.logs.cat.unit import Suggestion, Unit
from liveqe.logs.inline import plain
from liveqe.text.languages import language_or_none

_COLUMNS = ("source", "language", "id", "document")
_QUERIES = {
    count: "SELECT min(words) = max(words), value FROM mt WHERE "
    + " AND ".join(f"{column} = ?" for column in _COLUMNS[:count])
    for count in (1, 2, 3, 4)
}
_encode, _decode = msgspec.msgpack.Encoder().encode, msgspec.msgpack.Decoder(Suggestion).decode


def _key(unit: Unit) -> tuple[int, str, str, str]:
    """The source comes first, since ids restart and change."""
    name, _, region = language_or_none(unit.target_lang) or ("", None, "")
    return hash((plain(unit.source), name)), region, unit.id, unit.document or ""


def _rows(units: Iterable[Unit]) -> Iterator[tuple[object, ...]]:
    for unit in units:
        if suggestion := unit.filled() or unit.suggestion():
            suggestion.source = unit.source if "<" in unit.source or "{" in unit.source else ""
            yield *_key(unit), hash((plain(suggestion.text), suggestion.origin)), _encode(suggestion)


class Before:
    """On disk, in SQLite's private temporary file. Python's hashes do, since it ends with the process."""

    def __init__(self, units: Iterable[Unit]) -> None:
        db = sqlite3.connect("")
        db.execute("PRAGMA cache_size = -32000")
        db.execute(f"CREATE TABLE mt ({', '.join(_COLUMNS)}, words, value)")
        db.executemany("INSERT INTO mt VALUES (?, ?, ?, ?, ?, ?)", _rows(units))
        db.execute(f"CREATE INDEX keys ON mt ({', '.join(_COLUMNS)})")
        self._values = lru_cache(4096)(lambda *key: db.execute(_QUERIES[len(key)], key).fetchone())

    def suggestion(self, unit: Unit) -> Suggestion | None:
        """The region, the id and then the document choose among units with one source and different MT."""
        key = _key(unit)
        for count in _QUERIES:
            agree, value = self._values(*key[:count])
            if agree != 0:
                return value and _decode(value).for_source(unit.source)
        return None
