"""Runs the base models at intake, on a thread of their own."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor

import msgspec

from liveqe.engine.journal import Arrival
from liveqe.online.example import Scorer

MICRO_BATCH = 32  # events

log = logging.getLogger(__name__)


class BaseScorer:
    def __init__(self, models: Scorer | None, patience: float) -> None:
        """`patience` is how many seconds a batch may wait for its scores."""
        self.models, self._patience, self._thread = models, patience, ThreadPoolExecutor(1)

    async def attach(self, sized: list[tuple[Arrival, int]]) -> None:
        """Gives each arrival its scores, and adds to its size.

        If a model fails or is late, they go on without.
        """
        if self.models is None:
            return
        for start in range(0, len(sized), MICRO_BATCH):
            batch = sized[start : start + MICRO_BATCH]
            try:
                events = [arrival.event for arrival, _ in batch]
                async with asyncio.timeout(self._patience):
                    scores = await asyncio.wrap_future(self._thread.submit(self.models, events))
            except Exception as error:
                log.error("A base model failed on %d events with %s", len(batch), type(error).__name__)
                continue
            for place, ((arrival, size), score) in enumerate(zip(batch, scores, strict=True), start):
                arrival.base = score
                sized[place] = arrival, size + len(msgspec.json.encode(score))
