"""A worker's life in the consumer group: it takes in its inputs, owns its journal partitions, and commits."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from aiokafka import TopicPartition
from aiokafka.structs import OffsetAndMetadata

from liveqe.errors import Unavailable
from liveqe_services.kafka.backend import Kafka
from liveqe_services.kafka.faust_app import App
from liveqe_services.kafka.inputs import Inputs, open_inputs
from liveqe_services.kafka.intake import take_in
from liveqe_services.kafka.replies import listening
from liveqe_services.kafka.topics import Topics, open_topics
from liveqe_services.worker.base import MICRO_BATCH
from liveqe_services.worker.worker import Worker

MAX_BATCH = 1_000
COMMIT_SECONDS = 1
LAYOUT_SECONDS = 15
PARTING_SECONDS = 5  # how long a stopping worker waits for a sign of life from Kafka

log = logging.getLogger(__name__)


class Member:
    _topics: Topics
    _inputs: Inputs

    def __init__(self, backend: Kafka, worker: Worker) -> None:
        self._backend, self._worker, self._app = backend, worker, App(backend.cluster)
        self._journal = backend.cluster.topic("journal")
        self._assignments: asyncio.Queue[set[TopicPartition]] = asyncio.Queue()
        self._app.when_assigned(self._assignments.put_nowait)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """On leaving it stops the intake, drains, checkpoints and commits, and only then leaves the group."""
        worker, cluster = self._worker, self._backend.cluster
        async with AsyncExitStack() as stack:
            self._topics = await stack.enter_async_context(open_topics(cluster))
            self._inputs = await stack.enter_async_context(open_inputs(cluster, self._topics))
            await stack.enter_async_context(listening(cluster, worker.gateway))
            stack.push_async_callback(self._app.stop)
            for chore in (self._follow_assignments(), self._app.watch(), self._watch_layout()):
                stack.callback(worker.spawn(chore).cancel)
            with worker.watchdog.watching("joining the consumer group"):
                await self._app.start()
            stack.callback(worker.spawn(self._keep_committing()).cancel)
            intake = worker.spawn(self._take_in())
            try:
                yield
            finally:
                intake.cancel()
            await self._part()

    async def _part(self) -> None:
        try:
            async with asyncio.timeout(PARTING_SECONDS):
                await self._topics.describe()
        except TimeoutError, Unavailable:
            log.warning("Kafka does not answer, so the next owner goes on from the last checkpoint")
            return
        await self._worker.drain()
        with suppress(TimeoutError):
            async with asyncio.timeout(PARTING_SECONDS):
                await self._commit()

    async def _take_in(self) -> None:
        """A fetched batch is journalled even across a rebalance: the engine drops repeats, not gaps."""
        metrics, base = self._worker.metrics, self._worker.base
        while True:
            with self._worker.watchdog.watching("intake"):
                if fetched := await self._inputs.fetch(MICRO_BATCH if base.models else MAX_BATCH):
                    metrics.published(await take_in(self._backend, fetched, base), [])
            self._inputs.confirm()
            metrics.input_lag = self._inputs.lags()

    async def _follow_assignments(self) -> None:
        while True:
            assigned = await self._assignments.get()
            with self._worker.watchdog.watching("reading the group's offsets"):
                committed = await self._app.committed(assigned)
            self._inputs.assign({p: committed.get(p) for p in assigned if p.topic != self._journal})
            self._worker.assign(
                {
                    place.partition: committed[place].offset if place in committed else 0
                    for place in assigned
                    if place.topic == self._journal and place.partition < self._backend.partitions
                }
            )

    async def _commit(self) -> bool:
        published = {
            TopicPartition(self._journal, number): OffsetAndMetadata(owner.published, "")
            for number, owner in self._worker.owners.items()
        }
        return await self._app.commit_offsets({**self._inputs.offsets(), **published})

    async def _keep_committing(self) -> None:
        while True:
            await asyncio.sleep(COMMIT_SECONDS)
            with self._worker.watchdog.watching("the consumer group"):
                while not await self._commit():
                    await asyncio.sleep(COMMIT_SECONDS)

    async def _watch_layout(self) -> None:
        while True:
            await asyncio.sleep(LAYOUT_SECONDS)
            with suppress(Unavailable):
                self._backend.check_layout(await self._topics.partitions())
