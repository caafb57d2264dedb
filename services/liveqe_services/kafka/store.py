"""Checkpoints in the compacted topic. Partition 0 holds every head, and partition p + 1 the chunks of p.

The heads are few and small, and a chunk's hint is its offset, so a restore never reads what is out of date.
In a topic that an operator made with fewer partitions, chunks share one, and their keys start with p.
"""

from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing
from typing import Any

from liveqe_services.kafka.cluster import Cluster
from liveqe_services.kafka.reader import Reader
from liveqe_services.kafka.writer import Writer

HEADS = 0


async def read_heads(cluster: Cluster, prefix: str, topic: str = "checkpoints") -> dict[str, bytes]:
    async with aclosing(Reader(cluster, topic, HEADS, wait_ms=10)) as reader:
        latest = {name: record.value async for name, record in _named(reader, prefix)}
    return {name: value for name, value in latest.items() if value}


async def _named(reader: Reader, prefix: str) -> AsyncIterator[tuple[str, Any]]:
    async for record in reader.scan():
        if (key := (record.key or b"").decode(errors="replace")).startswith(prefix):
            yield key.removeprefix(prefix), record


class TopicStore:
    def __init__(
        self,
        cluster: Cluster,
        writer: Writer,
        partition: int,
        journals: int,
        room: int,
        topic: str = "checkpoints",
    ) -> None:
        """`journals` and `room` are the partition counts of the journal and of this topic."""
        self._cluster, self._topic = cluster, topic
        self._writer = writer
        self._chunks = 1 + partition % (room - 1) if room > 1 else HEADS
        self._chunk_prefix = "" if room > journals else f"chunk/{partition}/"
        self._prefix = f"head/{partition}/"
        self._reader = Reader(cluster, topic, self._chunks, wait_ms=10)
        self._fetched: dict[int, Any] = {}

    async def put(self, name: str, data: bytes) -> int:
        return await self._writer.write(self._topic, self._chunks, [(self._key(name), data)])

    async def get(self, name: str, hint: int) -> bytes | None:
        """The hint is the chunk's offset, which compaction keeps."""
        if hint not in self._fetched:
            self._fetched = {record.offset: record for record in await self._reader.at(hint)}
        record = self._fetched.get(hint)
        return record.value if record and record.key == self._key(name) else None

    async def chunks(self) -> dict[str, float]:
        latest = {
            name: record.value and record.timestamp / 1_000
            async for name, record in _named(self._reader, self._chunk_prefix)
        }
        return {name: written for name, written in latest.items() if written}

    async def put_head(self, name: str, data: bytes) -> None:
        await self._writer.write(self._topic, HEADS, [((self._prefix + name).encode(), data)])

    async def heads(self) -> dict[str, bytes]:
        return await read_heads(self._cluster, self._prefix, self._topic)

    async def delete(self, heads: Sequence[str], chunks: Sequence[str], needed_from: int) -> None:
        """The journal is left to its retention."""
        await self._writer.write(
            self._topic, HEADS, [((self._prefix + name).encode(), None) for name in heads]
        )
        await self._writer.write(self._topic, self._chunks, [(self._key(name), None) for name in chunks])
        await self._reader.aclose()

    async def aclose(self) -> None:
        await self._reader.aclose()

    def _key(self, name: str) -> bytes:
        return (self._chunk_prefix + name).encode()
