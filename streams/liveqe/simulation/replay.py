"""Predicts each row of a log, and learns it when its post-edit is due."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import islice
from typing import NamedTuple

import msgspec

from liveqe.engine.engine import Engine, label_of
from liveqe.events import Label, PostEdit, Prediction
from liveqe.online.example import BaseScores

BATCH = 100  # rows that pass through each stage together, which keeps the processor's caches warm


class Turn(NamedTuple):
    """The row is learned before any row whose `rank` is `due` or more is predicted."""

    rank: int
    due: int
    row: PostEdit
    base: BaseScores | None = None


class Played(msgspec.Struct):
    """A row that was not reviewed has no label. `explained` is from `Engine.explain`, if risks were given."""

    turn: Turn
    prediction: Prediction
    explained: tuple[list[float], list[bool]] | None
    label: Label | None = None


def replay(
    engine: Engine, rows: Iterable[PostEdit], delay: int = 0, blind: bool = False
) -> Iterator[tuple[Prediction, Label | None]]:
    """In the rows' order, with each post-edit held back for `delay` rows."""
    turns = (Turn(rank, rank + 1 + delay, row) for rank, row in enumerate(rows))
    return ((played.prediction, played.label) for played in play(engine, turns, blind))


def play(
    engine: Engine, turns: Iterable[Turn], blind: bool = False, risks: Sequence[float] = ()
) -> Iterator[Played]:
    """Yields each row once it is learned. With `blind`, an accepted row is labelled but teaches nothing."""
    held: list[tuple[int, int, Played]] = []
    remaining = iter(turns)
    while batch := [(turn, turn.row.segment()) for turn in islice(remaining, BATCH)]:
        engine.analysis.prepare(turn.row for turn, _ in batch)
        settled = []
        for turn, segment in batch:
            while held and held[0][0] <= turn.rank:
                settled.append(_settle(engine, heappop(held)[2], blind))
            prediction = engine.predict(segment, turn.base)
            heappush(
                held,
                (turn.due, turn.rank, Played(turn, prediction, engine.explain(risks) if risks else None)),
            )
        yield from settled
    while held:
        yield _settle(engine, heappop(held)[2], blind)


def _settle(engine: Engine, played: Played, blind: bool) -> Played:
    row, prediction = played.turn.row, played.prediction
    if blind and prediction.decision == "accept" and row.reviewed:
        _, ter = engine.analysis.edits(row.mt or "", row.post_edit)
        played.label = label_of(row, prediction.prediction_id, prediction.hter, row.user, row.domain, ter)
    else:
        answer = engine.learn(msgspec.structs.replace(row, prediction_id=prediction.prediction_id))
        played.label = answer if isinstance(answer, Label) else None
    return played
