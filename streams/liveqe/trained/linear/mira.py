"""Max-loss MIRA (Crammer et al. 2006), with averaged weights."""

from typing import NamedTuple

import numpy as np

from liveqe.compiled import Array, inner, kernel
from liveqe.trained.linear.sequence import PAIRS, WEIGHTS, Features, potentials, viterbi


class Mira(NamedTuple):
    """`timed` sums each update times its step's number. `change` is 0 between steps."""

    weights: Array
    timed: Array
    change: Array

    @classmethod
    def blank(cls, rows: int) -> Mira:
        return cls._make(np.zeros((3, rows, WEIGHTS), np.float32))

    def averaged(self, steps: int) -> Array:
        return self.weights - self.timed / np.float32(steps)


@inner
def _count(change: Array, features: Features, j: int, before: int, label: int, sign: float) -> None:
    for k in range(len(features.joined)):
        row, value = features.rows[j, k], sign * features.values[j, k]
        change[row, label] += value * features.joined[k, 0]
        change[row, PAIRS + 2 * before + label] += value * features.joined[k, 1]


@kernel
def update(mira: Mira, features: Features, start: int, gold: Array, c: float, miss: float, step: int) -> None:
    """The least change, up to `c`, that puts the gold labels ahead of their worst rival by its cost.

    A missed BAD costs `miss`, and a false one 1 - `miss`.
    """
    scores = potentials(mira.weights, features, start, start + len(gold))
    for j in range(len(gold)):
        for before in range(2):
            scores[j, before, 1 - gold[j]] += miss if gold[j] else 1 - miss
    rival, loss, touched = viterbi(scores), 0.0, []
    for j in range(len(gold)):
        right, wrong = (int(gold[j - 1]), int(rival[j - 1])) if j else (0, 0)
        if (right, gold[j]) != (wrong, rival[j]):
            loss += scores[j, wrong, rival[j]] - scores[j, right, gold[j]]
            _count(mira.change, features, start + j, right, gold[j], 1.0)
            _count(mira.change, features, start + j, wrong, rival[j], -1.0)
            touched.append(start + j)
    rows = np.empty(len(touched) * len(features.joined), np.int64)
    changes, norm, n = np.empty((len(rows), WEIGHTS), np.float32), 1e-12, 0
    for j in touched:
        for row in features.rows[j]:
            for k in range(WEIGHTS):
                changes[n, k], mira.change[row, k] = mira.change[row, k], 0
                norm += changes[n, k] ** 2
            rows[n], n = row, n + 1
    rate = min(c, loss / norm)
    for n in range(len(rows)):
        for k in range(WEIGHTS):
            mira.weights[rows[n], k] += rate * changes[n, k]
            mira.timed[rows[n], k] += step * rate * changes[n, k]


@kernel
def epoch(
    mira: Mira,
    features: Features,
    bounds: Array,
    gold: Array,
    order: Array,
    c: float,
    miss: float,
    steps: int,
) -> None:
    """Sentence n has the positions from `bounds[n]` up to `bounds[n + 1]`. `steps` have been taken before."""
    for step, n in enumerate(order):
        update(mira, features, bounds[n], gold[bounds[n] : bounds[n + 1]], c, miss, steps + step)
