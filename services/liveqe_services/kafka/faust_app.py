"""Faust, which runs the consumer group and spreads the partitions. Every use of its private parts is here.

Its path for single events costs more than the model, acknowledges events that were not processed, and drops
fetched ones at a rebalance. So its consumer fetches nothing: it holds the worker's place and its offsets.
"""

import asyncio
import tempfile
from collections.abc import Callable, Collection, Coroutine, Mapping
from typing import Any

import aiokafka.util
import faust
from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import IllegalStateError, KafkaError
from aiokafka.structs import OffsetAndMetadata

from liveqe.errors import Unavailable
from liveqe_services.kafka.cluster import Cluster
from liveqe_services.kafka.configs import INPUTS
from liveqe_services.kafka.connection import calm, close, reaching
from liveqe_services.kafka.inputs import METADATA_SECONDS

# Faust's driver imports this name, which aiokafka 0.15 dropped. Only its producer, which is off, calls it.
aiokafka.util.parse_kafka_version = None
from faust.transport.drivers import aiokafka as driver  # noqa: E402

SESSION_SECONDS = 6  # a broker's least by default; it bounds how long a dead worker goes unnoticed


class _Member(AIOKafkaConsumer):
    async def stop(self) -> None:
        await close(super().stop())


class _Thread(driver.AIOKafkaConsumerThread):
    def _create_worker_consumer(self, transport: Any) -> AIOKafkaConsumer:
        consumer = _Member(
            **self.app.cluster.client_options(),
            group_id=self.app.conf.id,
            partition_assignment_strategy=[self.app.assignor],
            auto_offset_reset="earliest",
            enable_auto_commit=False,
            session_timeout_ms=SESSION_SECONDS * 1_000,
            rebalance_timeout_ms=2 * SESSION_SECONDS * 1_000,
            heartbeat_interval_ms=500,
            metadata_max_age_ms=METADATA_SECONDS * 1_000,
        )
        calm(consumer._client)
        return consumer

    async def on_partitions_assigned(self, assigned: Any, generation_id: int = 0) -> None:
        self._consumer.pause(*self._consumer.assignment())
        await super().on_partitions_assigned(assigned, generation_id)


class _Consumer(driver.Consumer):
    def _new_consumer_thread(self) -> _Thread:
        return _Thread(self, loop=self.loop, beacon=self.beacon)

    async def _drain_messages(self, fetcher: Any) -> None:
        """`Inputs` and the journal's owners take its place."""

    def verify_event_path(self, now: float, tp: Any) -> None:
        """The watchdog takes its place."""


class App(faust.App):
    """Subscribes to the inputs and the journal."""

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
        self.cluster = cluster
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

    async def watch(self) -> None:
        """Raises when Faust gives up, or the group refuses this worker. Its polls keep the membership."""
        while not self._crashed.is_set():
            await asyncio.sleep(1)
            if (consumer := self.consumer._thread._consumer) and consumer.subscription():
                with reaching(self.cluster):
                    await self._with_consumer(lambda consumer: consumer.getmany())
        raise Unavailable(f"Faust has stopped: {self.crash_reason!r}") from self.crash_reason

    async def committed(self, places: Collection[TopicPartition]) -> dict[TopicPartition, OffsetAndMetadata]:
        """Of those that have an offset."""
        with reaching(self.cluster):
            return await self._with_consumer(lambda c: c._coordinator.fetch_committed_offsets(list(places)))

    async def commit_offsets(self, offsets: Mapping[TopicPartition, OffsetAndMetadata]) -> bool:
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
