"""Replays a scheduled log shard by shard, in parallel processes if that pays.

Their number changes no result.
"""

import multiprocessing
import os
from array import array
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, NamedTuple

import msgspec
import numpy as np

from liveqe.compiled import Array
from liveqe.engine import archive
from liveqe.engine.engine import Engine
from liveqe.engine.scores import Stream, since
from liveqe.engine.transfer import units_of
from liveqe.settings import ModelName, Settings
from liveqe.simulation.replay import BATCH, Played, play
from liveqe.simulation.report.findings import RISKS, Findings, Scope
from liveqe.simulation.schedule import Schedule, Share

PARALLEL_FROM = 8_000  # rows outside the largest shard; fewer do not repay a process's start

Advance = Callable[[int], object]
_encode = msgspec.json.Encoder().encode
_done: Any = None  # in a worker process, the count of rows that all have played


class Plan(NamedTuple):
    """What to run, and what to keep of it in `folder`."""

    folder: Path
    settings: Settings
    model: ModelName = "adaptive"
    blind: bool = False
    scope: Scope | None = None  # of a report
    lines: bool = False
    state: bool = False


class Outcome(NamedTuple):
    """`spans` has each line's rank, its place in the file `lines`, and its size."""

    streams: list[Stream]
    findings: Findings | None
    lines: Path
    spans: Array
    state: Path


def run(
    plan: Plan, warm_up: Schedule, main: Schedule, lines: IO[bytes] | None, state: IO[bytes] | None,
    processes: int, advance: Advance,
) -> tuple[list[Stream], Findings | None]:  # fmt: skip
    """Writes a line for each row and an archive of what was learned, if they have files."""
    streams, indexes = [], []
    findings, writer = Findings(plan.scope) if plan.scope else None, archive.Writer(state) if state else None
    for outcome in _outcomes(
        plan._replace(lines=bool(lines), state=bool(state)), warm_up, main, processes, advance
    ):
        streams += outcome.streams
        indexes.append((outcome.lines, outcome.spans))
        if findings and outcome.findings:
            findings.merge(outcome.findings)
        if writer:
            with outcome.state.open("rb") as file:
                writer.write(archive.read(file))
    if writer:
        writer.close()
    if lines:
        _write_lines(indexes, main, lines)
    return streams, findings


def _outcomes(
    plan: Plan, warm_up: Schedule, main: Schedule, processes: int, advance: Advance
) -> Iterator[Outcome]:
    """An outcome for each shard, the largest first."""
    names = dict.fromkeys([*main.shares, *(warm_up.shares if plan.state else ())])
    sizes = {
        name: sum(len(each.shares[name].table) for each in (warm_up, main) if name in each.shares)
        for name in names
    }
    tasks = [
        (plan, name, warm_up.shares.get(name), main.shares.get(name))
        for name in sorted(names, key=sizes.__getitem__, reverse=True)
    ]
    if processes == 1 or sum(sizes.values()) - max(sizes.values()) < PARALLEL_FROM:
        yield from (_play_shard(*task, advance) for task in tasks)
        return
    context = multiprocessing.get_context("spawn")
    done, shown = context.Value("q", 0), 0
    with ProcessPoolExecutor(min(processes, len(tasks)), context, _start_worker, (done,)) as pool:
        futures = deque(pool.submit(_play_shard, *task, _count) for task in tasks)
        try:
            while futures:
                if wait([futures[0]], timeout=0.25).done:
                    yield futures.popleft().result()
                advance(-shown + (shown := done.value))
        finally:
            pool.shutdown(cancel_futures=True)


def _write_lines(indexes: list[tuple[Path, Array]], main: Schedule, out: IO[bytes]) -> None:
    """In the log's order."""
    with ExitStack() as stack:
        files = {path: stack.enter_context(path.open("rb")).fileno() for path in dict(indexes)}
        table = np.zeros((len(main.ranks), 3), np.int64)
        for path, index in indexes:
            table[index[:, 0], 0], table[index[:, 0], 1:] = files[path], index[:, 1:]
        for start in range(0, len(table), BATCH):
            rows = table[main.ranks[start : start + BATCH]].tolist()
            out.write(b"".join([os.pread(file, size, place) for file, place, size in rows]))


def _start_worker(done: Any) -> None:
    global _done
    _done = done


def _count(rows: int) -> None:
    with _done.get_lock():
        _done.value += rows


def _play_shard(
    plan: Plan, name: bytes, warm_up: Share | None, main: Share | None, advance: Advance
) -> Outcome:
    engine, findings = Engine(plan.settings, plan.model), Findings(plan.scope) if plan.scope else None
    for _ in _counted(play(engine, warm_up.turns() if warm_up else ()), advance):
        pass
    before, index = list(engine.streams()), array("q")
    lines, state = plan.folder / f"lines-{os.getpid()}", plan.folder / name.hex()
    with lines.open("ab", buffering=2**18) as file:
        place = file.tell()
        for played in _counted(
            play(engine, main.turns() if main else (), plan.blind, RISKS if findings else ()), advance
        ):
            if plan.lines:
                index.extend((played.turn.rank, place, size := file.write(_line(played))))
                place += size
            if findings:
                findings.add(played, engine)
    if plan.state:
        with state.open("wb") as file:
            writer = archive.Writer(file)
            writer.write(units_of(engine))
            writer.close()
    return Outcome(
        list(since(before, engine.streams())), findings, lines, np.array(index, int).reshape(-1, 3), state
    )


def _counted(rows: Iterator[Played], advance: Advance) -> Iterator[Played]:
    count = 0
    for count, row in enumerate(rows, 1):
        yield row
        if count % BATCH == 0:
            advance(BATCH)
    advance(count % BATCH)


def _line(played: Played) -> bytes:
    """The label's fields, and `prediction`."""
    prediction = played.prediction
    fields = played.label or {
        "segment_id": prediction.segment_id,
        "hter": None,
        "predicted_hter": prediction.hter,
    }
    return b'%b,"prediction":%b}\n' % (_encode(fields)[:-1], _encode(prediction))
