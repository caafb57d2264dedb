"""Faust, which runs the consumer group and spreads the partitions. Every use of its private parts is here.

Its path for single events costs more than the model, acknowledges events that were not processed, and drops
fetched ones at a rebalance. So the fetch loop is replaced by one that hands over whole batches.
"""

import asyncio
import tempfile
from collections.abc import Callable, Coroutine, Mapping
from typing import Any

import aiokafka.util
import faust
from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import IllegalStateError, KafkaError

from liveqe_services.kafka.cluster import Cluster
from liveqe_services.kafka.topics import INPUTS

# Faust's driver imports this name, which aiokafka 0.15 dropped. Only its producer, which is off, calls it.
aiokafka.util.parse_kafka_version = None
from faust.transport.drivers import aiokafka as driver  # noqa: E402

SESSION_SECONDS = 6  # a broker's least by default; it bounds how long a dead worker goes unnoticed
MAX_BATCH = 1_000

Batch = dict[TopicPartition, list[Any]]


class _Thread(driver.AIOKafkaConsumerThread):
    def _create_worker_consumer(self, transport: Any) -> AIOKafkaConsumer:
        return AIOKafkaConsumer(
            **self.app.cluster.client_options(),
            group_id=self.app.conf.id,
            partition_assignment_strategy=[self.app.assignor],
            isolation_level="read_committed",
            auto_offset_reset="earliest",
            enable_auto_commit=False,
            session_timeout_ms=SESSION_SECONDS * 1_000,
            rebalance_timeout_ms=2 * SESSION_SECONDS * 1_000,
            heartbeat_interval_ms=500,
        )


class _Consumer(driver.Consumer):
    def _new_consumer_thread(self) -> _Thread:
        return _Thread(self, loop=self.loop, beacon=self.beacon)

    async def _drain_messages(self, fetcher: Any) -> None:
        """`App.fetch` takes its place."""

    def verify_event_path(self, now: float, tp: Any) -> None:
        """The watchdog takes its place."""


class App(faust.App):
    """Subscribes to the inputs and the journal. The journal is only assigned here: its owners read it."""

    class BootStrategy(faust.App.BootStrategy):
        enable_kafka_producer = enable_web = enable_sensors = False

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(
            cluster.prefix,
            broker="kafka://unused",
            datadir=tempfile.gettempdir(),
            topic_allow_declare=False,
            topic_disable_leader=True,
            stream_wait_empty=False,
            broker_session_timeout=SESSION_SECONDS,
        )
        self.cluster, self._journal = cluster, cluster.topic("journal")
        for name in (*INPUTS, "journal"):
            self.topics.add(self.topic(cluster.topic(name), acks=False))

    def _create_directories(self) -> None:
        """Faust keeps nothing on disk here."""

    def _new_transport(self) -> Any:
        transport = super()._new_transport()
        transport.Consumer = _Consumer
        return transport

    async def _with_consumer(self, work: Callable[[Any], Coroutine[Any, Any, Any]]) -> Any:
        thread = self.consumer._thread
        return await asyncio.wrap_future(
            asyncio.run_coroutine_threadsafe(work(thread._consumer), thread.thread_loop)
        )

    async def fetch(self, most: int) -> tuple[Batch, dict[tuple[str, int], int]]:
        """The next input events, and each input partition's lag.

        Unlike Faust's own, it raises the group's errors.
        """

        async def work(consumer: Any) -> tuple[Batch, dict[tuple[str, int], int]]:
            consumer.pause(*(place for place in consumer.assignment() if place.topic == self._journal))
            batch = await consumer.getmany(timeout_ms=500, max_records=most)
            inputs = {place: records for place, records in batch.items() if place.topic != self._journal}
            owned = consumer.assignment()
            ends = {place: consumer.highwater(place) or 0 for place in inputs if place in owned}
            lags = {tuple(place): max(0, end - inputs[place][-1].offset - 1) for place, end in ends.items()}
            return inputs, lags

        return await self._with_consumer(work)

    async def committed(self, places: list[TopicPartition]) -> list[int]:
        async def work(consumer: Any) -> list[int]:
            return [await consumer.committed(place) or 0 for place in places]

        return await self._with_consumer(work)

    async def commit_offsets(self, offsets: Mapping[TopicPartition, int]) -> bool:
        """Returns False if the group does not count this worker as a member just now."""

        async def work(consumer: Any) -> None:
            owned = consumer.assignment()
            if mine := {place: offset for place, offset in offsets.items() if place in owned}:
                await consumer.commit(mine)

        try:
            await self._with_consumer(work)
        except KafkaError, IllegalStateError:
            return False
        return not self.rebalancing

    def when_assigned(self, handler: Callable[[set[TopicPartition]], None]) -> None:
        async def receive(app: Any, assigned: set[Any], **_: Any) -> None:
            handler({TopicPartition(*place) for place in assigned})

        self.on_partitions_assigned.connect(receive)

    async def crashed(self) -> BaseException | None:
        """Waits until Faust gives up."""
        await self._crashed.wait()
        return self.crash_reason
