"""river's passive-aggressive regressor, as Crammer et al. (2006) define it."""

import math

from river.linear_model import PARegressor


class CorrectedRegressor(PARegressor):
    """river's own loss maps y to 2y-1, and its intercept is left out of the step's norm."""

    def __init__(self, C: float, eps: float) -> None:
        super().__init__(C=C, eps=eps, learn_intercept=False)
        self.loss = lambda y, predicted: max(0.0, abs(y - predicted) - eps)

    def _calc_tau_1(self, x: dict[int, float], loss: float) -> float:
        return min(self.C, loss / math.hypot(*x.values()) ** 2)

    def predict_one(self, x: dict[int, float]) -> float:
        return math.sumprod(x.values(), self.weights.values())
