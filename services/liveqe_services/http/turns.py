"""Feeds each tenant's events to the engine a little at a time, so that no tenant waits behind a burst."""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from weakref import WeakValueDictionary

from liveqe.engine.journal import Arrival, effort
from liveqe.errors import Unavailable

SLICE_MILLISECONDS = 64  # of the engine's work; a tenant has at most two slices' worth under way
SEAT_MILLISECONDS = 2
SEATS = 2 * SLICE_MILLISECONDS // SEAT_MILLISECONDS
BREATH_SECONDS = 0.02  # for the requests that came meanwhile to reach the engine
WAIT_SECONDS = 30

Sized = list[tuple[Arrival, int]]


class _Lane:
    """One tenant's slices, first come, first served. A slice takes seats by its work."""

    def __init__(self) -> None:
        self._door, self._seats = asyncio.Lock(), asyncio.Semaphore(SEATS)

    @asynccontextmanager
    async def turn(self, milliseconds: float) -> AsyncIterator[None]:
        async with AsyncExitStack() as taken:
            try:
                async with asyncio.timeout(WAIT_SECONDS), self._door:
                    for _ in range(min(SEATS, math.ceil(milliseconds / SEAT_MILLISECONDS))):
                        await taken.enter_async_context(self._seats)
            except TimeoutError:
                raise Unavailable("earlier requests are still waiting; it is safe to send again") from None
            yield
            if milliseconds > SLICE_MILLISECONDS:  # one long event, which has held up the event loop
                await asyncio.sleep(BREATH_SECONDS)


class Turns:
    def __init__(self) -> None:
        self._lanes: WeakValueDictionary[str | None, _Lane] = WeakValueDictionary()

    async def take[Answer](
        self, sized: Sized, work: Callable[[Sized], Awaitable[Sequence[Answer]]]
    ) -> list[Answer]:
        """The answers of `work` on one slice after another, in the lane of the first event's tenant."""
        answers: list[Answer] = []
        if sized:
            lane = self._lanes.setdefault(sized[0][0].event.tenant or None, _Lane())
            for part, milliseconds in _slices(sized):
                async with lane.turn(milliseconds):
                    answers += await work(part)
        return answers


def _slices(sized: Sized) -> Iterator[tuple[Sized, float]]:
    start, total = 0, 0.0
    for place, (arrival, _) in enumerate(sized):
        milliseconds = effort(arrival.event)
        if place > start and total + milliseconds > SLICE_MILLISECONDS:
            yield sized[start:place], total
            start, total = place, 0.0
        total += milliseconds
    yield sized[start:], total
