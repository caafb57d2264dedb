"""Running z-scores."""

import numpy as np

from liveqe.compiled import Array, kernel

COUNT, MEAN, SQUARES = range(3)
CLIP = 4.0  # a feature that has been constant would otherwise give a huge score when it first moves


def new_moments(features: int) -> Array:
    return np.zeros((3, features))


@kernel
def scale(moments: Array, x: Array, learn: bool) -> Array:
    """Scales a point by the points so far and itself. Learners store the scaled point, which never moves."""
    z = np.empty(len(x))
    for k in range(len(x)):
        count = moments[COUNT, k] + 1
        mean = moments[MEAN, k] + (x[k] - moments[MEAN, k]) / count
        squares = moments[SQUARES, k] + (x[k] - moments[MEAN, k]) * (x[k] - mean)
        z[k] = min(CLIP, max(-CLIP, (x[k] - mean) / np.sqrt(squares / count + 1e-9)))
        if learn:
            moments[COUNT, k], moments[MEAN, k], moments[SQUARES, k] = count, mean, squares
    return z
