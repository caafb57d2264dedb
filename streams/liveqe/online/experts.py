"""A stream's own learners, and the mixture that weighs them against the shared model by recent error."""

from math import exp

import msgspec

from liveqe.compiled import Array
from liveqe.online.learners.mean import RunningMean
from liveqe.online.learners.osvr import OnlineSVR
from liveqe.online.learners.pa import PassiveAggressive

NAMES = ("shared", "pa", "osvr", "mean")
KEEP = 0.99  # the weight that an error keeps with each later post-edit
SHARPNESS = 3.0  # how fast a learner loses its weight as its regret grows
SETTLED, SAMPLED = (
    100,
    8,
)  # after so many post-edits, PA and OSVR learn one in so many, which costs no accuracy
PRIOR_PA, PRIOR_OSVR, PRIOR_MEAN = 0.2, 0.1, 0.002  # against the shared model's 1


class Experts(msgspec.Struct):
    """PA and OSVR learn what the shared model gets wrong here.

    A regret is error beyond the shared model's.
    """

    pa: PassiveAggressive = msgspec.field(
        default_factory=lambda: PassiveAggressive(c=0.0003, epsilon=0.02, first_c=0.01)
    )
    osvr: OnlineSVR = msgspec.field(
        default_factory=lambda: OnlineSVR(c=0.002, epsilon=0.05, gamma=0.5, budget=16)
    )
    mean: RunningMean = msgspec.field(default_factory=RunningMean)
    regrets: tuple[float, float, float] = (0.0, 0.0, 0.0)

    def predict(self, x: Array, shared: float) -> list[float]:
        """The mixture's HTER, then each expert's."""
        if not self.mean.count:
            return [shared] * (1 + len(NAMES))
        pa = min(1.0, max(0.0, shared + self.pa.predict_one(x)))
        osvr = min(1.0, max(0.0, shared + self.osvr.predict_one(x)))
        mean = self.mean.predict_one(x)
        a = PRIOR_PA * exp(-SHARPNESS * self.regrets[0])
        b = PRIOR_OSVR * exp(-SHARPNESS * self.regrets[1])
        c = PRIOR_MEAN * exp(-SHARPNESS * self.regrets[2])
        return [(shared + a * pa + b * osvr + c * mean) / (1 + a + b + c), shared, pa, osvr, mean]

    def learn(self, x: Array, predicted: list[float], hter: float) -> None:
        """`predicted` is what `predict` gave."""
        (_, shared, pa, osvr, mean), (a, b, c) = predicted, self.regrets
        error = abs(shared - hter)
        self.regrets = (
            KEEP * a + abs(pa - hter) - error,
            KEEP * b + abs(osvr - hter) - error,
            KEEP * c + abs(mean - hter) - error,
        )
        if self.mean.count < SETTLED or self.mean.count % SAMPLED == 0:
            self.pa.learn_one(x, hter - shared)
            self.osvr.learn_one(x, hter - shared)
        self.mean.learn_one(x, hter)
