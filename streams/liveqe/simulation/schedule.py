"""Puts a log's rows on disk, and works out when each is predicted and when it is learned."""

import os
from array import array
from collections.abc import Iterable, Iterator
from itertools import islice
from math import nan
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from liveqe.compiled import Array
from liveqe.engine.names import shard_of
from liveqe.errors import InvalidInput
from liveqe.events import PostEdit
from liveqe.logs.reading import Place, Row
from liveqe.logs.times import seconds_of
from liveqe.online.example import BaseScores, Scorer
from liveqe.simulation.replay import Turn

BATCH = 500
MAX_HELD = 50_000  # rows for which a timestamp can hold a post-edit back; their predictions wait in memory

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(tuple[PostEdit, BaseScores | None]).decode


class Timing(NamedTuple):
    """`delay` is in rows. With `file_order`, timestamps are not read."""

    delay: int = 0
    file_order: bool = False
    time_format: str | None = None


class Share(NamedTuple):
    """One shard's rows: for each, in the order of play, its rank, when it is due, its place and its size."""

    path: Path
    table: Array

    def turns(self) -> Iterator[Turn]:
        with self.path.open("rb") as file:
            for start in range(0, len(self.table), BATCH):
                for rank, due, place, size in self.table[start : start + BATCH].tolist():
                    yield Turn(rank, due, *_decode(os.pread(file.fileno(), size, place)))


class Schedule(NamedTuple):
    """`ranks` has each row's place in the order of play."""

    shares: dict[bytes, Share]
    ranks: Array
    timed: bool
    tenants: list[str | None]


def schedule(
    rows: Iterable[tuple[Place, Row]], path: Path, timing: Timing, base: Scorer | None = None
) -> Schedule:
    numbers: dict[bytes, int] = {}
    tenants: dict[str | None, None] = {}
    shards, sizes, times, remaining = array("q"), array("q"), array("d"), iter(rows)
    with path.open("wb") as file:
        while batch := list(islice(remaining, BATCH)):
            tenants |= {row.tenant or None: None for _, row in batch}
            scores = base([row for _, row in batch]) if base else [None] * len(batch)
            for (place, row), score in zip(batch, scores, strict=True):
                shards.append(numbers.setdefault(shard_of(row), len(numbers)))
                sizes.append(file.write(_encode((row, score))))
                times.extend(
                    (nan, nan) if timing.file_order or row.timestamp is None else _span(place, row, timing)
                )
    opened, delivered = np.array(times).reshape(-1, 2).T
    timed = bool(np.nanmax(delivered, initial=-np.inf) > np.nanmin(delivered, initial=np.inf))
    ranks, due = _by_time(opened, delivered) if timed else (np.arange(len(sizes)), np.zeros(len(sizes), int))
    due = np.maximum(np.minimum(due, ranks + MAX_HELD), ranks + 1 + min(timing.delay, len(ranks)))
    table = np.column_stack([ranks, due, np.cumsum(sizes, dtype=int) - sizes, sizes])[
        np.lexsort((ranks, np.array(shards)))
    ]
    parts = np.split(table, np.cumsum(np.bincount(shards)))
    shares = {name: Share(path, parts[number]) for name, number in numbers.items()}
    return Schedule(shares, ranks, timed, list(tenants))


def _span(place: Place, row: Row, timing: Timing) -> tuple[float, float]:
    """When the segment needed its prediction, and when its post-edit came."""
    try:
        delivered = seconds_of(row.timestamp or 0, timing.time_format)
        if row.segment_timestamp is None:
            return delivered - (row.seconds or 0), delivered
        return min(delivered, seconds_of(row.segment_timestamp, timing.time_format)), delivered
    except InvalidInput as error:
        raise error.at(place) from None


def _by_time(opened: Array, delivered: Array) -> tuple[Array, Array]:
    """A row with no time follows the row before it. Rows of one instant do not learn from each other."""
    known = ~np.isnan(opened)
    opened = opened[np.maximum.accumulate(np.where(known, np.arange(len(opened)), known.argmax()))]
    order = np.argsort(opened, kind="stable")
    due = np.searchsorted(
        opened[order], np.where(opened == delivered, np.nextafter(delivered, np.inf), delivered)
    )
    return np.argsort(order), np.where(known, due, 0)
