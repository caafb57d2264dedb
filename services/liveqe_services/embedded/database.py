"""The data folder's SQLite file, used from one thread of its own."""

import asyncio
import sqlite3
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from liveqe.engine.stored.reading import check_version
from liveqe.engine.stored.strict import VERSION
from liveqe.errors import StateError, Unavailable

Statement = tuple[str, Iterable[Sequence[Any]]]


class Database:
    def __init__(self, path: Path, schema: str) -> None:
        self._path, self._thread = path, ThreadPoolExecutor(1)
        try:
            self._db = sqlite3.connect(path, timeout=30, check_same_thread=False)
            version = self._db.execute("PRAGMA user_version").fetchone()[0]
            check_version(version, str(path))
            self._db.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON"
            )
            self._db.execute("PRAGMA journal_size_limit = 0")
            self._db.execute("PRAGMA fullfsync = ON")  # on macOS, a plain fsync stops at the drive's cache
            if not version:
                self._db.executescript(f"BEGIN; {schema}; PRAGMA user_version = {VERSION}; COMMIT")
        except sqlite3.Error as error:
            raise StateError(f"{path} cannot be opened: {error}") from error

    async def read(self, query: str, *values: Any) -> list[Any]:
        return await self._run(lambda: self._db.execute(query, values).fetchall())

    async def write(self, *statements: Statement) -> None:
        """One transaction, on disk when this returns."""

        def transact() -> None:
            with self._db:
                for statement, rows in statements:
                    self._db.executemany(statement, rows)

        await self._run(transact)

    def close(self) -> None:
        self._thread.shutdown()
        self._db.close()

    async def _run(self, work: Any) -> Any:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work)
        except sqlite3.OperationalError as error:
            raise Unavailable(f"{self._path.name} in the data folder: {error}") from error
        except sqlite3.DatabaseError as error:
            raise StateError(f"{self._path} is damaged: {error}") from error
