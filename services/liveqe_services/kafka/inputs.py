"""Reads a worker's share of the input topics, and notices when one has been made anew.

Offsets alone cannot tell a new event from a redelivery, and a producer's timestamps may be anything. So each
position names its log, by the topic's id, and the offset since which this worker has read it without a gap.
The group's committed offsets name their log too.
"""

import asyncio
import logging
import secrets
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import OffsetOutOfRangeError
from aiokafka.structs import OffsetAndMetadata

from liveqe.errors import Unavailable
from liveqe.events import Position
from liveqe_services.kafka.batches import Undecodable, tolerant
from liveqe_services.kafka.cluster import Cluster
from liveqe_services.kafka.configs import INPUTS
from liveqe_services.kafka.connection import RETRY_SECONDS, calm, close, reaching
from liveqe_services.kafka.gathering import Gathering
from liveqe_services.kafka.topics import Topics

METADATA_SECONDS = 5  # how soon a new partition or topic is noticed
LOG_APPEND_TIME = 1

Fetched = list[tuple[Position, bytes | Undecodable | None]]
Offsets = Mapping[TopicPartition, OffsetAndMetadata]

log = logging.getLogger(__name__)


@dataclass
class _Run:
    log: str
    since: int
    journalled: int  # the offset after the last event that is in the journal


class Inputs:
    def __init__(self, cluster: Cluster, topics: Topics, consumer: AIOKafkaConsumer) -> None:
        self._cluster, self._topics, self._consumer = cluster, topics, consumer
        self._gathering = Gathering(consumer)
        self._runs: dict[TopicPartition, _Run] = {}
        # It starts empty, not None: aiokafka would wait for ever in a fetch before any assignment.
        self._assigned: Mapping[TopicPartition, OffsetAndMetadata | None] | None = {}
        self._fetched: dict[TopicPartition, list[Any]] = {}
        self._in_doubt = False  # aiokafka renews its metadata at times, and when a fetch misses its topic
        consumer._client.cluster.add_listener(lambda _: setattr(self, "_in_doubt", True))

    def assign(self, committed: Mapping[TopicPartition, OffsetAndMetadata | None]) -> None:
        """It holds from the next fetch on."""
        self._assigned = committed

    def offsets(self) -> Offsets:
        return {place: OffsetAndMetadata(run.journalled, run.log) for place, run in self._runs.items()}

    def lags(self) -> dict[tuple[str, int], int]:
        ends = {place: self._consumer.highwater(place) or 0 for place in self._fetched}
        return {place: max(0, ends.get(place, 0) - run.journalled) for place, run in self._runs.items()}

    def confirm(self) -> None:
        """All that has been fetched is now in the journal."""
        for place, records in self._fetched.items():
            self._runs[place].journalled = records[-1].offset + 1

    async def fetch(self, most: int) -> Fetched:
        self._fetched = {}
        with reaching(self._cluster):
            if self._assigned is not None:
                await self._take_over()
            try:
                self._fetched = await self._consumer.getmany(timeout_ms=250, max_records=most)
            except OffsetOutOfRangeError as error:
                await self._check_logs()
                for place, offset in error.args[0].items():
                    await self._find_again(place, offset)
            if self._in_doubt:
                await self._check_logs()
        fetched, now = [], time.time()
        for place, records in self._fetched.items():
            run = self._runs[place]
            for record in records:
                taken = record.timestamp / 1_000 if record.timestamp_type == LOG_APPEND_TIME else now
                origin = Position(place.topic, place.partition, record.offset, taken, run.log, run.since)
                fetched.append((origin, record.value))
        self._gathering.fetched(len(fetched))
        return fetched

    async def _take_over(self) -> None:
        assigned, self._assigned, before = self._assigned or {}, None, self._runs
        ids = await self._ids()
        self._consumer.assign(list(assigned))
        self._runs = {}
        for place, committed in assigned.items():
            offset, name = committed or (0, "")
            name = name or ids.get(place.topic) or secrets.token_hex(8)
            self._start(place, before.get(place) or _Run(name, offset, offset))
        await self._check_logs(ids)

    async def _check_logs(self, ids: Mapping[str, str] | None = None) -> None:
        self._in_doubt = False
        ids = ids or await self._ids()
        for place, run in self._runs.items():
            if not run.log.startswith(name := ids.get(place.topic, "")):
                log.info("%s was made anew: reading partition %d from its start", *place)
                self._start(place, _Run(name, 0, 0))

    async def _find_again(self, place: TopicPartition, offset: int) -> None:
        """The broker lacks the offset: retention has passed it, or the log has been cut short."""
        run = self._runs[place]
        if await self._consumer.position(place) != offset:
            return
        first = (await self._consumer.beginning_offsets([place]))[place]
        if 0 < offset < first:
            log.error("%s, partition %d: Kafka deleted offsets %d to %d unread", *place, offset, first - 1)
        reused = f"+{secrets.token_hex(4)}" if offset > first else ""  # offsets will mean other events
        self._start(place, _Run(run.log.partition("+")[0] + reused if reused else run.log, first, first))

    def _start(self, place: TopicPartition, run: _Run) -> None:
        self._runs[place] = run
        self._fetched.pop(place, None)
        self._consumer.seek(place, run.journalled)

    async def _ids(self) -> dict[str, str]:
        while True:
            try:
                found = await self._topics.describe(INPUTS)
                return {self._cluster.topic(name): topic.id for name, topic in found.items()}
            except Unavailable:
                await asyncio.sleep(RETRY_SECONDS)


@asynccontextmanager
async def open_inputs(cluster: Cluster, topics: Topics) -> AsyncIterator[Inputs]:
    consumer = AIOKafkaConsumer(
        **cluster.client_options(),
        isolation_level="read_committed",
        auto_offset_reset="none",
        enable_auto_commit=False,
        metadata_max_age_ms=METADATA_SECONDS * 1_000,
        value_deserializer=tolerant,
    )
    calm(consumer._client)
    try:
        with reaching(cluster):
            await consumer.start()
        yield Inputs(cluster, topics, consumer)
    finally:
        await close(consumer.stop())
