"""river's passive-aggressive regressor, as Crammer et al. (2006) define it."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def _lazy_river() -> Iterator[None]:
    """river would load all its models and most of scipy, which takes over a second."""
    mode, chosen = sys.get_lazy_imports(), sys.get_lazy_imports_filter()
    sys.set_lazy_imports_filter(lambda importer, *_: (importer or "").startswith("river."))
    sys.set_lazy_imports("all")
    try:
        yield
    finally:
        sys.set_lazy_imports(mode)
        sys.set_lazy_imports_filter(chosen)


with _lazy_river():
    from river.linear_model import PARegressor

    PARegressor().learn_one({0: 1.0}, 1.0)  # loads what it does need


class CorrectedRegressor(PARegressor):
    """river's own loss maps y to 2y-1, and its intercept is left out of the step's norm."""

    def __init__(self, C: float, eps: float) -> None:
        super().__init__(C=C, eps=eps, learn_intercept=False)
        self.loss = lambda y, predicted: max(0.0, abs(y - predicted) - eps)

    def _calc_tau_1(self, x: dict[int, float], loss: float) -> float:
        return min(self.C, loss / math.hypot(*x.values()) ** 2)

    def predict_one(self, x: dict[int, float]) -> float:
        return math.sumprod(x.values(), self.weights.values())
