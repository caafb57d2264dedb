"""A backend with one partition.

The journal and the checkpoints have a file each, so neither waits for the other.
"""

import asyncio
import sqlite3
import time
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager, closing
from pathlib import Path

from liveqe.engine.engine import Output
from liveqe.errors import InvalidInput, StateError
from liveqe_services.embedded.database import Database
from liveqe_services.worker.backend import Entry

_JOURNAL = (
    "CREATE TABLE journal (id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, record BLOB NOT NULL)"
)
_CHECKPOINTS = """
CREATE TABLE chunks (name TEXT PRIMARY KEY, time REAL NOT NULL, data BLOB NOT NULL);
CREATE TABLE heads (name TEXT PRIMARY KEY, data BLOB NOT NULL)
"""
_NEXT = """
SELECT id - 1, time, record, (SELECT max(id) FROM journal) FROM journal WHERE id > ? ORDER BY id LIMIT 64
"""
_BOUNDS = "SELECT (SELECT min(id) - 1 FROM journal), coalesce((SELECT seq FROM sqlite_sequence), 0)"


class FolderStore:
    def __init__(self, checkpoints: Database, journal: Database | None) -> None:
        self._db, self._journal = checkpoints, journal

    async def put(self, name: str, data: bytes) -> int:
        await self._db.write(("INSERT INTO chunks VALUES (?, ?, ?)", [(name, time.time(), data)]))
        return 0

    async def get(self, name: str, hint: int) -> bytes | None:
        rows = await self._db.read("SELECT CAST(data AS BLOB) FROM chunks WHERE name = ?", name)
        return rows[0][0] if rows else None

    async def chunks(self) -> dict[str, float]:
        return dict(await self._db.read("SELECT name, time FROM chunks"))

    async def put_head(self, name: str, data: bytes) -> None:
        await self._db.write(("INSERT INTO heads VALUES (?, ?)", [(name, data)]))

    async def heads(self) -> dict[str, bytes]:
        return dict(await self._db.read("SELECT name, CAST(data AS BLOB) FROM heads"))

    async def delete(self, heads: Sequence[str], chunks: Sequence[str], needed_from: int) -> None:
        await self._db.write(("DELETE FROM heads WHERE name = ?", zip(heads)))
        for name in chunks:
            await self._db.write(("DELETE FROM chunks WHERE name = ?", [(name,)]))
        if self._journal:
            await self._journal.write(("DELETE FROM journal WHERE id <= ?", [(needed_from,)]))

    async def aclose(self) -> None:
        pass


class SnapshotStore(FolderStore):
    async def aclose(self) -> None:
        self._db.close()


class Folder:
    """A record's offset is its id less one."""

    partitions = 1
    grace = 0.0

    def __init__(self, folder: Path, journal: Database, checkpoints: Database) -> None:
        self._folder, self._journal, self._checkpoints = folder, journal, checkpoints
        self._appended = asyncio.Event()
        self._questions: asyncio.Queue[tuple[int, bytes]] = asyncio.Queue()

    def describe(self, partition: int) -> str:
        return "the data folder's journal"

    def store(self, partition: int) -> FolderStore:
        return FolderStore(self._checkpoints, self._journal)

    async def snapshots(self, create: bool) -> SnapshotStore | None:
        path = self._folder / "encoders.sqlite"
        return SnapshotStore(Database(path, _CHECKPOINTS), None) if create or path.exists() else None

    async def append(self, partition: int, raw: bytes) -> None:
        try:
            await self._journal.write(
                ("INSERT INTO journal (time, record) VALUES (?, ?)", [(time.time(), raw)])
            )
        finally:
            self._appended.set()

    async def bounds(self, partition: int) -> tuple[int, int]:
        ((first, end),) = await self._journal.read(_BOUNDS)
        return end if first is None else first, end

    async def follow(self, partition: int, offset: int) -> AsyncGenerator[tuple[list[Entry], int]]:
        while True:
            self._appended.clear()
            rows = await self._journal.read(_NEXT, offset)
            if rows:
                if rows[-1][0] != offset + len(rows) - 1:
                    raise StateError(f"{self.describe(partition)} lacks records after offset {offset}")
                offset += len(rows)
                yield [Entry(*row[:3]) for row in rows], rows[0][3]
            if not rows or offset == rows[0][3]:
                await self._appended.wait()

    async def publish(self, outputs: Sequence[Output], replies: Sequence[tuple[str, bytes]]) -> None:
        """There are no topics: each answer has gone to its request."""

    async def ask(self, partition: int, raw: bytes) -> None:
        self._questions.put_nowait((partition, raw))

    async def questions(self) -> AsyncGenerator[tuple[int, bytes]]:
        while True:
            yield await self._questions.get()


@asynccontextmanager
async def open_folder(folder: Path, exclusive: bool, create: bool = False) -> AsyncIterator[Folder]:
    """`exclusive` is for whoever writes. A reader may run beside a server."""
    if create:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    elif not (folder / "journal.sqlite").exists():
        raise InvalidInput(f"{folder} is not a liveqe data folder")
    with ExitStack() as stack:
        if exclusive:
            lock = stack.enter_context(closing(sqlite3.connect(folder / "lock", timeout=0)))
            try:
                lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                raise StateError(f"{folder} is in use by another liveqe process ({error})") from error
        journal = stack.enter_context(closing(Database(folder / "journal.sqlite", _JOURNAL)))
        checkpoints = stack.enter_context(closing(Database(folder / "checkpoints.sqlite", _CHECKPOINTS)))
        yield Folder(folder, journal, checkpoints)
