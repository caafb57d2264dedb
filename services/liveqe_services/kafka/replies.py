"""The `replies` topic, which every worker reads: questions to a partition's owner, and owners' answers."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager

from liveqe_services.kafka.cluster import Cluster
from liveqe_services.kafka.reader import Reader
from liveqe_services.kafka.writer import Message
from liveqe_services.worker.gateway import Gateway

PIECE_BYTES = 800_000


def question(partition: int, raw: bytes) -> Message:
    return b"?%d" % partition, raw


async def questions(cluster: Cluster) -> AsyncGenerator[tuple[int, bytes]]:
    async with aclosing(Reader(cluster, "replies", 0)) as reader:
        async for records in reader.tail((await reader.bounds())[1]):
            for record in records:
                if (key := record.key or b"").startswith(b"?"):
                    yield int(key[1:]), record.value


def cut(request: str, raw: bytes) -> list[Message]:
    """An answer, in pieces that Kafka admits."""
    starts = range(0, len(raw), PIECE_BYTES)
    return [
        (f"{request}/{n}/{len(starts)}".encode(), raw[start : start + PIECE_BYTES])
        for n, start in enumerate(starts)
    ]


async def _listen(reader: Reader, offset: int, gateway: Gateway) -> None:
    pieces: dict[str, dict[int, bytes]] = {}
    async for records in reader.tail(offset):
        pieces = {request: found for request, found in pieces.items() if gateway.expects(request)}
        for record in records:
            request, *numbers = (record.key or b"").decode(errors="replace").split("/")
            if gateway.expects(request):
                found = pieces.setdefault(request, {})
                found[int(numbers[0])] = record.value
                if len(found) == int(numbers[1]):
                    gateway.answer(request, b"".join(found[n] for n in sorted(found)))


@asynccontextmanager
async def listening(cluster: Cluster, gateway: Gateway) -> AsyncIterator[None]:
    async with aclosing(Reader(cluster, "replies", 0)) as reader, asyncio.TaskGroup() as group:
        task = group.create_task(_listen(reader, (await reader.bounds())[1], gateway))
        yield
        task.cancel()
