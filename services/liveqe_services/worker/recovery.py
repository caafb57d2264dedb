"""Rebuilds a partition from its checkpoint and its journal, passing over events that break the engine."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import aclosing, contextmanager

from liveqe.engine import journal
from liveqe.engine.engine import Output
from liveqe.engine.partition import EngineFailed, Partition, Spot
from liveqe.errors import StateError
from liveqe_services.worker.backend import Backend, Entry
from liveqe_services.worker.checkpoints import Checkpoints

log = logging.getLogger(__name__)


class Failures:
    """The events of one partition that made the engine raise."""

    def __init__(self, where: str) -> None:
        self._where = where
        self.skip: dict[Spot, str] = {}

    def apply(self, partition: Partition, entry: Entry) -> tuple[journal.Record, list[Output], list[object]]:
        try:
            record = journal.decode(entry.raw)
        except StateError as error:
            raise StateError(f"{self._where}, offset {entry.offset}: {error}") from error
        return record, *partition.apply(entry.offset, entry.time, record, self.skip)

    @contextmanager
    def noted(self) -> Iterator[None]:
        """Ends the block at a failure, which the next attempt skips.

        The log gets no message: it may quote text.
        """
        try:
            yield
        except EngineFailed as failure:
            self.skip[failure.spot] = str(failure)
            frames = (
                "".join(traceback.format_tb(failure.__cause__.__traceback__)) if failure.__cause__ else ""
            )
            log.error(
                "%s, offset %d, event %d: %s; restoring\n%s", self._where, *failure.spot, failure, frames
            )


async def rebuild(backend: Backend, number: int, from_journal: bool = False) -> Partition:
    """A partition as of now, offline. `from_journal` ignores the checkpoints."""
    failures, checkpoints = Failures(backend.describe(number)), Checkpoints(backend, number)
    _, end = await backend.bounds(number)
    async with aclosing(checkpoints):
        while True:
            partition = await checkpoints.restore(from_journal)
            with failures.noted():
                async with aclosing(backend.follow(number, partition.progress.offset)) as batches:
                    while partition.progress.offset < end:
                        for entry in (await anext(batches))[0]:
                            failures.apply(partition, entry)
                return partition
