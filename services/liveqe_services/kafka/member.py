"""A worker's life in the consumer group: it takes in its inputs, owns its journal partitions, and commits."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from itertools import chain

from aiokafka import TopicPartition

from liveqe.errors import Unavailable
from liveqe_services.kafka.backend import Kafka
from liveqe_services.kafka.faust_app import MAX_BATCH, App
from liveqe_services.kafka.intake import take_in
from liveqe_services.kafka.replies import listening
from liveqe_services.kafka.topics import open_topics
from liveqe_services.worker.base import MICRO_BATCH
from liveqe_services.worker.worker import Worker

COMMIT_SECONDS = 1
LAYOUT_SECONDS = 15


class Member:
    def __init__(self, backend: Kafka, worker: Worker) -> None:
        self._backend, self._worker, self._app = backend, worker, App(backend.cluster)
        self._journal = backend.cluster.topic("journal")
        self._journalled: dict[TopicPartition, int] = {}
        self._assignments: asyncio.Queue[set[TopicPartition]] = asyncio.Queue()
        self._app.when_assigned(self._assignments.put_nowait)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """On leaving it stops the intake, drains, checkpoints and commits, and only then leaves the group."""
        worker = self._worker
        chores = [
            worker.spawn(chore)
            for chore in (self._follow_assignments(), self._watch_faust(), self._watch_layout())
        ]
        try:
            async with listening(self._backend.cluster, worker.gateway):
                with worker.watchdog.watching("joining the consumer group"):
                    await self._app.start()
                chores += [worker.spawn(self._keep_committing()), intake := worker.spawn(self._take_in())]
                yield
                intake.cancel()
                await worker.drain()
                await self._commit()
        finally:
            for chore in chores:
                chore.cancel()
            await self._app.stop()

    async def _take_in(self) -> None:
        """A fetched batch is journalled even across a rebalance: the engine drops repeats, not gaps."""
        metrics, base = self._worker.metrics, self._worker.base
        while True:
            with self._worker.watchdog.watching("intake"):
                batch, lags = await self._app.fetch(MICRO_BATCH if base.models else MAX_BATCH)
                rejected = await take_in(self._backend, chain.from_iterable(batch.values()), base)
            self._journalled.update((place, records[-1].offset + 1) for place, records in batch.items())
            metrics.published(rejected, [])
            metrics.input_lag.update(lags if batch else dict.fromkeys(metrics.input_lag, 0))

    async def _follow_assignments(self) -> None:
        while True:
            assigned = await self._assignments.get()
            self._journalled = {}
            self._worker.metrics.input_lag = {
                tuple(place): 0 for place in assigned if place.topic != self._journal
            }
            places = [
                place
                for place in assigned
                if place.topic == self._journal and place.partition < self._backend.partitions
            ]
            with self._worker.watchdog.watching("reading the group's offsets"):
                offsets = await self._app.committed(places)
            self._worker.assign(
                {place.partition: offset for place, offset in zip(places, offsets, strict=True)}
            )

    async def _commit(self) -> bool:
        published = {
            TopicPartition(self._journal, number): owner.published
            for number, owner in self._worker.owners.items()
        }
        return await self._app.commit_offsets(self._journalled | published)

    async def _keep_committing(self) -> None:
        while True:
            await asyncio.sleep(COMMIT_SECONDS)
            with self._worker.watchdog.watching("the consumer group"):
                while not await self._commit():
                    await asyncio.sleep(COMMIT_SECONDS)

    async def _watch_faust(self) -> None:
        reason = await self._app.crashed()
        raise Unavailable(f"Faust has stopped: {reason!r}") from reason

    async def _watch_layout(self) -> None:
        while True:
            await asyncio.sleep(LAYOUT_SECONDS)
            with suppress(Unavailable):
                async with open_topics(self._backend.cluster) as topics:
                    self._backend.check_layout(await topics.partitions())
