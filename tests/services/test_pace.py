"""What keeps predictions quick, without a clock: the order in which things are written and delivered."""

import asyncio
from types import SimpleNamespace

import msgspec

from liveqe.engine import journal
from liveqe.events import Position
from liveqe_services.kafka import gathering
from liveqe_services.kafka.cluster import Cluster
from liveqe_services.kafka.intake import take_in
from liveqe_services.metrics import Metrics
from liveqe_services.worker.base import BaseScorer
from liveqe_services.worker.outbox import MAX_WAITING, Outbox
from liveqe_services.worker.watchdog import Watchdog
from tests.support.events import post_edit, segment


class Backend:
    """Each delivery of outputs takes until the test acknowledges it."""

    cluster, partitions = Cluster("unused"), 1

    def __init__(self):
        self.deliveries, self.records, self.acknowledged = [], [], asyncio.Semaphore(0)

    async def append(self, partition, *raw):
        self.records += map(journal.decode, raw)

    async def publish(self, outputs, replies):
        if outputs:
            self.deliveries.append(outputs)
            await self.acknowledged.acquire()


def test_outputs_gather_behind_a_slow_delivery_and_count_only_once_delivered():
    async def run():
        backend, many = Backend(), list(range(MAX_WAITING))
        outbox = Outbox(0, backend, Metrics({}), Watchdog(60))

        async def state():
            await asyncio.sleep(0.01)
            return outbox.published, room.done(), flush.done()

        running = asyncio.create_task(outbox.run())
        outbox.send(1, ["first"], [], [])
        await asyncio.sleep(0)
        outbox.send(2, many, [], [])
        await outbox.room()
        outbox.send(3, ["last"], [], [])
        room, flush = asyncio.create_task(outbox.room()), asyncio.create_task(outbox.flush())
        assert await state() == (0, False, False)
        backend.acknowledged.release()
        assert await state() == (1, True, False)
        outbox.send(4, ["later"], [], [])
        backend.acknowledged.release()
        assert await state() == (3, True, True)
        assert backend.deliveries == [["first"], [*many, "last"], ["later"]]
        running.cancel()

    asyncio.run(run())


def test_segments_are_journalled_before_the_post_edits_that_came_with_them():
    backend, fetched = Backend(), []
    for n in range(2):
        for name, make in (("post-edits", post_edit), ("segments", segment)):
            origin = Position(backend.cluster.topic(name), 0, n, 1.0, "log", 0)
            fetched.append((origin, msgspec.json.encode(make(segment_id=str(n)))))
    asyncio.run(take_in(backend, fetched, BaseScorer(None, 1)))
    assert [[arrival.event for arrival in record.arrivals] for record in backend.records] == [
        [make(segment_id="0"), make(segment_id="1")] for make in (segment, post_edit)
    ]


def test_the_broker_gathers_only_while_events_come_fast(monkeypatch):
    now, fetcher = 0.0, SimpleNamespace()
    monkeypatch.setattr(gathering, "time", SimpleNamespace(monotonic=lambda: now))
    inputs = gathering.Gathering(SimpleNamespace(_fetcher=fetcher))
    for events, expected in ((2, gathering.AT_ONCE), (8, gathering.GATHER), (0, gathering.AT_ONCE)):
        for _ in range(30):
            now += 0.01
            inputs.fetched(events)
        assert (fetcher._fetch_min_bytes, fetcher._fetch_max_wait_ms) == expected
