"""The range of a job's total editing time."""

from collections import defaultdict
from math import exp, log1p, sqrt
from statistics import NormalDist

from liveqe.events import Prediction

COVERAGE = 0.8
SEGMENT_SPREAD = 0.65  # how far one segment's time is off, as a share of its prediction


class Spread:
    """Single segments' errors cancel as a job grows. An error in an editor's pace does not."""

    def __init__(self) -> None:
        self._seconds = self._squares = 0.0
        self._paces: dict[tuple[str, str | None], float] = defaultdict(float)  # deviations, in seconds

    def add(self, pair: str, prediction: Prediction) -> None:
        seconds = prediction.seconds or 0
        self._seconds += seconds
        self._squares += seconds**2
        self._paces[pair, prediction.user] += seconds * (prediction.seconds_spread or 0)

    def range(self) -> tuple[float, float]:
        """In seconds. The total is taken as log-normal, with the predictions' sum as its mean."""
        if not self._seconds:
            return 0.0, 0.0
        variance = SEGMENT_SPREAD**2 * self._squares + sum(each**2 for each in self._paces.values())
        sigma = sqrt(log1p(variance / self._seconds**2))
        factor = NormalDist(-(sigma**2) / 2, sigma)
        low, high = (self._seconds * exp(factor.inv_cdf((1 + side * COVERAGE) / 2)) for side in (-1, 1))
        return low, high
