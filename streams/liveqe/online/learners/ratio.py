"""The factor that would have made recent predictions add up to the truth."""

import msgspec

KEEP = 0.998  # the weight that a pair keeps with each later one


class Ratio(msgspec.Struct):
    """
    >>> ratio = Ratio()
    >>> ratio.learn(real=30, predicted=10)
    >>> ratio.value(usual=1, prior=10)
    2.0
    """

    real: float = 0.0
    predicted: float = 0.0

    def value(self, usual: float, prior: float) -> float:
        """The `usual` factor counts as much as predictions that add up to `prior`."""
        return (self.real + usual * prior) / (self.predicted + prior)

    def learn(self, real: float, predicted: float) -> None:
        self.real, self.predicted = KEEP * self.real + real, KEEP * self.predicted + predicted
