"""Online support vector regression over a sliding window of samples."""

from typing import Literal

import msgspec
import numpy as np

from liveqe.compiled import Array, inner, kernel
from liveqe.online.learners.kkt import MARGIN, THETA, centre, drive

RIDGE = 1e-8  # keeps the kernel matrix positive definite when points repeat


@inner
def _similarity(a: Array, b: Array, gamma: float) -> float:
    """RBF, or linear if gamma is 0. Adding 1 changes no prediction, since the thetas sum to 0."""
    total = 0.0
    for k in range(len(a)):
        total += (a[k] - b[k]) ** 2 if gamma else a[k] * b[k]
    return 1.0 + (np.exp(-gamma * total) if gamma else total)


@kernel
def _evaluate(points: Array, duals: Array, x: Array, gamma: float) -> float:
    total = 0.0
    for i in range(len(points)):
        if duals[THETA, i]:
            total += duals[THETA, i] * _similarity(points[i], x, gamma)
    return total


@kernel
def _update(
    arrays: tuple[Array, ...],
    seen: int,
    size: int,
    bias: float,
    x: Array,
    y: float,
    c: float,
    epsilon: float,
    gamma: float,
) -> tuple[int, float]:
    """Unlearns the oldest sample if the arrays are full, and learns the new one in its place."""
    points, gram, factor, support, duals = arrays
    slot, count = seen % len(points), min(seen + 1, len(points))
    for k in range(len(x)):
        if not abs(x[k] + y) < np.inf:
            raise ValueError("a feature or the label is not finite")
    for leaving in (True, False):
        if not leaving:
            for k in range(len(x)):
                points[slot, k] = x[k]
            for i in range(count):
                gram[slot, i] = gram[i, slot] = _similarity(points[i], x, gamma)
            gram[slot, slot] *= 1 + RIDGE
            duals[MARGIN, slot] = bias - y
            for i in range(count):
                duals[MARGIN, slot] += duals[THETA, i] * gram[slot, i]
        size, shift = drive(gram, factor, support, duals, count, size, slot, leaving, c, epsilon)
        bias += shift
    size, shift = centre(duals, count, size, c, epsilon)
    return size, bias + shift


def _nothing() -> Array:
    return np.zeros((0, 0))


class OnlineSVR(msgspec.Struct, tag="osvr"):
    """After every sample it is the exact epsilon-SVR of the last `budget` samples.

    >>> svr = OnlineSVR(c=10.0, epsilon=0.0, kernel="linear")
    >>> for x in (0.0, 1.0, 2.0):
    ...     svr.learn_one(np.array([x]), 2 * x)
    >>> round(svr.predict_one(np.array([3.0])), 3)
    6.0
    """

    c: float
    epsilon: float
    gamma: float = 1.0
    kernel: Literal["rbf", "linear"] = "rbf"
    budget: int = 800
    seen: int = 0
    bias: float = 0.0
    support_size: int = 0
    points: Array = msgspec.field(default_factory=_nothing)
    gram: Array = msgspec.field(default_factory=_nothing)
    factor: Array = msgspec.field(default_factory=_nothing)
    duals: Array = msgspec.field(default_factory=lambda: np.zeros((3, 0)))
    support: Array = msgspec.field(default_factory=lambda: np.zeros(0, np.int64))

    def predict_one(self, x: Array) -> float:
        return self.bias + _evaluate(self.points, self.duals, x, self._gamma)

    def learn_one(self, x: Array, y: float) -> None:
        if self.seen == len(self.points) < self.budget:
            self._grow(min(self.budget, max(4, 2 * self.seen)), len(x))
        arrays = self.points, self.gram, self.factor, self.support, self.duals
        self.support_size, self.bias = _update(
            arrays, self.seen, self.support_size, self.bias, x, y, self.c, self.epsilon, self._gamma
        )
        self.seen += 1

    @property
    def _gamma(self) -> float:
        return self.gamma if self.kernel == "rbf" else 0.0

    def _grow(self, samples: int, features: int) -> None:
        self.points = _padded(self.points, samples, features)
        self.gram = _padded(self.gram, samples, samples)
        self.factor = _padded(self.factor, samples, samples)
        self.duals = _padded(self.duals, 3, samples)
        self.support = _padded(self.support, samples)


def _padded(array: Array, *shape: int) -> Array:
    grown = np.zeros(shape, array.dtype)
    grown[tuple(map(slice, array.shape))] = array
    return grown
