"""Writes records in batches, in order, and waits until all replicas have them."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager

from aiokafka import AIOKafkaProducer

from liveqe_services.kafka.cluster import Cluster
from liveqe_services.kafka.connection import calm, close, reaching

Message = tuple[bytes | None, bytes | None]  # key and value


class Writer:
    def __init__(self, cluster: Cluster, producer: AIOKafkaProducer) -> None:
        self._cluster, self._producer = cluster, producer

    async def write(self, name: str, partition: int, messages: Iterable[Message]) -> int:
        """Returns the offset at which the last batch starts. A batch is sent only after the one before it."""
        batch, offset = self._producer.create_batch(), -1
        for key, value in messages:
            while batch.append(key=key, value=value, timestamp=None) is None:
                offset, batch = await self._send(name, partition, batch), self._producer.create_batch()
        return await self._send(name, partition, batch) if batch.record_count() else offset

    async def write_all(self, batches: Mapping[tuple[str, int], Iterable[Message]]) -> None:
        """To several partitions at once, each named by its topic and number."""
        await asyncio.gather(*(self.write(*place, messages) for place, messages in batches.items()))

    async def _send(self, name: str, partition: int, batch: object) -> int:
        with reaching(self._cluster, "Write"):
            delivery = await self._producer.send_batch(batch, self._cluster.topic(name), partition=partition)
            return (await delivery).offset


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
