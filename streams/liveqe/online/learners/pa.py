"""Passive-aggressive regression (PA-I of Crammer et al. 2006), on river's regressor."""

import math
import runpy
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

import msgspec

from liveqe.compiled import Array


@cache
def _corrected_regressor() -> Any:
    """river's own loss maps y to 2y-1, and its intercept is left out of the step's norm.

    The module is run by itself because its package imports scipy.stats, which takes most of a second.
    """
    base: Any = runpy.run_path(str(files("river") / "linear_model" / "pa.py"))["PARegressor"]

    class CorrectedPARegressor(base):
        def __init__(self, C: float, eps: float) -> None:
            super().__init__(C=C, eps=eps, learn_intercept=False)
            self.loss = lambda y, predicted: max(0.0, abs(y - predicted) - eps)

        def _calc_tau_1(self, x: dict[int, float], loss: float) -> float:
            return min(self.C, loss / math.hypot(*x.values()) ** 2)

        def predict_one(self, x: dict[int, float]) -> float:
            return sum(map(float.__mul__, x.values(), self.weights.values(), strict=False))

    return CorrectedPARegressor


class PassiveAggressive(msgspec.Struct, tag="pa", dict=True):
    """A constant feature stands in for the intercept. C falls from `first_c` as 1/t until it reaches `c`."""

    c: float
    epsilon: float
    first_c: float = 0.0
    count: int = 0
    weights: dict[int, float] = {}

    def predict_one(self, x: Array) -> float:
        return self._regressor.predict_one(_named(x)) if self.count else 0.0

    def learn_one(self, x: Array, y: float) -> None:
        features = _named(x)
        if not math.isfinite(y + sum(features.values())):
            raise ValueError("a feature or the label is not finite")
        if not self.count:
            self.weights.update(dict.fromkeys(features, 0.0))
        self.count += 1
        self._regressor.C = max(self.c, self.first_c / self.count)
        self._regressor.learn_one(features, y)

    @cached_property
    def _regressor(self) -> Any:
        regressor = _corrected_regressor()(self.c, self.epsilon)
        regressor.weights = self.weights
        return regressor


def _named(x: Array) -> dict[int, float]:
    features = dict(enumerate(x.tolist()))
    features[-1] = 1.0
    return features
