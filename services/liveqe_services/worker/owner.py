"""Serves one journal partition.

The order that loses nothing: (1) apply a record; (2) deliver its outputs; (3) only then write a checkpoint
that includes it, or report it as `published`. A new owner starts from the checkpoint, and publishes from
`published` on. Two owners at once only repeat each other, since state is a function of the journal.
"""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import aclosing, suppress

import msgspec

from liveqe.codec import Room
from liveqe.engine import journal
from liveqe.engine.engine import DAY
from liveqe.engine.partition import Partition
from liveqe.engine.snapshots import Snapshot, snapshot
from liveqe.errors import Unavailable
from liveqe_services.metrics import Metrics
from liveqe_services.worker.backend import Backend, Entry
from liveqe_services.worker.checkpoints import Checkpoints
from liveqe_services.worker.gateway import Gateway
from liveqe_services.worker.outbox import Outbox
from liveqe_services.worker.questions import Question, answers
from liveqe_services.worker.recovery import Recovery
from liveqe_services.worker.watchdog import Watchdog

SLICE_SECONDS = 0.02  # of engine work, at most, before the event loop gets its turns
TURNS = 6  # of the event loop, which a delivery needs to get through aiokafka to the socket
RETRY_SECONDS = 5
PAUSE_SECONDS = 0.05  # between ticks; time enough for a request to be read, journalled and answered
PAGE_SECONDS = 0.005  # to fetch a page of the ledger from a checkpoint
MAX_TICK_SECONDS = 3_600

log = logging.getLogger(__name__)


class Owner:
    def __init__(
        self, number: int, published: int, gateway: Gateway, metrics: Metrics, watchdog: Watchdog
    ) -> None:
        self.number = number
        self.partition: Partition | None = None  # set while it is up to date with what has been published
        self.lag = self.unsaved = 0  # records yet to apply; events since the last snapshot
        self._worked = 0.0  # the seconds that those events took
        self.saved_at, self.saved_bytes = time.time(), 0  # the shards' share of the last checkpoint
        self._gateway = gateway
        self._backend: Backend = gateway.backend
        self._checkpoints = Checkpoints(self._backend, number)
        self._recovery = Recovery(self._backend.describe(number), self._checkpoints)
        self._outbox = Outbox(published, self._backend, metrics, watchdog)
        self._saving = asyncio.Lock()
        self._taken_over_at = published  # the journal's end when the partition was last restored
        self._applied_at = time.monotonic()

    @property
    def published(self) -> int:
        return self._outbox.published

    @property
    def to_repeat(self) -> float:
        """About how many seconds a successor would need for all since the last snapshot."""
        pages = len(self.partition.engine.join.ledger.touched) if self.partition else 0
        return self._worked + pages * PAGE_SECONDS

    async def run(self) -> None:
        async with aclosing(self._checkpoints), asyncio.TaskGroup() as group:
            group.create_task(self._outbox.run())
            group.create_task(self._keep_ticking())
            while True:
                async with self._saving:
                    self.partition, self.unsaved = None, 0
                    partition = await self._recovery.restore()
                    self.unsaved = len(partition.engine.shards.changed)  # after a migration
                    self._taken_over_at = self._checkpoints.journal_end
                    self.partition = partition if partition.offset >= self.published else None
                with self._recovery.attempt():
                    await self._follow(partition)

    async def answer(self, question: Question) -> bytes:
        """Only from a state that holds all that was acknowledged, also by a former owner."""
        partition = self.partition
        if partition is None or partition.offset < self._taken_over_at:
            raise Unavailable(f"{self._backend.describe(self.number)} is being restored")
        found = list(answers(partition.engine, question))
        await asyncio.sleep(0)
        return msgspec.json.encode(found)

    async def save(self) -> None:
        """Writes a checkpoint while events go on being applied."""
        async with self._saving:
            changed = self.partition.engine.shards.changed if self.partition else ()
            room = await asyncio.to_thread(Room, self._checkpoints.large_bytes(changed))
            if self.partition is None or self.partition.turn or not self.unsaved:
                return
            state, self.unsaved, self._worked = snapshot(self.partition, room), 0, 0.0
            self.saved_bytes = sum(len(part) for parts in state.shards.values() for part in parts or ())
            await self._outbox.flush()
            await self._write(state)

    async def _keep_ticking(self) -> None:
        """Gives turns to the work that has been put off, one at a time so that others' records come between.

        An idle partition gets ticks too, for expiry, and for checkpoints within the journal's retention.
        """
        while True:
            await asyncio.sleep(PAUSE_SECONDS)
            if self.partition is None or self._saving.locked():
                continue
            engine, idle = self.partition.engine, time.monotonic() - self._applied_at
            if engine.next_due() or idle > min(MAX_TICK_SECONDS, engine.settings.keep_days * DAY / 10):
                try:
                    await self._gateway.applied(self.number)
                except Unavailable:
                    await asyncio.sleep(RETRY_SECONDS)

    async def _write(self, state: Snapshot) -> None:
        while True:
            try:
                await self._checkpoints.write(state)
                break
            except Unavailable as error:
                log.warning("%s: no checkpoint: %s", self._backend.describe(self.number), error)
                await asyncio.sleep(RETRY_SECONDS)
        self.saved_at = time.time()
        with suppress(Unavailable):
            await self._checkpoints.collect()

    async def _follow(self, partition: Partition) -> None:
        async with aclosing(self._backend.follow(self.number, partition.offset)) as batches:
            async for entries, end in batches:
                queue = iter(entries)
                while entries and partition.offset <= entries[-1].offset:
                    await self._work(partition, queue)
                    self.lag = max(0, end - partition.offset)

    async def _work(self, partition: Partition, entries: Iterator[Entry]) -> None:
        """Applies a slice of records. It ends at the first with predictions, so that those leave at once."""
        started = time.monotonic()
        try:
            for entry in entries:
                record, outputs, answers = await self._recovery.apply(partition, entry)
                self.unsaved += max(len(answers), len(outputs))
                if entry.offset >= self._outbox.queued:
                    arrived = _arrival_times(record, entry)
                    self._outbox.send(partition.offset, outputs, self._replies(record, answers), arrived)
                    if arrived:
                        break
                if time.monotonic() - started > SLICE_SECONDS:
                    break
            self.partition = partition if partition.offset >= self.published else None
        except BaseException:
            self.partition = None
            raise
        finally:
            self._applied_at = time.monotonic()
            self._worked += self._applied_at - started
        await self._outbox.room()
        for _ in range(TURNS):
            await asyncio.sleep(0)

    def _replies(self, record: journal.Record, answers: list[object]) -> list[tuple[str, bytes]]:
        """A request that was made in this process is answered here, and needs no reply."""
        if not record.request or self._gateway.answer(record.request, raw := msgspec.json.encode(answers)):
            return []
        return [(record.request, raw)]


def _arrival_times(record: journal.Record, entry: Entry) -> list[float]:
    """When each of the record's segments reached liveqe."""
    arrivals = record.arrivals if isinstance(record, journal.Events) else ()
    return [arrival.origin.time if arrival.origin else entry.time for arrival in arrivals if arrival.segment]
