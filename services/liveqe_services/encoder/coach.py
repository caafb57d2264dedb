"""Gives the trainer the post-edits of the shards that this worker owns, and shelves what wins its trial."""

import asyncio
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from liveqe.engine.engine import Engine
from liveqe.engine.material import Standing, learned_by, post_edits_after, standing_of
from liveqe.engine.names import ShardName, partition_of, shard_called, shard_named
from liveqe.engine.shard import Shard
from liveqe.trained.live.buffer import HELD_OUT
from liveqe_services.encoder.loader import Loader
from liveqe_services.encoder.trainer import Progress, Trainer
from liveqe_services.worker.shelf import Card, Versions
from liveqe_services.worker.worker import Worker

KEPT = 5  # snapshots of each shard
SETTLE_SECONDS = 1  # in which an owner should reach what was the journal's end


@dataclass
class Course:
    """What the trainer has of a shard: its post-edits up to `standing`, and the snapshot to beat."""

    serving: str | None
    standing: Standing
    progress: Progress = field(default_factory=lambda: Progress(busy=True))


class Coach:
    def __init__(self, worker: Worker, loader: Loader, trainer: Trainer) -> None:
        self._worker, self._loader, self._shelf, self._trainer = worker, loader, loader.shelf, trainer
        self.courses: dict[ShardName, Course] = {}

    def owned(self) -> Iterator[Shard]:
        for owner in self._worker.owners.values():
            yield from owner.partition.engine.shards.values() if owner.partition else ()

    async def round(self) -> bool:
        """Gives each shard that has work one sitting. Returns whether work is left."""
        contents = await self._shelf.contents()
        names = {shard_named(shard) for shard in self.owned() if learned_by(shard) > HELD_OUT}
        for name in names | self.courses.keys() | contents.keys():
            versions = contents[name]
            card, course = versions.serving(self._loader.encoder), self.courses.get(name)
            changed = course and (
                course.serving != (card and card.name) or not self._holds(name, course.standing)
            )
            if course and (changed or versions.holds):
                del self.courses[name]
                await self._trainer.dismiss(name)
            if self._outdated(name, versions):
                await self._withdraw(name, versions)
            elif name in names and not versions.holds:
                if name not in self.courses:
                    await self._enrol(name, card)
                await self._sit(name)
        return any(course.progress.busy for course in self.courses.values())

    def restart(self) -> None:
        self._trainer.stop()
        self.courses.clear()

    async def _enrol(self, name: ShardName, card: Card | None) -> None:
        snapshot = await self._loader.fetch(card) if card else None
        engine, shard = self._find(name)
        if engine and shard and bool(card) == bool(snapshot):
            standing = standing_of(engine, shard)
            new = standing.learned - (card.standing.learned - card.behind if card else 0)
            await self._trainer.enrol(name, snapshot, post_edits_after(shard, 0), new)
            self.courses[name] = Course(card.name if card else None, standing)

    async def _sit(self, name: ShardName) -> None:
        course, (engine, shard) = self.courses.get(name), self._find(name)
        if not (course and engine and shard and self._holds(name, course.standing)):
            return
        if (texts := post_edits_after(shard, course.standing.learned)) or course.progress.busy:
            course.standing = standing_of(engine, shard)
            course.progress = await self._trainer.sit(name, texts)
            await self._publish(name, course)

    async def _publish(self, name: ShardName, course: Course) -> None:
        """A rollback or an erasure may have come during the sitting. The next round then starts anew."""
        winner, course.progress = course.progress.winner, course.progress._replace(winner=None)
        if winner is None:
            return
        snapshot, encoder = winner.snapshot, self._loader.encoder
        former, course.serving = course.serving, snapshot.name
        versions = (await self._shelf.contents())[name]
        card = versions.serving(encoder)
        if not versions.holds and former == (card and card.name) and self._holds(name, course.standing):
            about = (
                encoder,
                course.standing,
                course.progress.behind,
                winner.loss,
                winner.former_loss,
                time.time(),
            )
            await self._shelf.put(Card(name, snapshot.number, snapshot.name, *about), snapshot.data)
            by_age = sorted(versions.cards, key=lambda card: card.time)
            await self._shelf.remove(by_age[: 1 - KEPT])

    def _outdated(self, name: ShardName, versions: Versions) -> list[Card]:
        """The snapshots that have learned what the shard no longer has, if this worker owns it."""
        owned = self._find(name)[0] is not None
        return [card for card in versions.cards if owned and not self._holds(name, card.standing)]

    async def _withdraw(self, name: ShardName, versions: Versions) -> None:
        """An owner that is still catching up would take a good snapshot for an outdated one."""
        number = partition_of(shard_called(name), self._worker.gateway.backend.partitions)
        _, end = await self._worker.gateway.backend.bounds(number)
        await asyncio.sleep(SETTLE_SECONDS)
        if (owner := self._worker.owners.get(number)) and owner.partition and owner.partition.offset >= end:
            await self._shelf.remove(self._outdated(name, versions))

    def _holds(self, name: ShardName, earlier: Standing) -> bool:
        engine, shard = self._find(name)
        return bool(engine and shard and standing_of(engine, shard).follows(earlier))

    def _find(self, name: ShardName) -> tuple[Engine | None, Shard | None]:
        """The engine, if this worker owns the shard's partition, and the shard, if it exists."""
        key = shard_called(name)
        owner = self._worker.owners.get(partition_of(key, self._worker.gateway.backend.partitions))
        engine = owner.partition.engine if owner and owner.partition else None
        return engine, engine.shards.get(key) if engine else None
