"""Max-loss MIRA (Crammer et al. 2006), with averaged weights.

A feature's row has its weights, and beside them the sum of each update times its step's number.
"""

import numpy as np

from liveqe.compiled import Array, inner, kernel, nested
from liveqe.trained.linear.features import JOINED
from liveqe.trained.linear.sequence import PAIRS, WEIGHTS, Features, potentials, viterbi

WITH_LABEL, WITH_PAIR = JOINED.T.astype(np.int32, order="C")


def blank(rows: int) -> Array:
    return np.zeros((rows, 2 * WEIGHTS), np.float32)


def averaged(mira: Array, steps: int) -> Array:
    weights = mira[:, WEIGHTS:] / np.float32(-steps)
    weights += mira[:, :WEIGHTS]
    return weights


@nested
def _squared_norm(features: Features, places: Array, signs: Array, real_change: Array) -> float:
    """Of the change, from the features that each two positions share. No two templates share a row."""
    norm = 1e-12 + np.sum(real_change**2)
    for a in range(len(places)):
        for b in range(a + 1):
            labels = pairs = np.int32(0)
            for k in range(len(WITH_LABEL)):
                row = features.rows[places[a], k]
                same = np.int32((row == features.rows[places[b], k]) & (row >= 0))
                labels, pairs = np.int32(labels + same * WITH_LABEL[k]), np.int32(pairs + same * WITH_PAIR[k])
            for n in range(WEIGHTS):
                norm += (1 + (a != b)) * signs[a, n] * signs[b, n] * (labels if n < PAIRS else pairs)
    return norm


@inner
def _move(mira: Array, row: int, n: int, amount: float, step: int) -> None:
    if row >= 0:
        mira[row, n] += np.float32(amount)
        mira[row, WEIGHTS + n] += np.float32(step * amount)


@kernel
def update(
    mira: Array, features: Features, start: int, gold: Array, c: float, miss: float, step: int
) -> None:
    """The least change, up to `c`, that puts the gold labels ahead of their worst rival by its cost.

    A missed BAD costs `miss`, and a false one 1 - `miss`.
    """
    scores = potentials(mira, features, start, start + len(gold))
    for j in range(len(gold)):
        for before in range(2):
            scores[j, before, 1 - gold[j]] += miss if gold[j] else 1 - miss
    rival, loss, count = viterbi(scores), 0.0, 0
    # Where the two differ, and which of a feature's weights go up and down there.
    places, signs = np.empty(len(gold), np.int64), np.zeros((len(gold), WEIGHTS), np.float32)
    for j in range(len(gold)):
        right, wrong = (int(gold[j - 1]), int(rival[j - 1])) if j else (0, 0)
        if (right, gold[j]) != (wrong, rival[j]):
            loss += scores[j, wrong, rival[j]] - scores[j, right, gold[j]]
            for before, label, sign in ((right, gold[j], 1), (wrong, rival[j], -1)):
                signs[count, label] += sign
                signs[count, PAIRS + 2 * before + label] += sign
            places[count], count = start + j, count + 1
    real_change = np.zeros((WEIGHTS, len(features.real_rows)), np.float32)
    for a in range(count):
        for n in range(WEIGHTS):
            for k in range(len(features.real_rows) if signs[a, n] else 0):
                real_change[n, k] += signs[a, n] * features.real[places[a], k]
    rate = min(c, loss / _squared_norm(features, places[:count], signs, real_change))
    for n in range(WEIGHTS):
        joined = WITH_LABEL if n < PAIRS else WITH_PAIR
        for k in range(len(features.real_rows)):
            _move(mira, features.real_rows[k], n, rate * real_change[n, k], step)
        for a in range(count):
            for k in range(len(joined) if signs[a, n] else 0):
                if joined[k]:
                    _move(mira, features.rows[places[a], k], n, rate * signs[a, n], step)
