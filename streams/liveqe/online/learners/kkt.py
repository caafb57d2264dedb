"""The exact incremental step of support vector regression (Ma, Theiler and Perkins 2003).

One sample's coefficient is driven up or down while the support set compensates, so that every other sample
keeps its KKT condition. The paper updates an inverse matrix, which drifts and fails on duplicate points.
Here the support set's kernel matrix has a Cholesky factor, and the caller adds a tiny ridge to the diagonal.
"""

import numpy as np

from liveqe.compiled import Array, inner, nested

THETA, MARGIN, SET = range(3)  # the rows of `duals`: coefficient, f(x) - y, and the set, signed like theta
REMAINING, SUPPORT, ERROR, OUTSIDE = range(4)
TINY = 1e-12


@inner
def _forward(factor: Array, size: int, x: Array) -> None:
    for i in range(size):
        total = x[i]
        for k in range(i):
            total -= factor[i, k] * x[k]
        x[i] = total / factor[i, i]


@inner
def _enter(gram: Array, factor: Array, support: Array, size: int, sample: int) -> int:
    row, pivot = factor[size], gram[sample, sample]
    for k in range(size):
        row[k] = gram[sample, support[k]]
    _forward(factor, size, row)
    for k in range(size):
        pivot -= row[k] * row[k]
    row[size], support[size] = np.sqrt(max(pivot, TINY)), sample
    return size + 1


@inner
def _leave(factor: Array, support: Array, size: int, sample: int) -> int:
    """Deletes the sample's row, and rotates the rest back into a triangle."""
    place = 0
    while support[place] != sample:
        place += 1
    for i in range(place, size - 1):
        support[i] = support[i + 1]
        for k in range(i + 2):
            factor[i, k] = factor[i + 1, k]
    for k in range(place, size - 1):
        norm = np.sqrt(factor[k, k] ** 2 + factor[k, k + 1] ** 2)
        cos, sin = factor[k, k] / norm, factor[k, k + 1] / norm
        for i in range(k, size - 1):
            a, b = factor[i, k], factor[i, k + 1]
            factor[i, k], factor[i, k + 1] = cos * a + sin * b, cos * b - sin * a
    return size - 1


@inner
def _rates(
    gram: Array, factor: Array, support: Array, size: int, sample: int, sign: float, rates: Array
) -> float:
    """Fills in how fast each theta and margin moves as the sample's does. Returns the bias's rate."""
    theta, margin, beta, ones = rates[THETA], rates[MARGIN], rates[2], rates[3]
    for i in range(len(theta)):
        theta[i], margin[i] = 0.0, sign
    if size == 0:
        return sign  # nothing can compensate, so only the bias moves
    for k in range(size):
        beta[k], ones[k] = gram[sample, support[k]], 1.0
    _forward(factor, size, beta)
    _forward(factor, size, ones)
    crossed = squared = 0.0
    for k in range(size):
        crossed, squared = crossed + beta[k] * ones[k], squared + ones[k] * ones[k]
    bias = (1.0 - crossed) / squared
    for k in range(size):
        beta[k] = -sign * (beta[k] + bias * ones[k])
    for i in range(size - 1, -1, -1):
        theta[support[i]] = solved = beta[i] / factor[i, i]
        for k in range(i):
            beta[k] -= factor[i, k] * solved
    theta[sample] = sign
    for i in range(len(margin)):
        margin[i] = sign * (bias + gram[sample, i])
    for k in range(size):
        row, rate = gram[support[k]], theta[support[k]]
        for i in range(len(margin)):
            margin[i] += rate * row[i]
    return sign * bias


