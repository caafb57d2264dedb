"""Sums of words, errors and time, for each combination of editor, domain, engine, pair and policy."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from liveqe.compiled import Array
from liveqe.events import Label, PostEdit, Prediction
from liveqe.online.times import cap
from liveqe.quote.rates import pair_of
from liveqe.settings import Policy


class Cell(NamedTuple):
    origin: str
    editor: str
    domain: str
    engine: str
    pair: str
    risk: float
    max_hter: float


class Sums(NamedTuple):
    """`seconds` are those of the `timed` rows. `over` counts the rows that needed more than the limit."""

    rows: float
    words: float
    hter: float
    error: float
    over: float
    timed_rows: float
    timed_words: float
    seconds: float


class Group(NamedTuple):
    """`allowed` is how many of the accepted rows may be over the limit, at the risk of each."""

    all: Sums
    accepted: Sums
    edited: Sums
    allowed: float


class Totals:
    def __init__(self, max_seconds_per_word: float) -> None:
        self._max_seconds_per_word = max_seconds_per_word
        self._cells: dict[Cell, Array] = defaultdict(partial(np.zeros, (2, len(Sums._fields))))

    def add(self, row: PostEdit, prediction: Prediction, label: Label, words: int, policy: Policy) -> None:
        names = (
            row.origin or "mt",
            row.user,
            row.domain or "",
            row.engine or "",
            pair_of(row),
        )
        timed = row.seconds is not None
        seconds = min(row.seconds or 0, cap(words, self._max_seconds_per_word))
        errors = label.hter, abs(label.hter - prediction.hter), label.hter > policy.max_hter
        sums = self._cells[Cell(*names, policy.risk, policy.max_hter)]
        sums[int(prediction.decision == "accept")] += 1, words, *errors, timed, timed * words, seconds

    def merge(self, other: Totals) -> None:
        for cell, sums in other._cells.items():
            self._cells[cell] += sums

    def of(self, origin: str) -> Group:
        return self._group([cell for cell in self._cells if cell.origin == origin])

    def by[Name](self, name_of: Callable[[Cell], Name]) -> dict[Name, Group]:
        """The groups of MT rows, the largest first."""
        cells = defaultdict(list)
        for cell in sorted(self._cells):
            if cell.origin == "mt":
                cells[name_of(cell)].append(cell)
        groups = {name: self._group(own) for name, own in cells.items()}
        return dict(sorted(groups.items(), key=lambda item: -item[1].all.rows))

    def _group(self, cells: list[Cell]) -> Group:
        edited, accepted = sum((self._cells[cell] for cell in cells), np.zeros((2, len(Sums._fields))))
        allowed = sum(cell.risk * self._cells[cell].item(1, 0) for cell in cells)
        return Group(
            Sums(*(edited + accepted).tolist()), Sums(*accepted.tolist()), Sums(*edited.tolist()), allowed
        )
