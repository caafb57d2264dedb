"""A partition to its stored form, and back."""

from collections.abc import Iterator, Sequence
from itertools import batched
from typing import NamedTuple

import msgspec

from liveqe.codec import Part, Room
from liveqe.engine.engine import Engine
from liveqe.engine.join import Join
from liveqe.engine.join.ledger import Ledger
from liveqe.engine.join.marks import Marks
from liveqe.engine.join.pages import Page
from liveqe.engine.join.seen import Seen
from liveqe.engine.join.segments import Voids
from liveqe.engine.join.waiting import Queue
from liveqe.engine.partition import Partition
from liveqe.engine.stored import format_1
from liveqe.engine.stored import settings as stored
from liveqe.engine.stored.progress import Progress, Runs
from liveqe.engine.stored.reading import read
from liveqe.engine.stored.settings import converted
from liveqe.engine.stored.shard import dump_shard
from liveqe.engine.stored.strict import VERSION
from liveqe.engine.stored.units import Hashes, Rows
from liveqe.engine.tenants import Held
from liveqe.settings import OwnPolicy, Settings


class Snapshot(NamedTuple):
    """The state at `offset`. A shard that has not changed since the snapshot before has None for its parts.

    Of `progress`, a part that has not changed is the very same object as before.
    """

    offset: int
    progress: list[bytes]
    shards: dict[bytes, list[Part] | None]
    pages: list[Page]


def snapshot(partition: Partition, room: Room | None = None) -> Snapshot:
    assert partition.turn is None
    engine, join, ledger = partition.engine, partition.engine.join, partition.engine.join.ledger
    parts = [b""]

    def part(data: bytes) -> int:
        parts.append(data)
        return len(parts) - 1

    def runs(marks: Marks) -> Runs:
        return Runs(list(map(part, marks.runs)), sorted(marks.recent))

    ledger.seal()
    ledger.touched.clear()
    progress = Progress(
        offset=partition.offset,
        inputs=partition.inputs,
        staged=partition.staged,
        settings=converted(engine.settings, stored.Settings),
        clock=engine.clock,
        horizon=engine.horizon,
        erased=engine.erased,
        policies=[(name, converted(own, stored.OwnPolicy)) for name, own in engine.tenants.policies.items()],
        glossaries=[(*place, part(held.data)) for place, held in engine.tenants.glossaries.items()],
        pages=[(page.first, page.end, page.time) for page in ledger.pages],
        index=runs(ledger.index),
        rows=ledger.sealed,
        voids=dict(join.voids),
        waiters=list(join.queue.waiters.values()),
        due=[key for keys in join.queue.due.values() for key in keys],
        seen={name: (runs(s.sent), runs(s.learned), runs(s.barred)) for name, s in join.seen.items()},
    )
    parts[0] = msgspec.msgpack.encode(progress)
    changed, engine.shards.changed = engine.shards.changed, set()
    shards = {
        name: dump_shard(shard, room) if name in changed else None for name, shard in engine.shards.items()
    }
    return Snapshot(partition.offset, parts, shards, ledger.pages[:])


def restore(parts: Sequence[bytes], version: int = VERSION) -> Partition:
    """A partition that has no shards yet, and whose ledger's pages are absent."""

    def marks(stored: Runs) -> Marks:
        return Marks((parts[number] for number in stored.runs), stored.recent)

    progress: Progress = read("progress", parts[0], version)
    engine = Engine(converted(progress.settings, Settings))
    engine.clock, engine.horizon, engine.erased = progress.clock, progress.horizon, progress.erased
    engine.tenants.policies = {name: converted(own, OwnPolicy) for name, own in progress.policies}
    engine.tenants.glossaries = {(name, domain): Held(parts[n]) for name, domain, n in progress.glossaries}
    ledger = Ledger((Page(*page) for page in progress.pages), marks(progress.index), progress.rows)
    ledger.horizon = progress.horizon
    engine.join = Join(ledger, Queue(progress.waiters, progress.due), Voids(progress.voids))
    engine.join.seen.update((name, Seen(*map(marks, runs))) for name, runs in progress.seen.items())
    partition = Partition(engine)
    partition.offset, partition.inputs, partition.staged = progress.offset, progress.inputs, progress.staged
    return partition


class Changes:
    """Format 1 kept every change to the ledger. This repeats them, and fills a join with what is left."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._ledger = engine, Ledger()
        self._ledger.horizon = engine.horizon

    def repeat(self, raw: bytes) -> None:
        for row in read("changes", raw, 1):
            self._ledger.write(row)

    def finish(self) -> None:
        join = self._engine.join
        for unit in self._units():
            if isinstance(unit, Hashes):
                join.seen[unit.name].merge(unit)
            elif isinstance(unit, Rows):
                for row in unit.rows:
                    join.put(row)

    def _units(self) -> Iterator[object]:
        for page in batched((row for _, row in self._ledger.rows()), 1_000, strict=False):
            yield from format_1.units_of(page, self._engine.settings.tokenized)
