"""The client for translation platforms."""

import asyncio
import zlib
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import AsyncExitStack
from types import TracebackType
from typing import Self

import msgspec

from liveqe.engine.intake import MAX_EVENT_BYTES, parse
from liveqe.errors import InvalidInput, Unavailable
from liveqe.events import Label, PostEdit, Prediction, Rejected, Segment, key_of
from liveqe_services.kafka import outputs
from liveqe_services.kafka.background import Background
from liveqe_services.kafka.cluster import Cluster
from liveqe_services.kafka.connection import Denied
from liveqe_services.kafka.metadata import Topic
from liveqe_services.kafka.topics import open_topics
from liveqe_services.kafka.writer import Message, Writer, open_writer

LINGER_SECONDS = 0.002
DELIVERY_SECONDS = 120
MAX_UNCONFIRMED_BYTES = 20 * MAX_EVENT_BYTES


class Client:
    """Sends segments and post-edits, and reads what liveqe answers. Leaving a `with` block flushes."""

    def __init__(self, cluster: Cluster | str) -> None:
        self._cluster = Cluster(cluster) if isinstance(cluster, str) else cluster
        self._topics = _describe(self._cluster)
        self._background, self._stack, self._turn = Background(), AsyncExitStack(), asyncio.Lock()
        self._writer: Writer | None = None
        self._queue: deque[tuple[tuple[str, int], Message]] = deque()
        self._write_due = False
        self._failure: Exception | None = None
        self._unconfirmed = 0

    def send(self, event: Segment | PostEdit) -> None:
        """Checks an event and queues it. It is safe only after `flush`."""
        try:
            raw = msgspec.json.encode(event)
        except UnicodeEncodeError:
            raise InvalidInput("a text holds half of a surrogate pair") from None
        parse(raw, type(event))
        name, key = "segments" if isinstance(event, Segment) else "post-edits", key_of(event)
        self._queue.append(((name, zlib.crc32(key) % self._topic(name, "Write").partitions), (key, raw)))
        self._unconfirmed += len(raw)
        if self._unconfirmed > MAX_UNCONFIRMED_BYTES:
            self.flush()
        elif not self._write_due:
            self._write_due = True
            self._background.start(self._write_queued(LINGER_SECONDS))

    def flush(self) -> None:
        """Returns once Kafka has every event, and raises if it refused any."""
        if self._background.running:
            self._background.run(self._write_queued(0))
        failure, self._failure, self._unconfirmed = self._failure, None, 0
        if failure:
            cause = str(failure) or f"Kafka at {self._cluster.hosts} does not answer"
            raise Unavailable(f"an event was not delivered: {cause}") from failure

    def predictions(self, group: str, idle_seconds: float = float("inf")) -> Iterator[Prediction]:
        """Each prediction that the consumer group has not seen, at least once.

        It ends after `idle_seconds` of none.
        """
        return self._read("predictions", Prediction, group, idle_seconds)

    def labels(self, group: str, idle_seconds: float = float("inf")) -> Iterator[Label]:
        return self._read("labels", Label, group, idle_seconds)

    def rejected(self, group: str, idle_seconds: float = float("inf")) -> Iterator[Rejected]:
        return self._read("rejected", Rejected, group, idle_seconds)

    def close(self) -> None:
        try:
            self.flush()
        finally:
            self._background.close(self._stack.aclose())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        self.close()

    def _topic(self, name: str, operation: str) -> Topic:
        if self._topics[name].partitions and operation not in self._topics[name].denied:
            return self._topics[name]
        self._topics = _describe(self._cluster)
        if self._topics[name].denied & {operation, "Describe"}:
            raise Denied(self._cluster, f"{operation} on the topic {self._cluster.topic(name)}")
        if not self._topics[name].partitions:
            raise Unavailable(f"{self._cluster.topic(name)} does not exist; has a worker created it?")
        return self._topics[name]

    def _read[Record](self, name: str, kind: type[Record], group: str, idle: float) -> Iterator[Record]:
        self._topic(name, "Read")
        for raw in outputs.read(self._cluster, name, f"{group}.{name}", idle):
            yield msgspec.json.decode(raw, type=kind)

    async def _write_queued(self, linger: float) -> None:
        async with self._turn:
            await asyncio.sleep(linger)
            self._write_due, batches = False, defaultdict(list)
            for _ in range(len(self._queue)):
                place, message = self._queue.popleft()
                batches[place].append(message)
            if not batches:
                return
            try:
                async with asyncio.timeout(DELIVERY_SECONDS):
                    self._writer = self._writer or await self._stack.enter_async_context(
                        open_writer(self._cluster)
                    )
                    await self._writer.write_all(batches)
            except Exception as error:  # `flush` raises it; a new producer starts its sequence afresh
                self._failure, self._writer = error, None
                await self._stack.aclose()


def _describe(cluster: Cluster) -> dict[str, Topic]:
    async def describe() -> dict[str, Topic]:
        async with open_topics(cluster) as topics:
            return await topics.describe()

    background = Background()
    try:
        return background.run(describe())
    finally:
        background.close(asyncio.sleep(0))
