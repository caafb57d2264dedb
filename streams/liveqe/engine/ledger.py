"""An ordered store on disk for what the join needs, whose rows expire in the order of their writing."""

import mmap
import sqlite3
from collections.abc import Iterator
from typing import Literal, NamedTuple
from zlib import crc32

_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA secure_delete = FAST;
PRAGMA cache_size = -16384;
CREATE TABLE rows (key BLOB NOT NULL UNIQUE, alias BLOB, owner BLOB, time REAL NOT NULL, value BLOB NOT NULL);
CREATE INDEX by_alias ON rows (alias) WHERE alias IS NOT NULL;
BEGIN;
"""
GROUP_BYTES = 21  # the shard, the kind of row and the first hash
_BATCH = 400
_MARKS = 2**22
_ABOVE_ALL = b"\xff" * 64


class Row(NamedTuple):
    """`alias` is a second key, and `owner` the editor that the row is about. No value means deleted."""

    key: bytes
    alias: bytes | None
    owner: bytes | None
    time: float
    value: bytes | None


class Ledger:
    """Lives in SQLite's private temporary file: the journal and the checkpoints are what lasts.

    The newest rows wait in memory, where most look-ups end, and go to SQLite together.
    """

    def __init__(self) -> None:
        self._db = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        self._db.executescript(_SCHEMA)
        self._oldest = float("inf")
        self._new: dict[bytes, Row] = {}
        self._groups: dict[
            bytes, list[bytes]
        ] = {}  # the keys of the new rows, by how their key or alias starts
        self._marks = mmap.mmap(-1, _MARKS)  # by a key's hash: 0 if no such key was ever written
        self.changes: list[Row] | None = None  # a list collects them for the next checkpoint

    def write(self, row: Row) -> None:
        if row.key in self._new or len(self._new) == _BATCH:
            self._flush()
        self._new[row.key] = row
        if self._groups:
            self._group(row)
        if self.changes is not None:
            self.changes.append(row)

    def delete(self, key: bytes, time: float) -> None:
        self.write(Row(key, None, None, time, None))

    def get(self, key: bytes) -> bytes | None:
        if key in self._new:
            return self._new[key].value
        if not self._marks[crc32(key) % _MARKS]:
            return None
        found = self._db.execute("SELECT value FROM rows WHERE key = ?", (key,)).fetchone()
        return found and found[0]

    def scan(self, column: Literal["key", "alias"], prefix: bytes) -> Iterator[tuple[int, bytes, bytes]]:
        """The age rank, key and value of the rows with a prefix: new ones, then by falling key.

        The prefix has GROUP_BYTES or more.
        """
        for row in () if self._groups else self._new.values():
            self._group(row)
        group = self._groups.get(prefix[:GROUP_BYTES], [])
        for rank in range(len(group) - 1, -1, -1):
            row = self._new[group[rank]]
            if row.value and (getattr(row, column) or b"").startswith(prefix):
                yield 2**62 + rank, row.key, row.value
        query = f"SELECT rowid, key, value FROM rows WHERE {column} BETWEEN ? AND ? ORDER BY {column} DESC"
        yield from (
            row for row in self._db.execute(query, (prefix, prefix + _ABOVE_ALL)) if row[1] not in self._new
        )

    def rows(self, owner: bytes | None = None) -> Iterator[Row]:
        """All rows, or an editor's, oldest first."""
        self._flush()
        return map(
            Row._make,
            self._db.execute("SELECT * FROM rows WHERE ?1 IS NULL OR owner = ?1 ORDER BY rowid", (owner,)),
        )

    def owned_keys(self, prefix: bytes) -> list[bytes]:
        """The keys with a prefix whose rows are about an editor."""
        self._flush()
        query = "SELECT key FROM rows WHERE key BETWEEN ? AND ? AND owner IS NOT NULL ORDER BY key"
        return [key for (key,) in self._db.execute(query, (prefix, prefix + _ABOVE_ALL))]

    def expire(self, horizon: float) -> Iterator[Row]:
        """Removes and yields the rows written before a time."""
        if self._new and next(iter(self._new.values())).time < horizon:
            self._flush()
        while self._oldest < horizon:
            expired: list[Row] = []
            last, self._oldest = None, float("inf")
            for rowid, *fields in self._db.execute("SELECT rowid, * FROM rows ORDER BY rowid"):
                row = Row(*fields)
                if row.time >= horizon or len(expired) == _BATCH:
                    self._oldest = row.time
                    break
                last = rowid
                expired.append(row)
            self._db.execute("DELETE FROM rows WHERE rowid <= ?", (last,))
            yield from (row for row in expired if row.key not in self._new)

    def _group(self, row: Row) -> None:
        for name in filter(None, (row.key, row.alias)):
            self._groups.setdefault(name[:GROUP_BYTES], []).append(row.key)

    def _flush(self) -> None:
        rows = self._new.values()
        self._db.executemany(
            "DELETE FROM rows WHERE key = ?", [(row.key,) for row in rows if row.value is None]
        )
        # sqlite3 binds a bytearray or a number at once, but looks for adapters for bytes and None.
        bound = [
            (
                bytearray(key),
                bytearray(alias) if alias else 0,
                bytearray(owner) if owner else 0,
                time,
                bytearray(value),
            )
            for key, alias, owner, time, value in rows
            if value
        ]
        self._db.executemany("REPLACE INTO rows VALUES (?, nullif(?, 0), nullif(?, 0), ?, ?)", bound)
        for key in self._new:
            self._marks[crc32(key) % _MARKS] = 1
        self._oldest = min(self._oldest, next(iter(rows)).time if rows else self._oldest)
        self._new, self._groups = {}, {}
