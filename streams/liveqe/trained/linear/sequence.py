"""Scores and decodes sequences of OK (0) and BAD (1).

A sentence of N words has N + 1 positions. The labels before the first word and at the last position are OK.
"""

from typing import Any, NamedTuple

import numpy as np

from liveqe.compiled import Array, inner, kernel, nested

PAIRS = 2  # a feature has a weight for each label, and from here for each pair of labels
WEIGHTS = 6


class Features(NamedTuple):
    """For each position, the weights' rows for its binary features, and the values of its real ones.

    The real ones have the rows `real_rows`. A row of -1 stands for a feature that has no weights.
    """

    rows: Array
    real: Array
    real_rows: Array


@inner
def _plus(sums: tuple[Any, ...], weights: Array, row: int, value: Any) -> tuple[Any, ...]:
    """A tuple stays in registers."""
    if row < 0:
        return sums
    return (
        sums[0] + value * weights[row, 0], sums[1] + value * weights[row, 1],
        sums[2] + value * weights[row, 2], sums[3] + value * weights[row, 3],
        sums[4] + value * weights[row, 4], sums[5] + value * weights[row, 5],
    )  # fmt: skip


@kernel
def potentials(weights: Array, features: Features, start: int, stop: int) -> Array:
    """The score of each position of a sentence, by the label before and its own."""
    scores, zero = np.empty((stop - start, 2, 2)), np.float32(0)
    for j in range(start, stop):
        sums: tuple[Any, ...] = (zero, zero, zero, zero, zero, zero)
        for k in range(features.rows.shape[1]):
            sums = _plus(sums, weights, features.rows[j, k], np.float32(1))
        for k in range(len(features.real_rows)):
            sums = _plus(sums, weights, features.real_rows[k], features.real[j, k])
        for before in range(2):
            for label in range(2):
                scores[j - start, before, label] = sums[label] + sums[PAIRS + 2 * before + label]
    return scores


@nested
def _best_prefixes(scores: Array) -> Array:
    """Row j has the best score of the first j positions, by their last label."""
    best = np.zeros((len(scores) + 1, 2))
    best[0, 1] = -np.inf
    for j in range(len(scores)):
        for label in range(2):
            best[j + 1, label] = max(best[j, 0] + scores[j, 0, label], best[j, 1] + scores[j, 1, label])
    return best


@kernel
def viterbi(scores: Array) -> Array:
    """The best label for each position."""
    best, labels = _best_prefixes(scores), np.zeros(len(scores), np.uint8)
    for j in range(len(scores) - 1, 0, -1):
        labels[j - 1] = best[j, 1] + scores[j, 1, labels[j]] > best[j, 0] + scores[j, 0, labels[j]]
    return labels


@kernel
def margins(scores: Array) -> Array:
    """How much better the best sequence is with each word BAD than with it OK.

    Viterbi's tags are the signs.
    """
    best = _best_prefixes(scores) + _best_prefixes(scores[::-1].transpose(0, 2, 1).copy())[::-1]
    return best[1:-1, 1] - best[1:-1, 0]
