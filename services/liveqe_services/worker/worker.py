"""Runs an owner for each assigned partition, and decides when they checkpoint."""

import asyncio
import time
from collections.abc import AsyncIterator, Coroutine, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

import msgspec

from liveqe.errors import Unavailable
from liveqe.online.example import Scorer
from liveqe_services.metrics import Metrics
from liveqe_services.worker import questions
from liveqe_services.worker.backend import Backend
from liveqe_services.worker.base import BaseScorer
from liveqe_services.worker.gateway import Gateway
from liveqe_services.worker.owner import Owner
from liveqe_services.worker.watchdog import Watchdog

DRAIN_SECONDS = 20
BYTES_PER_SECOND_WORKED = 15_000_000  # of checkpoints; writing this much takes about a tenth of a second


@dataclass(frozen=True)
class Timing:
    """`checkpoint_events` counts over all of a worker's partitions, which bounds a successor's replay."""

    checkpoint_events: int
    checkpoint_seconds: float
    request_seconds: float
    stuck_seconds: float
    replay_seconds: float = 1.5


class Worker:
    def __init__(self, backend: Backend, timing: Timing, models: Scorer | None = None) -> None:
        self.base = BaseScorer(models, timing.stuck_seconds / 3)
        self.gateway = Gateway(backend, timing.request_seconds)
        self.watchdog = Watchdog(timing.stuck_seconds)
        self.owners: dict[int, Owner] = {}
        self.metrics = Metrics(self.owners)
        self.assigned = self._ready = False
        self._timing = timing
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self._saves: dict[int, asyncio.Task[None]] = {}
        self._group = asyncio.TaskGroup()

    @property
    def ready(self) -> bool:
        """Once it has been, it stays so: a takeover stops the answers of only some partitions."""
        return self._ready or (self.assigned and all(owner.partition for owner in self.owners.values()))

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Its failure ends the worker."""
        return self._group.create_task(work)

    def assign(self, published: Mapping[int, int]) -> None:
        """Serves just these partitions, each with the offset that its outputs have reached."""
        for number in self.owners.keys() - published.keys():
            del self.owners[number], self.gateway.local[number]
            self._tasks.pop(number).cancel()
            if number in self._saves:
                self._saves.pop(number).cancel()
        for number in published.keys() - self.owners.keys():
            owner = Owner(number, published[number], self.gateway, self.metrics, self.watchdog)
            self.owners[number], self._tasks[number] = owner, self.spawn(owner.run())
            self.gateway.local[number] = owner.answer
        self.assigned = True

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            async with self._group:
                chores = [
                    self.spawn(self.watchdog.run()),
                    self.spawn(self._keep_house()),
                    self.spawn(self._hear()),
                ]
                try:
                    yield
                finally:
                    self.assign({})
                    for chore in chores:
                        chore.cancel()
        except ExceptionGroup as group:
            error: BaseException = group
            while isinstance(error, BaseExceptionGroup):
                error = error.exceptions[0]
            raise error from error.__cause__
        finally:
            self.watchdog.disarm()

    async def drain(self) -> None:
        """Applies what the journal holds, for a while, then delivers the outputs and checkpoints."""
        owners = list(self.owners.values())
        with suppress(TimeoutError, Unavailable):
            async with asyncio.timeout(DRAIN_SECONDS):
                for owner in owners:
                    _, end = await self.gateway.backend.bounds(owner.number)
                    while owner.published < end and owner.number in self.owners:
                        await asyncio.sleep(0.02)
        with suppress(TimeoutError, Unavailable):
            async with asyncio.timeout(DRAIN_SECONDS):
                await asyncio.gather(*(owner.save() for owner in self.owners.values()))

    async def _hear(self) -> None:
        """Answers the questions of other processes. Whoever gets no answer asks again."""
        backend = self.gateway.backend
        async with aclosing(backend.questions()) as asked:
            async for number, raw in asked:
                if number in self.owners:
                    with suppress(Unavailable, msgspec.DecodeError):
                        question = questions.decode(raw)
                        reply = question.request or "", await self.owners[number].answer(question)
                        await backend.publish([], [reply])

    async def _keep_house(self) -> None:
        while True:
            await asyncio.sleep(0.2)
            self._ready = self.ready
            self._saves = {number: save for number, save in self._saves.items() if not save.done()}
            idle = [
                o for o in self.owners.values() if o.unsaved and o.partition and o.number not in self._saves
            ]
            if due := self._due(idle):
                owner = max(due, key=lambda owner: owner.unsaved)
                self._saves[owner.number] = self.spawn(owner.save())

    def _due(self, idle: list[Owner]) -> list[Owner]:
        """A successor repeats all since the last checkpoints, so cheap ones are written sooner."""
        if sum(owner.unsaved for owner in idle) >= self._timing.checkpoint_events:
            return idle
        behind = sum(owner.to_repeat for owner in idle) > self._timing.replay_seconds
        return [
            owner
            for owner in idle
            if time.time() - owner.saved_at > self._timing.checkpoint_seconds
            or (behind and owner.saved_bytes < owner.to_repeat * BYTES_PER_SECOND_WORKED)
        ]
