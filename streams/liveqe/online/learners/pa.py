"""Passive-aggressive regression (PA-I of Crammer et al. 2006), on river's regressor."""

import math
from functools import cached_property
from typing import Any

import msgspec

from liveqe.compiled import Array
lazy from liveqe.online.learners.river_pa import CorrectedRegressor


class PassiveAggressive(msgspec.Struct, tag="pa", dict=True):
    """A constant feature stands in for the intercept. C falls from `first_c` as 1/t until it reaches `c`."""

    c: float
    epsilon: float
    first_c: float = 0.0
    count: int = 0
    weights: dict[int, float] = {}

    def predict_one(self, x: Array) -> float:
        return math.sumprod(self.weights.values(), [*x.tolist(), 1.0]) if self.count else 0.0

    def learn_one(self, x: Array, y: float) -> None:
        features = dict(enumerate(x.tolist())) | {-1: 1.0}
        if not math.isfinite(y + sum(features.values())):
            raise ValueError("a feature or the label is not finite")
        if not self.count:
            self.weights.update(dict.fromkeys(features, 0.0))
        self.count += 1
        self._regressor.C = max(self.c, self.first_c / self.count)
        self._regressor.learn_one(features, y)
        # river leaves numpy's floats, which sum otherwise than stored ones.
        for name, weight in self.weights.items():
            self.weights[name] = float(weight)

    @cached_property
    def _regressor(self) -> Any:
        regressor = CorrectedRegressor(self.c, self.epsilon)
        regressor.weights = self.weights
        return regressor
