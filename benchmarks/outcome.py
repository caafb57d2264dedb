"""A replay's predictions and labels as arrays, and the measures on them."""

from itertools import islice

import numpy as np

from liveqe.engine.engine import Engine
from liveqe.simulation.replay import replay


def calibration_error(p, happened):
    """Over ten bins of equal width."""
    bins = np.minimum((p * 10).astype(int), 9)
    return float(np.abs(np.bincount(bins, p - happened)).sum() / len(p))


class Outcome:
    def __init__(self, rows, engine=None, start=0, **options):
        """The rows before `start` are learned, and not measured."""
        self.engine = engine or Engine()
        sentences, words = [], []
        for prediction, label in islice(replay(self.engine, rows, **options), start, None):
            accepted = prediction.decision == "accept"
            barred = bool(set(prediction.flags) - {"audit"})
            low, high = prediction.interval or (0, 1)
            sentences.append(
                (prediction.hter, label.hter, prediction.p_no_edit or 0, low, high, accepted, barred)
            )
            words += [
                (w.p_bad, w.tag == "BAD", tag == "BAD")
                for w, tag in zip(prediction.words or (), label.tags, strict=False)
            ]
        self.predicted, self.hter, self.p_no_edit, self.low, self.high, accepted, barred = np.array(
            sentences
        ).T
        self.accepted, self.barred = accepted > 0, barred > 0
        self.p_bad, self.tagged, self.bad = np.array(words).reshape(-1, 3).T
        self.errors = 100 * np.abs(self.predicted - self.hter)
        self.users = np.array([row.user for row in rows[start:]])

    @property
    def mae(self):
        return self.errors.mean()

    @property
    def pearson(self):
        return np.corrcoef(self.predicted, self.hter)[0, 1]

    @property
    def mcc(self):
        return np.corrcoef(self.tagged, self.bad)[0, 1]

    @property
    def coverage(self):
        return np.mean((self.low <= self.hter) & (self.hter <= self.high))

    @property
    def calibration_errors(self):
        return calibration_error(self.p_no_edit, self.hter == 0), calibration_error(self.p_bad, self.bad)

    def risk(self, max_hter=0.1):
        return np.mean(self.hter[self.accepted] > max_hter) if self.accepted.any() else 0.0

    def best_share(self, risk, max_hter=0.1):
        """The most that one threshold on a published score accepts within the risk, chosen in hindsight."""
        best, over = 0, self.hter[~self.barred] > max_hter
        for score in (self.predicted, -self.p_no_edit, self.high):
            _, places, counts = np.unique(score[~self.barred], return_inverse=True, return_counts=True)
            accepted = np.cumsum(counts)
            best = max(best, accepted[np.cumsum(np.bincount(places, over)) <= risk * accepted].max(initial=0))
        return best / len(self.hter)
