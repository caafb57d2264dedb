"""The MT of files from before post-editing, for tools that overwrite it."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from functools import lru_cache

import msgspec

from liveqe.engine.names import digest
from liveqe.logs.cat.unit import Suggestion, Unit

_TAG = re.compile(r"</?\w+(?: id=\"[^\"]*\")?/?>")
_COLUMNS = ("source", "language", "id", "document")
_QUERIES = {
    count: "SELECT min(value), max(value) FROM mt WHERE " + " AND ".join(f"{c} = ?" for c in _COLUMNS[:count])
    for count in (1, 3, 4)
}
_encode, _decode = msgspec.msgpack.Encoder().encode, msgspec.msgpack.Decoder(Suggestion).decode

Key = tuple[bytes, str, str, str]


def _key(unit: Unit) -> Key:
    """The source comes first, since ids restart and change."""
    tag = (unit.target_lang or "").lower().replace("_", "-")
    source = " ".join(_TAG.sub("", unit.source).split())
    return digest(12, source, tag.partition("-")[0]), tag, unit.id, unit.document or ""


def _rows(units: Iterable[Unit]) -> Iterator[tuple[bytes | str, ...]]:
    for unit in units:
        if suggestion := unit.filled() or unit.suggestion():
            yield *_key(unit), _encode(suggestion)


class Before:
    """On disk, in SQLite's private temporary file."""

    def __init__(self, units: Iterable[Unit]) -> None:
        db = sqlite3.connect("")
        db.execute("PRAGMA cache_size = -32000")
        db.execute(f"CREATE TABLE mt ({', '.join(_COLUMNS)}, value)")
        db.executemany("INSERT INTO mt VALUES (?, ?, ?, ?, ?)", _rows(units))
        db.execute(f"CREATE INDEX keys ON mt ({', '.join(_COLUMNS)})")
        self._values = lru_cache(4096)(lambda *key: db.execute(_QUERIES[len(key)], key).fetchone())

    def suggestion(self, unit: Unit) -> Suggestion | None:
        """The id, and then the document, choose among units with one source and different MT."""
        key = _key(unit)
        for count in _QUERIES:
            first, last = self._values(*key[:count])
            if first == last:
                return first and _decode(first)
        return None
