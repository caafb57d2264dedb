"""The WMT measures of word tags and of sentence scores."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from scipy.stats import rankdata

from liveqe.compiled import Array
from liveqe.trained.samples import Labelled


def all_bad(samples: Sequence[Labelled]) -> Array:
    return np.concatenate([sample.bad for sample in samples]) > 0


def _f1s(hits: Array, tagged: Array, bad: Array) -> tuple[Array, Array]:
    """F1 of BAD and of OK, when `tagged` words are tagged BAD and `hits` of them rightly."""
    wrong = bad.sum() + tagged - 2 * hits
    right_ok = len(bad) - hits - wrong
    return 2 * hits / np.maximum(2 * hits + wrong, 1), 2 * right_ok / np.maximum(2 * right_ok + wrong, 1)


def best_threshold(scores: Array, bad: Array) -> tuple[float, float]:
    """The best F1-mult that tagging all words from some score up gives, and that score."""
    order = np.argsort(-scores, kind="stable")
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    f1_mult = np.multiply(*_f1s(np.cumsum(bad[order])[ends], ends + 1, bad))
    return float(f1_mult.max()), float(scores[order][ends[f1_mult.argmax()]])


def platt(scores: Array, bad: Array) -> tuple[float, float]:
    """The slope and bias that turn scores into logits."""
    scores = scores.astype(float)

    def loss(line: Array) -> tuple[float, Array]:
        logits = line[0] * scores + line[1]
        error = expit(logits) - bad
        return -log_expit(np.where(bad, logits, -logits)).mean(), np.array(
            [error @ scores, error.sum()]
        ) / len(bad)

    slope, bias = minimize(loss, [1.0, 0.0], jac=True, bounds=[(0.01, 20), (-20, 20)]).x
    return float(slope), float(bias)


def correlation(a: Array, b: Array) -> float:
    """Pearson's, and 0 if either side is constant."""
    return float(np.corrcoef(a, b)[0, 1]) if len(a) and min(np.std(a), np.std(b)) > 1e-12 else 0.0


def measures(tags: Array, hter: Array, samples: Sequence[Labelled]) -> dict[str, float]:
    bad, real = all_bad(samples), np.array([sample.hter for sample in samples])
    f1_bad, f1_ok = _f1s(np.asarray((tags & bad).sum()), np.asarray(tags.sum()), bad)
    return {
        "f1_mult": float(f1_bad * f1_ok),
        "f1_bad": float(f1_bad),
        "mcc": correlation(tags, bad),
        "pearson": correlation(hter, real),
        "spearman": correlation(rankdata(hter), rankdata(real)),
        "mae": float(np.abs(hter - real).mean()),
    }