@inner
def _next_move(duals: Array, rates: Array, c: float, epsilon: float) -> tuple[float, int, float]:
    """The shortest step after which a sample must change sets: its length, the sample and the new set."""
    shortest, who, target = np.inf, -1, 0.0
    for i in range(rates.shape[1]):
        kind, side = abs(duals[SET, i]), np.sign(duals[SET, i])
        if kind == SUPPORT:
            speed, size = side * rates[THETA, i], side * duals[THETA, i]
            room, to = (c - size, side * ERROR) if speed > 0 else (size, 0.0)
            speed = abs(speed)
        elif kind == ERROR:
            speed, room, to = side * rates[MARGIN, i], -epsilon - side * duals[MARGIN, i], side * SUPPORT
        elif kind == REMAINING:
            side = np.sign(rates[MARGIN, i])
            speed, room, to = abs(rates[MARGIN, i]), epsilon - side * duals[MARGIN, i], -side * SUPPORT
        else:
            continue
        if speed > TINY and max(room, 0.0) < shortest * speed:
            shortest, who, target = max(room, 0.0) / speed, i, to
    return shortest, who, target


@nested
def drive(
    gram: Array, factor: Array, support: Array, duals: Array,
    count: int, size: int, sample: int, leaving: bool, c: float, epsilon: float,
) -> tuple[int, float]:  # fmt: skip
    """Takes a sample into its set, or its theta to zero.

    Returns the support set's size and the bias's change.
    """
    if abs(duals[SET, sample]) == SUPPORT:
        size = _leave(factor, support, size, sample)
    duals[SET, sample] = OUTSIDE
    sign = -np.sign(duals[THETA if leaving else MARGIN, sample])
    rates, shift = np.empty((4, count)), 0.0
    for _ in range(100 * count + 100):
        to_bound = (0.0 if leaving else c) - sign * duals[THETA, sample]
        to_margin = np.inf if leaving else -epsilon - sign * duals[MARGIN, sample]
        if to_bound <= TINY * c or to_margin <= TINY:
            break
        bias_rate = _rates(gram, factor, support, size, sample, sign, rates)
        step, who, target = _next_move(duals, rates, c, epsilon)
        own = min(to_bound if size else np.inf, to_margin / max(sign * rates[MARGIN, sample], TINY))
        for i in range(count):
            duals[THETA, i] += min(own, step) * rates[THETA, i]
            duals[MARGIN, i] += min(own, step) * rates[MARGIN, i]
        shift += min(own, step) * bias_rate
        if own <= step:
            break
        if abs(target) == SUPPORT:
            size = _enter(gram, factor, support, size, who)
        else:
            size = _leave(factor, support, size, who)
            duals[THETA, who] = np.sign(target) * c
        duals[SET, who] = target
    else:
        raise ArithmeticError("the support set does not settle")
    weight = abs(duals[THETA, sample])
    if leaving or weight <= TINY * c:
        duals[THETA, sample], duals[SET, sample] = 0.0, OUTSIDE if leaving else REMAINING
    elif weight >= c * (1 - TINY):
        duals[THETA, sample], duals[SET, sample] = sign * c, sign * ERROR
    else:
        duals[SET, sample], size = sign * SUPPORT, _enter(gram, factor, support, size, sample)
    return size, shift


@nested
def centre(duals: Array, count: int, size: int, c: float, epsilon: float) -> tuple[int, float]:
    """With every theta at a bound, a range of biases is optimal. Takes its middle, as libsvm does."""
    low, high = -np.inf, np.inf
    for i in range(count):
        bound = np.round(duals[THETA, i] / c)
        if abs(duals[THETA, i] / c - bound) > 1e-8:
            return size, 0.0
        if bound >= 0:
            high = min(high, epsilon * (1 - 2 * bound) - duals[MARGIN, i])
        if bound <= 0:
            low = max(low, -epsilon * (1 + 2 * bound) - duals[MARGIN, i])
    for i in range(count):
        bound = np.round(duals[THETA, i] / c)
        duals[THETA, i], duals[SET, i] = bound * c, bound * ERROR
        duals[MARGIN, i] += (low + high) / 2
    return 0, (low + high) / 2
