"""Delivers a partition's outputs in order. All that gathers during one delivery goes in the next."""

import asyncio
from collections.abc import Iterable

from liveqe.engine.engine import Output
from liveqe_services.metrics import Metrics
from liveqe_services.worker.backend import Backend
from liveqe_services.worker.watchdog import Watchdog

MAX_WAITING = 200  # outputs and replies; beyond them the engine waits for the broker


class Outbox:
    """The records before `queued` have been handed over, and those before `published` delivered."""

    def __init__(self, published: int, backend: Backend, metrics: Metrics, watchdog: Watchdog) -> None:
        self.published = self.queued = published
        self._backend, self._metrics, self._watchdog = backend, metrics, watchdog
        self._outputs: list[Output] = []
        self._replies: list[tuple[str, bytes]] = []
        self._arrived: list[float] = []
        self._due, self._delivered = asyncio.Event(), asyncio.Event()

    def send(
        self,
        end: int,
        outputs: Iterable[Output],
        replies: Iterable[tuple[str, bytes]],
        arrived: Iterable[float],
    ) -> None:
        """Takes what came of the records up to `end`, with the times at which their segments arrived."""
        self._outputs += outputs
        self._replies += replies
        self._arrived += arrived
        self.queued = end
        self._due.set()

    async def room(self) -> None:
        while len(self._outputs) + len(self._replies) > MAX_WAITING:
            await self._delivered.wait()

    async def flush(self) -> None:
        """Returns once all that has been handed over by now is delivered."""
        end = self.queued
        while self.published < end:
            await self._delivered.wait()

    async def run(self) -> None:
        while await self._due.wait():
            self._due.clear()
            end, outputs, replies, arrived = self.queued, self._outputs, self._replies, self._arrived
            self._outputs, self._replies, self._arrived = [], [], []
            with self._watchdog.watching("publishing"):
                await self._backend.publish(outputs, replies)
            self.published = end
            self._metrics.published(outputs, arrived)
            self._delivered.set()
            self._delivered.clear()
