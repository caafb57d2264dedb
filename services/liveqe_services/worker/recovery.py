"""Rebuilds a partition from its checkpoint and its journal, passing over events that break the engine."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import aclosing, contextmanager

from liveqe.engine import journal
from liveqe.engine.answers import Output
from liveqe.engine.join.pages import Absent
from liveqe.engine.partition import EngineFailed, Partition, Spot
from liveqe.errors import DamagedState, StateError
from liveqe_services.worker.backend import Backend, Entry
from liveqe_services.worker.checkpoints import Checkpoints

log = logging.getLogger(__name__)


class Recovery:
    """Applies one partition's records, and remembers what went wrong for the next attempt."""

    def __init__(self, where: str, checkpoints: Checkpoints, whole: bool = False) -> None:
        self._where, self._checkpoints, self._whole = where, checkpoints, whole
        self._skip: dict[Spot, str] = {}

    async def restore(self, from_journal: bool = False) -> Partition:
        return await self._checkpoints.restore(from_journal, self._whole)

    async def apply(
        self, partition: Partition, entry: Entry
    ) -> tuple[journal.Record, list[Output], list[object]]:
        """It waits only while the record is half applied, for pages of the ledger."""
        try:
            record = journal.decode(entry.raw)
        except StateError as error:
            raise StateError(f"{self._where}, offset {entry.offset}: {error}") from error
        while True:
            try:
                return record, *partition.apply(entry.offset, entry.time, record, self._skip)
            except Absent as absent:
                await self._checkpoints.fetch(partition.engine.join.ledger, absent.pages)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Ends the block at a fault that the next attempt gets around.

        The log gets no message of the engine's: it may quote text.
        """
        try:
            yield
        except EngineFailed as failure:
            self._skip[failure.spot] = str(failure)
            frames = (
                "".join(traceback.format_tb(failure.__cause__.__traceback__)) if failure.__cause__ else ""
            )
            log.error(
                "%s, offset %d, step %d: %s; restoring\n%s", self._where, *failure.spot, failure, frames
            )
        except DamagedState as error:
            if self._whole:
                raise
            self._whole = True
            log.warning("%s: its checkpoint is damaged (%s); restoring", self._where, error)


async def rebuild(backend: Backend, number: int, from_journal: bool = False) -> Partition:
    """A partition as of now, offline, with all its pages. `from_journal` ignores the checkpoints."""
    _, end = await backend.bounds(number)
    async with aclosing(Checkpoints(backend, number)) as checkpoints:
        recovery = Recovery(backend.describe(number), checkpoints, whole=True)
        while True:
            partition = await recovery.restore(from_journal)
            with recovery.attempt():
                async with aclosing(backend.follow(number, partition.offset)) as batches:
                    while partition.offset < end:
                        for entry in (await anext(batches))[0]:
                            await recovery.apply(partition, entry)
                return partition
