"""Writes records in batches, in order, and waits until all replicas have them."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Iterable, Mapping
from contextlib import asynccontextmanager
from typing import Any

from aiokafka import AIOKafkaProducer

from liveqe_services.kafka.cluster import Cluster
from liveqe_services.kafka.connection import calm, close, reaching

Message = tuple[bytes | None, bytes | None]  # key and value


class Writer:
    def __init__(self, cluster: Cluster, producer: AIOKafkaProducer) -> None:
        self._cluster, self._producer = cluster, producer

    async def write(self, name: str, partition: int, messages: Iterable[Message]) -> int:
        """Returns the offset at which the last batch starts. A batch is sent only after the one before it."""
        with reaching(self._cluster, "Write"):
            delivery = await self._start(name, partition, messages)
            return (await delivery).offset if delivery else -1

    async def write_all(self, batches: Mapping[tuple[str, int], Iterable[Message]]) -> None:
        """To several partitions at once, each named by its topic and number."""
        with reaching(self._cluster, "Write"):
            deliveries = [await self._start(*place, messages) for place, messages in batches.items()]
            await asyncio.gather(*filter(None, deliveries))

    async def _start(self, name: str, partition: int, messages: Iterable[Message]) -> Awaitable[Any] | None:
        """The delivery of the last batch."""
        batch, topic = self._producer.create_batch(), self._cluster.topic(name)
        for key, value in messages:
            while batch.append(key=key, value=value, timestamp=None) is None:
                await (await self._producer.send_batch(batch, topic, partition=partition))
                batch = self._producer.create_batch()
        return (
            await self._producer.send_batch(batch, topic, partition=partition)
            if batch.record_count()
            else None
        )


@asynccontextmanager
async def open_writer(cluster: Cluster) -> AsyncIterator[Writer]:
    producer = AIOKafkaProducer(
        **cluster.client_options(), enable_idempotence=True, acks="all", max_batch_size=900_000
    )
    calm(producer.client)
    try:
        with reaching(cluster):
            await producer.start()
        yield Writer(cluster, producer)
    finally:
        await close(producer.stop())
