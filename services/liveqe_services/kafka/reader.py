"""Reads one topic partition from any offset, outside a consumer group."""

from collections.abc import AsyncIterator
from typing import Any

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import OffsetOutOfRangeError

from liveqe_services.kafka.cluster import Cluster
from liveqe_services.kafka.connection import calm, close, reaching


class Reader:
    def __init__(self, cluster: Cluster, name: str, partition: int, wait_ms: int = 500) -> None:
        self._cluster = cluster
        self._place = TopicPartition(cluster.topic(name), partition)
        self._wait_ms = wait_ms
        self._consumer: Any = None

    async def bounds(self) -> tuple[int, int]:
        with reaching(self._cluster):
            consumer = await self._started()
            first = await consumer.beginning_offsets([self._place])
            end = await consumer.end_offsets([self._place])
        return first[self._place], end[self._place]

    async def fetch(self, offset: int) -> tuple[list[Any], int]:
        """The next records at or after an offset, or none within a second, and the partition's end."""
        consumer = await self._started()
        if await consumer.position(self._place) != offset:
            consumer.seek(self._place, offset)
        consumer.resume(self._place)
        records = (await consumer.getmany(timeout_ms=1_000)).get(self._place, [])
        return records, consumer.highwater(self._place) or 0

    async def at(self, offset: int) -> list[Any]:
        """Some records from an offset on, or none if it lies outside the partition."""
        with reaching(self._cluster):
            while True:
                try:
                    records, end = await self.fetch(offset)
                except OffsetOutOfRangeError:
                    await self.aclose()
                    return []
                if (
                    records
                    or offset >= (await self.bounds())[1]
                    or await self._consumer.position(self._place) >= end > 0
                ):
                    self._consumer.pause(self._place)  # or it would fetch ahead, and poll at the end
                    return records

    async def scan(self) -> AsyncIterator[Any]:
        """All records, up to the present end."""
        offset, end = await self.bounds()
        while offset < end and (records := await self.at(offset)):
            offset = records[-1].offset + 1
            for record in records:
                yield record

    async def tail(self, offset: int) -> AsyncIterator[list[Any]]:
        """For ever: the next records, if any. It passes over those that have been deleted meanwhile."""
        while True:
            with reaching(self._cluster):
                try:
                    records, _ = await self.fetch(offset)
                except OffsetOutOfRangeError:
                    records, offset = [], (await self.bounds())[0]
            offset = records[-1].offset + 1 if records else offset
            yield records

    async def aclose(self) -> None:
        consumer, self._consumer = self._consumer, None
        if consumer:
            await close(consumer.stop())

    async def _started(self) -> Any:
        if self._consumer is None:
            self._consumer = consumer = AIOKafkaConsumer(
                **self._cluster.client_options(),
                auto_offset_reset="none",
                enable_auto_commit=False,
                fetch_max_wait_ms=self._wait_ms,
            )
            calm(consumer._client)
            await consumer.start()
            consumer.assign([self._place])
            consumer.seek(self._place, 0)
            consumer.pause(self._place)
        return self._consumer
