"""The backend on Kafka."""

import secrets
import zlib
from collections import defaultdict
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager

import msgspec
from aiokafka.errors import OffsetOutOfRangeError

from liveqe.engine.engine import Output
from liveqe.errors import StateError
from liveqe.events import Label, Rejected, key_of
from liveqe_services.kafka.cluster import Cluster
from liveqe_services.kafka.configs import ALL, ENCODERS
from liveqe_services.kafka.connection import reaching
from liveqe_services.kafka.reader import Reader
from liveqe_services.kafka.replies import cut, question, questions
from liveqe_services.kafka.store import HEADS, TopicStore, read_heads
from liveqe_services.kafka.topics import open_topics
from liveqe_services.kafka.writer import Message, Writer, open_writer
from liveqe_services.worker.backend import Entry

# The keys, among the heads, of the partition counts that the state was laid out for.
LAYOUT = {"journal": "partitions", "checkpoints": "partitions of checkpoints"}


class Kafka:
    def __init__(
        self,
        cluster: Cluster,
        counts: dict[str, int],
        writer: Writer,
        bulk: Writer,
        grace: float,
        replication: int | None,
    ) -> None:
        """`bulk` has connections of its own, so that no prediction queues behind a checkpoint."""
        self.cluster, self.partitions, self.grace = cluster, counts["journal"], grace
        self._counts, self._writer, self._bulk = counts, writer, bulk
        self._replication = replication

    def describe(self, partition: int) -> str:
        return f"{self.cluster.topic('journal')}, partition {partition}"

    def store(self, partition: int) -> TopicStore:
        return TopicStore(self.cluster, self._bulk, partition, self.partitions, self._counts["checkpoints"])

    async def snapshots(self, create: bool) -> TopicStore | None:
        """A service that never had the topic may lack the right to ask about it."""
        async with open_topics(self.cluster) as topics:
            if create:
                await topics.create([ENCODERS], None, self._replication)
            room = (await topics.describe([ENCODERS]))[ENCODERS].partitions
        return TopicStore(self.cluster, self._bulk, 0, 1, room, ENCODERS) if room else None

    async def append(self, partition: int, *raw: bytes) -> None:
        await self._writer.write("journal", partition, [(None, record) for record in raw])

    async def bounds(self, partition: int) -> tuple[int, int]:
        async with aclosing(Reader(self.cluster, "journal", partition)) as reader:
            return await reader.bounds()

    async def follow(self, partition: int, offset: int) -> AsyncGenerator[tuple[list[Entry], int]]:
        async with aclosing(Reader(self.cluster, "journal", partition)) as reader:
            while True:
                with reaching(self.cluster):
                    try:
                        records, end = await reader.fetch(offset)
                    except OffsetOutOfRangeError as error:
                        raise StateError(
                            f"{self.describe(partition)} no longer has offset {offset}"
                        ) from error
                if records:
                    offset = records[-1].offset + 1
                    yield (
                        [
                            Entry(record.offset, record.timestamp / 1_000, record.value or b"")
                            for record in records
                        ],
                        end,
                    )

    async def publish(self, outputs: Sequence[Output], replies: Sequence[tuple[str, bytes]]) -> None:
        batches: dict[tuple[str, int], list[Message]] = defaultdict(list)
        for output in outputs:
            if isinstance(output, Rejected):
                name, key = "rejected", secrets.token_hex(8).encode()  # a compacted topic wants one
            else:
                name, key = "labels" if isinstance(output, Label) else "predictions", key_of(output)
            batches[name, zlib.crc32(key or b"") % self._counts[name]].append(
                (key, msgspec.json.encode(output))
            )
        for request, raw in replies:
            batches["replies", 0] += cut(request, raw)
        await self._writer.write_all(batches)

    async def ask(self, partition: int, raw: bytes) -> None:
        await self._writer.write("replies", 0, [question(partition, raw)])

    def questions(self) -> AsyncGenerator[tuple[int, bytes]]:
        return questions(self.cluster)

    def check_layout(self, counts: dict[str, int]) -> None:
        """Shards are placed by the partition count, so another count would cut them off from their state."""
        for name in LAYOUT:
            if counts.get(name, expected := self._counts[name]) != expected:
                raise StateError(
                    f"{self.cluster.topic(name)} has {counts[name]} partitions, but the state was "
                    f"laid out for {expected}. To change the count, export the state and import it under "
                    "a new --topic-prefix"
                )


@asynccontextmanager
async def open_kafka(
    cluster: Cluster,
    create: bool,
    partitions: int | None = None,
    replication: int | None = None,
    grace: float = 0,
    strict: bool = True,
) -> AsyncIterator[Kafka]:
    """Without `strict`, a changed partition count passes, so that the state can still be exported."""
    async with open_topics(cluster) as topics:
        if create:
            await topics.create(ALL, partitions, replication)
            await topics.check_for_worker()
        counts = await topics.partitions(ALL if create else list(LAYOUT))
    if not counts.keys() >= LAYOUT.keys():
        raise StateError(f"Kafka at {cluster.hosts} has no liveqe topics under the prefix {cluster.prefix!r}")
    stored = await _stored_layout(cluster)
    async with open_writer(cluster) as writer, open_writer(cluster) as bulk:
        backend = Kafka(cluster, counts | stored, writer, bulk, grace, replication)
        if strict:
            backend.check_layout(counts)
        if partitions not in (None, backend.partitions):
            raise StateError(
                f"--partitions is {partitions}, but the state was laid out for {backend.partitions}"
            )
        if create and not stored:
            layout = [(key.encode(), b"%d" % counts[name]) for name, key in LAYOUT.items()]
            await writer.write("checkpoints", HEADS, layout)
        yield backend


async def _stored_layout(cluster: Cluster) -> dict[str, int]:
    """Release 0.2.0 stored the journal's count alone, and always had one more for the checkpoints."""
    found = await read_heads(cluster, "partitions")
    if "" not in found:
        return {}
    return {"journal": int(found[""]), "checkpoints": int(found.get(" of checkpoints", int(found[""]) + 1))}
