"""Ends a worker that makes no progress, so that its supervisor restarts it and others take its partitions."""

import asyncio
import faulthandler
import time
from collections.abc import Iterator
from contextlib import contextmanager

from liveqe.errors import LiveqeError


class Stuck(LiveqeError):
    pass


class Watchdog:
    """Unhealthy at half of the limit; it ends the process at the limit."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._running: dict[object, tuple[float, str]] = {}

    @contextmanager
    def watching(self, what: str) -> Iterator[None]:
        self._running[token := object()] = time.monotonic(), what
        try:
            yield
        finally:
            del self._running[token]

    def overdue(self, share: float = 0.5) -> str | None:
        started, what = min(self._running.values(), default=(time.monotonic(), ""))
        return what if time.monotonic() - started > share * self._seconds else None

    async def run(self) -> None:
        try:
            while not (what := self.overdue(1.0)):
                # faulthandler's thread needs no GIL, so it fires even if a compiled kernel hangs.
                faulthandler.dump_traceback_later(self._seconds, exit=True)
                await asyncio.sleep(min(1.0, self._seconds / 10))
            raise Stuck(f"{what} has made no progress for {self._seconds:g} s")
        finally:
            faulthandler.dump_traceback_later(self._seconds, exit=True)  # a shutdown can hang too

    @staticmethod
    def disarm() -> None:
        faulthandler.cancel_dump_traceback_later()
