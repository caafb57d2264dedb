"""Runs tasks in this process or in several, and counts the rows that they have played."""

import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

POLL_SECONDS = 0.25

Advance = Callable[[int], object]
type Task[Result] = Callable[[Advance], Result]

_played: Any = None  # in a worker process, the count that all share


class Started[Result](NamedTuple):
    """A task that is cancelled before a process is free for it never runs."""

    result: Callable[[], Result]
    cancel: Callable[[], object]


@contextmanager
def workers[Result](processes: int, advance: Advance) -> Iterator[Callable[[Task[Result]], Started[Result]]]:
    """Yields what starts a task. With one process, a task runs when its result is asked for."""
    if processes == 1:
        yield lambda task: Started(partial(task, advance), lambda: None)
        return
    context = multiprocessing.get_context("spawn")
    played, shown = context.Value("q", 0), 0
    pool = ProcessPoolExecutor(processes, context, _join, (played,))

    def start(task: Task[Result]) -> Started[Result]:
        future = pool.submit(task, _count)

        def result() -> Result:
            nonlocal shown
            while not wait([future], POLL_SECONDS).done:
                advance(-shown + (shown := played.value))
            return future.result()

        return Started(result, future.cancel)

    try:
        yield start
    finally:
        pool.shutdown(cancel_futures=True)


def _join(played: Any) -> None:
    global _played
    _played = played


def _count(rows: int) -> None:
    with _played.get_lock():
        _played.value += rows
