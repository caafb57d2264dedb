"""The running mean: the baseline that every other learner has to beat."""

import msgspec

from liveqe.compiled import Array


class RunningMean(msgspec.Struct, tag="mean"):
    """Ignores the features.

    >>> mean = RunningMean()
    >>> mean.learn_one(None, 0.25), mean.learn_one(None, 0.75), mean.predict_one(None)
    (None, None, 0.5)
    """

    count: int = 0
    total: float = 0.0

    def predict_one(self, x: Array) -> float:
        return self.total / (self.count or 1)

    def learn_one(self, x: Array, y: float) -> None:
        self.count += 1
        self.total += y

    def revise(self, old: float, new: float) -> None:
        self.total += new - old
