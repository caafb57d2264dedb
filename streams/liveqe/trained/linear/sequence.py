"""Scores and decodes sequences of OK (0) and BAD (1).

A sentence of N words has N + 1 positions. The labels before the first word and at the last position are OK.
"""

from typing import NamedTuple

import numpy as np

from liveqe.compiled import Array, kernel

PAIRS = 2  # a feature has a weight for each label, and from here for each pair of labels
WEIGHTS = 6


class Features(NamedTuple):
    """For each position and template, a row of the weights and a value. `joined` is as in `features`."""

    rows: Array
    values: Array
    joined: Array


@kernel
def potentials(weights: Array, features: Features, start: int, stop: int) -> Array:
    """The score of each position of a sentence, by the label before and its own."""
    scores = np.zeros((stop - start, 2, 2))
    for j in range(start, stop):
        for k in range(len(features.joined)):
            row, value = weights[features.rows[j, k]], features.values[j, k]
            for before in range(2):
                for label in range(2):
                    scores[j - start, before, label] += value * (row[label] + row[PAIRS + 2 * before + label])
    return scores


@kernel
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
