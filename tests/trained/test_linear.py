"""Viterbi and MIRA against the enumeration of every sequence."""

from itertools import product

import numpy as np
import pytest
from sklearn.metrics import f1_score

from liveqe.trained.linear.features import JOINED
from liveqe.trained.linear.mira import averaged, blank, update
from liveqe.trained.linear.sequence import Features, margins, viterbi
from liveqe.trained.measures import best_threshold

SEEDS = range(25)


def sequences(words):
    return [(*labels, 0) for labels in product((0, 1), repeat=words)]


def steps(labels):
    return enumerate(zip((0, *labels), labels, strict=False))


@pytest.mark.parametrize("seed", SEEDS)
def test_viterbi_and_margins(seed):
    words = seed % 7
    scores = np.random.default_rng(seed).normal(size=(words + 1, 2, 2))
    totals = {labels: sum(scores[j, a, b] for j, (a, b) in steps(labels)) for labels in sequences(words)}
    assert tuple(viterbi(scores)) == max(totals, key=totals.get)
    best = [[max(t for y, t in totals.items() if y[j] == label) for label in (0, 1)] for j in range(words)]
    assert margins(scores) == pytest.approx([bad - ok for ok, bad in best])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_mira_step(seed):
    rng, words, c, miss = np.random.default_rng(seed), 1 + seed % 5, (0.01, 10.0)[seed % 2], 0.8
    # Each template has three rows of its own, and the real features have the last two.
    rows = 3 * np.arange(len(JOINED)) + rng.integers(3, size=(words + 1, len(JOINED)))
    rows[rng.random(rows.shape) < 0.1] = -1
    real, size = rng.random((words + 1, 2), np.float32), 3 * len(JOINED) + 2
    gold, mira = np.append(rng.integers(2, size=words), 0).astype(np.uint8), blank(size)
    before = rng.normal(size=(size, 6)).astype(np.float32)
    before[:-2] *= JOINED.repeat(3, 0).repeat([2, 4], 1)
    mira[:, :6] = before

    def counts(labels):
        total = np.zeros((size, 6))
        for j, (a, b) in steps(labels):
            for column, joined in zip((b, 2 + 2 * a + b), JOINED.T, strict=True):
                total[rows[j, joined & (rows[j] >= 0)], column] += 1
                total[-2:, column] += real[j]
        return total

    def loss(labels):
        cost = sum(
            (miss if right else 1 - miss) for right, own in zip(gold, labels, strict=True) if right != own
        )
        return cost + np.sum(before * (counts(labels) - counts(gold)))

    rival = max(sequences(words), key=loss)
    change = counts(gold) - counts(rival)
    update(mira, Features(rows.astype(np.int32), real, np.arange(size - 2, size)), 0, gold, c, miss, 3)
    change *= min(c, loss(rival) / (np.sum(change**2) + 1e-12))
    assert mira[:, :6] == pytest.approx(before + change, abs=1e-4)
    assert averaged(mira, 4) == pytest.approx(before + change / 4, abs=1e-4)


def test_the_best_threshold_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    bad = rng.random(200) < 0.3
    scores = (bad + rng.normal(size=200)).round(1)
    found = {t: f1_score(bad, scores >= t) * f1_score(~bad, scores < t) for t in np.unique(scores)}
    assert best_threshold(scores, bad) == pytest.approx((max(found.values()), max(found, key=found.get)))
