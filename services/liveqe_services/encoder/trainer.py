"""Trains in a process of its own, at a low priority, so that its death or its hunger harms no worker."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from typing import Any, NamedTuple

from liveqe.engine.names import ShardName
from liveqe.online.heads.suggestions.phrasebook import Text
from liveqe.settings import LiveEncoder
from liveqe.trained.live.backbone import Backbone
from liveqe.trained.live.snapshot import Snapshot
from liveqe.trained.live.student import Student, Winner

_backbone = cache(Backbone)
_students: dict[ShardName, Student] = {}  # in the trainer's process


class Progress(NamedTuple):
    """`unread` counts the rows that have not been read once, and `behind` the rows' worth of work left."""

    busy: bool = False
    unread: int = 0
    behind: int = 0
    winner: Winner | None = None


class Trainer:
    """Its process starts with the first call. After a failure, `stop` it: the next call starts another."""

    def __init__(self, options: LiveEncoder) -> None:
        self._options = options
        self._pool: ProcessPoolExecutor | None = None

    async def enrol(self, shard: ShardName, serving: Snapshot | None, texts: list[Text], new: int) -> None:
        """The snapshot has learned all but the `new` last of the texts."""
        await self._call(_enrol, self._options, shard, serving, texts, new)

    async def sit(self, shard: ShardName, texts: list[Text]) -> Progress:
        """Takes more post-edits, and trains for one sitting."""
        return await self._call(_sit, shard, texts, self._options.passes)

    async def dismiss(self, shard: ShardName) -> None:
        await self._call(_dismiss, shard)

    def stop(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            pool.kill_workers()

    async def _call[Result](self, function: Callable[..., Result], *arguments: Any) -> Result:
        self._pool = self._pool or ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _settle)
        return await asyncio.wrap_future(self._pool.submit(function, *arguments))


def _settle() -> None:
    def end_with_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.nice(10)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _enrol(
    options: LiveEncoder, shard: ShardName, serving: Snapshot | None, texts: list[Text], new: int
) -> None:
    _students[shard] = student = Student(_backbone(options.name, False), serving, options.passes)
    student.buffer.add(texts)
    student.buffer.skip_all_but(new)


def _sit(shard: ShardName, texts: list[Text], passes: int) -> Progress:
    student = _students[shard]
    student.buffer.add(texts)
    winner = student.work() if student.busy else None
    return Progress(student.busy, student.buffer.unread, student.buffer.owed // passes, winner)


def _dismiss(shard: ShardName) -> None:
    del _students[shard]
