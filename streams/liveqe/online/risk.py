"""Bounds the risk of accepting all segments up to each `p_over`, from samples of post-edited segments."""

import numpy as np

from liveqe.compiled import Array, kernel
from liveqe.online.signals import put

P_OVER, OVER, WEIGHT, EDITOR = range(4)  # the columns of a sample
ESTIMATE, BOUND, SAMPLES = range(3)  # the rows of a curve
COUNT, ERRORS, VOLUME = range(3)  # the sums in a bin
BINS = 200
CAUTION = 0.7  # standard errors between the estimate of the risk and its bound
DRIFT = 1.19  # the least margin, since the model goes on changing after the samples were taken
MIN_ERRORS = 3  # with no error in n post-edits, the risk may still be 3 / n
FITTED = BINS // 2  # the bins that the calibration is fitted to: the rest are too far from any threshold
PRIOR_SHIFT, PRIOR_SLOPE = 1.0, 8.0  # the precision of the belief that the model is calibrated already
TRUST = 12.0  # how many errors the calibration counts for, against those seen below a threshold
_LOGITS = np.log((np.arange(BINS) + 0.5) / (BINS - np.arange(BINS) - 0.5))
_CENTRE = -1.5  # the logit at which shift and slope are least entangled


@kernel
def note(samples: Array, place: int, sample: tuple[float, ...]) -> None:
    put(samples[place], 0, sample)


@kernel
def leader_of(samples: Array) -> tuple[int, float]:
    """The editor of most of the samples, if there is one, and their share (Boyer and Moore's vote)."""
    leader = lead = theirs = total = 0
    for n in range(len(samples)):
        if samples[n, WEIGHT]:
            leader = leader if lead else int(samples[n, EDITOR])
            lead, total = lead + (1 if samples[n, EDITOR] == leader else -1), total + 1
    for n in range(len(samples)):
        theirs += samples[n, EDITOR] == leader
    return leader, theirs / max(1, total) if leader else 0.0


def risk_curve(samples: Array, leader: int, counted: float) -> Array:
    """The estimate, the bound and the number of samples at each threshold. `leader`'s count by a factor."""
    sums = _binned(samples, leader, counted)
    return _curve(sums, *_calibrated(sums))


@kernel
def _binned(samples: Array, leader: int, counted: float) -> Array:
    sums = np.zeros((BINS, 3))
    for n in range(len(samples)):
        if samples[n, WEIGHT]:
            k = min(BINS - 1, int(samples[n, P_OVER] * BINS))
            part = counted if samples[n, EDITOR] == leader else 1.0
            sums[k, COUNT] += part
            sums[k, ERRORS] += part * samples[n, OVER]
            sums[k, VOLUME] += part * samples[n, WEIGHT]
    return sums


@kernel
def _calibrated(sums: Array) -> tuple[Array, tuple[float, float, float]]:
    """Each bin's real rate, by a logistic fit of a shift and a slope, and the fit's precision matrix.

    It needs no weights, since nothing but `p_over` and the lottery decides what is post-edited.
    """
    rates, shift, slope = np.empty(BINS), 0.0, 0.0
    for _ in range(6):  # Newton's steps
        a, b, c, to_shift, to_slope = (
            PRIOR_SHIFT,
            0.0,
            PRIOR_SLOPE,
            -PRIOR_SHIFT * shift,
            -PRIOR_SLOPE * slope,
        )
        for k in range(BINS):
            x = _LOGITS[k] - _CENTRE
            rates[k] = rate = 1 / (1 + np.exp(-_LOGITS[k] - shift - slope * x))
            if k < FITTED:
                spread, error = sums[k, COUNT] * rate * (1 - rate), sums[k, ERRORS] - sums[k, COUNT] * rate
                a, b, c = a + spread, b + spread * x, c + spread * x * x
                to_shift, to_slope = to_shift + error, to_slope + error * x
        shift += max(-1.0, min(1.0, (c * to_shift - b * to_slope) / (a * c - b * b)))
        slope += max(-0.3, min(0.3, (a * to_slope - b * to_shift) / (a * c - b * b)))
    return rates, (a, b, c)


@kernel
def _curve(sums: Array, rates: Array, precision: tuple[float, float, float]) -> Array:
    """The calibrated rate over the volume below a threshold, corrected by the errors that were seen there."""
    curve, (a, b, c) = np.empty((3, BINS), np.float32), precision
    count = errors = expected = volume = mass = by_shift = by_slope = 0.0
    for k in range(BINS):
        rate, more = rates[k], sums[k, VOLUME] + 1e-6
        count, errors, expected = (
            count + sums[k, COUNT],
            errors + sums[k, ERRORS],
            expected + sums[k, COUNT] * rate,
        )
        volume, mass, change = volume + more, mass + more * rate, more * rate * (1 - rate)
        by_shift, by_slope = by_shift + change, by_slope + change * (_LOGITS[k] - _CENTRE)
        variance = (
            (c * by_shift**2 - 2 * b * by_shift * by_slope + a * by_slope**2) / (a * c - b * b) / mass**2
        )
        estimate = mass / volume * (errors + TRUST) / (expected + TRUST)
        error = np.sqrt(max(variance, (1 - min(1.0, estimate)) / (errors + TRUST)))
        bound = estimate * max(DRIFT, np.exp(CAUTION * error))
        curve[ESTIMATE, k], curve[SAMPLES, k] = estimate, count
        curve[BOUND, k] = min(1.0, max(bound, MIN_ERRORS / (count + 1e-9)))
    for k in range(BINS - 2, -1, -1):
        if curve[BOUND, k + 1] < curve[BOUND, k]:  # a higher threshold's segments include these
            for row in range(3):
                curve[row, k] = curve[row, k + 1]
    return curve
