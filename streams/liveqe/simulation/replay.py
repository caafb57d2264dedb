"""Predicts each row of a log, and learns it when its post-edit is due."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from heapq import heappop, heappush
from itertools import islice
from typing import NamedTuple

import msgspec

from liveqe.engine.engine import Engine, label_of
from liveqe.events import Label, PostEdit, Prediction, key_of
from liveqe.online.example import BaseScores
lazy from liveqe.simulation.encoder import InStep

BATCH = 100  # rows that pass through each stage together, which keeps the processor's caches warm


class Turn(NamedTuple):
    """The row is learned before any row whose `rank` is `due` or more is predicted."""

    rank: int
    due: int
    row: PostEdit
    base: BaseScores | None = None


class Played(msgspec.Struct):
    """A row that was not reviewed has no label. A `repeat` is, or revises, a post-edit that came before."""

    turn: Turn
    prediction: Prediction
    learners: Sequence[float]  # each one's HTER, if that was asked for
    label: Label | None = None
    repeat: bool = False


def replay(
    engine: Engine,
    rows: Iterable[PostEdit],
    delay: int = 0,
    blind: bool = False,
    encoder: InStep | None = None,
) -> Iterator[tuple[Prediction, Label | None]]:
    """In the rows' order, with each post-edit held back for `delay` rows."""
    turns = (Turn(rank, rank + 1 + delay, row) for rank, row in enumerate(rows))
    return ((played.prediction, played.label) for played in play(engine, turns, blind, encoder=encoder))


def play(
    engine: Engine,
    turns: Iterable[Turn],
    blind: bool = False,
    learners: bool = False,
    encoder: InStep | None = None,
) -> Iterator[Played]:
    """Yields each row once it is learned. With `blind`, an accepted row is labelled but teaches nothing."""
    held: list[tuple[int, int, Played]] = []
    remaining, settle = iter(turns), _Blind(engine).settle if blind else partial(_learn, engine)
    while batch := [(turn, turn.row.segment()) for turn in islice(remaining, BATCH)]:
        if encoder:
            encoder.catch_up()
            scored = zip(batch, encoder([segment for _, segment in batch]), strict=True)
            batch = [(turn._replace(base=base), segment) for (turn, segment), base in scored]
        engine.analysis.prepare(turn.row for turn, _ in batch)
        settled = []
        for turn, segment in batch:
            while held and held[0][0] <= turn.rank:
                settled.append(settle(heappop(held)[2]))
            played = Played(turn, engine.predict(segment, turn.base), engine.explain() if learners else ())
            heappush(held, (turn.due, turn.rank, played))
        yield from settled
    while held:
        yield settle(heappop(held)[2])


def _learn(engine: Engine, played: Played) -> Played:
    prediction_id = played.prediction.prediction_id
    answer = engine.learn(msgspec.structs.replace(played.turn.row, prediction_id=prediction_id))
    if isinstance(answer, Label):
        played.label, played.repeat = answer, answer.prediction_id != prediction_id
    return played


class _Blind:
    """Keeps accepted rows from the engine, which therefore cannot tell when one of them comes again."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._withheld: set[int] = set()

    def settle(self, played: Played) -> Played:
        engine, row, prediction = self._engine, played.turn.row, played.prediction
        name = hash((key_of(row), row.source, row.mt, row.user))
        again = name in self._withheld
        if prediction.decision == "accept" and row.reviewed:
            _, ter = engine.analysis.edits(row.mt or "", row.post_edit)
            played.label = label_of(row, prediction.prediction_id, prediction.hter, row.user, row.domain, ter)
            played.repeat = engine.knows(row)
            self._withheld.add(name)
        else:
            _learn(engine, played)
        played.repeat |= again
        return played
