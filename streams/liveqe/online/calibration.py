"""Keeps the interval at its coverage, and the tags at their best threshold."""

import numpy as np

from liveqe.compiled import Array, kernel
from liveqe.online.distribution import quantile

COVERAGE = 0.8
BINS = 100
FIRST_THRESHOLD = 0.3


@kernel
def interval(cdf: Array, level: float) -> tuple[float, float]:
    """The central interval. Where one tail is inside it, at exactly 0 or 1, the other takes its share."""
    tail = (1 - level) / 2
    low, high = quantile(cdf, tail), quantile(cdf, 1 - tail)
    if low == 0:
        return 0.0, quantile(cdf, level)
    return (quantile(cdf, 2 * tail), 1.0) if high == 1 else (low, high)


def next_level(level: float, covered: bool, learned: int) -> float:
    """Adaptive conformal inference: the level rises with each miss and falls with each hit."""
    return min(0.99, max(0.4, level + max(0.003, 0.1 / (learned + 25) ** 0.5) * (COVERAGE - covered)))


def new_tag_counts() -> Array:
    return np.zeros((BINS, 2))


@kernel
def next_threshold(counts: Array, p: Array, bad: Array) -> float:
    """Counts a segment's words, and finds the threshold on P(BAD) with the best recent Matthews correlation.

    A word counts mostly by its probability, which is calibrated: the labels alone give a jagged curve.
    """
    for j in range(len(p) - 1):
        k, wrong = min(BINS - 1, int(p[j, 0] * BINS)), 0.8 * p[j, 0] + 0.2 * bad[j, 0]
        counts[k, 0], counts[k, 1] = counts[k, 0] + 1 - wrong, counts[k, 1] + wrong
    ok = wrong = 0.0
    for k in range(BINS):
        counts[k, 0], counts[k, 1] = 0.9997 * counts[k, 0] + 1e-9, 0.9997 * counts[k, 1] + 1e-9
        ok, wrong = ok + counts[k, 0], wrong + counts[k, 1]
    best, threshold, false, true = 0.0, FIRST_THRESHOLD, 0.0, 0.0
    for k in range(BINS - 1, 0, -1):
        false, true = false + counts[k, 0], true + counts[k, 1]
        mcc = (true * ok - false * wrong) / np.sqrt((true + false + 20) * (ok + wrong - true - false + 20))
        if mcc > best and min(ok, wrong) > 50:
            best, threshold = mcc, k / BINS
    return threshold
