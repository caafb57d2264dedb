"""The MT of files from before post-editing, for tools that overwrite it."""

import re
import sqlite3
from collections.abc import Iterable

import msgspec

from liveqe.engine.names import digest
from liveqe.logs.cat.unit import Suggestion, Unit

_TAG = re.compile(r"</?\w+(?: id=\"[^\"]*\")?/?>")
_UPSERT = "INSERT INTO mt VALUES (?, ?) ON CONFLICT DO UPDATE SET value = NULL WHERE value != excluded.value"


def _keys(unit: Unit) -> list[bytes]:
    """From the closest match to the loosest. Each holds the source, since ids restart and change."""
    source, tag = (
        " ".join(_TAG.sub("", unit.source).split()),
        (unit.target_lang or "").lower().replace("_", "-"),
    )
    return [
        digest(12, source, tag, unit.id, unit.document),
        digest(12, source, tag, unit.id),
        digest(12, source, tag.partition("-")[0]),
    ]


class Before:
    """On disk, in SQLite's private temporary file."""

    def __init__(self, units: Iterable[Unit]) -> None:
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE mt (key BLOB PRIMARY KEY, value BLOB) WITHOUT ROWID")
        for unit in units:
            filled = Suggestion(unit.target, unit.filled_from or "mt", engine=unit.engine)
            if suggestion := filled if unit.target.strip() else unit.suggestion():
                value = msgspec.msgpack.encode(suggestion)
                self._db.executemany(_UPSERT, [(key, value) for key in _keys(unit)])

    def suggestion(self, unit: Unit) -> Suggestion | None:
        """None if no unit fits, or several with different MT."""
        for key in _keys(unit):
            if found := self._db.execute("SELECT value FROM mt WHERE key = ?", (key,)).fetchone():
                return found[0] and msgspec.msgpack.decode(found[0], type=Suggestion)
        return None
