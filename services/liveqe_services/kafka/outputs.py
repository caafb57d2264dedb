"""Reads an output topic in a consumer group, for the client."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, suppress
from typing import Any

from aiokafka import AIOKafkaConsumer
from aiokafka.errors import CommitFailedError, IllegalStateError

from liveqe.errors import Unavailable
from liveqe_services.kafka.background import Background
from liveqe_services.kafka.cluster import Cluster
from liveqe_services.kafka.connection import calm, close, reaching

GROUP_SECONDS = 60  # how long joining the group or a commit may take
POLL_SECONDS = 0.25


def read(cluster: Cluster, name: str, group: str, idle_seconds: float) -> Iterator[bytes]:
    """A batch is committed only when the caller has come back for more after its last record.

    Idle time counts from joining, whether or not the group has a partition to spare.
    """
    background, stack = Background(), AsyncExitStack()
    try:
        with reaching(cluster):
            consumer = background.run(_join(cluster, name, group, stack))
            while batches := background.run(_next(consumer, idle_seconds)):
                for records in batches.values():
                    yield from (record.value for record in records)
                background.run(_commit(consumer, batches))
    except TimeoutError:
        raise Unavailable(f"Kafka at {cluster.hosts}: the group {group} does not answer") from None
    finally:
        background.close(stack.aclose())


async def _join(cluster: Cluster, name: str, group: str, stack: AsyncExitStack) -> AIOKafkaConsumer:
    consumer = AIOKafkaConsumer(
        cluster.topic(name),
        **cluster.client_options(),
        group_id=group,
        auto_offset_reset="earliest",
        enable_auto_commit=False,
        heartbeat_interval_ms=1_000,
        max_poll_records=500,
        fetch_max_wait_ms=int(POLL_SECONDS * 1_000),
    )
    calm(consumer._client)
    stack.push_async_callback(lambda: close(consumer.stop()))
    async with asyncio.timeout(GROUP_SECONDS):
        await consumer.start()
        for place in consumer.assignment():
            with suppress(IllegalStateError):  # the group has moved it meanwhile
                await consumer.position(place)
    return consumer


async def _next(consumer: AIOKafkaConsumer, idle_seconds: float) -> dict[Any, list[Any]]:
    deadline = time.monotonic() + idle_seconds
    while True:
        with suppress(TimeoutError):
            async with asyncio.timeout(4 * POLL_SECONDS):  # during a rebalance it ignores its own limit
                if batches := await consumer.getmany(timeout_ms=POLL_SECONDS * 1_000):
                    return batches
        if time.monotonic() >= deadline:
            return {}


async def _commit(consumer: AIOKafkaConsumer, batches: dict[Any, list[Any]]) -> None:
    """After a rebalance the batch comes again, here or elsewhere."""
    with suppress(CommitFailedError, IllegalStateError):
        async with asyncio.timeout(GROUP_SECONDS):
            await consumer.commit({place: records[-1].offset + 1 for place, records in batches.items()})
