"""A predicted distribution of HTER: P(HTER <= edge) at fixed edges, linear in between."""

import numpy as np

from liveqe.compiled import Array, kernel

EDGES = np.array([0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.999])
EDGE_NAMES = tuple(f"at_most_{edge:g}" for edge in EDGES)


@kernel
def monotone(row: Array) -> Array:
    """The distribution nearest to a row of separate estimates for each edge."""
    p, cdf, highest, lowest = row[0], np.zeros(len(EDGES)), 0.0, 1.0
    for k in range(len(p)):
        highest, lowest = max(highest, p[k]), min(lowest, p[-1 - k])
        cdf[k] += highest / 2
        cdf[-1 - k] += lowest / 2
    return cdf


@kernel
def quantile(cdf: Array, level: float) -> float:
    if level <= cdf[0]:
        return 0.0
    for k in range(1, len(cdf)):
        if level <= cdf[k]:
            return EDGES[k] - (EDGES[k] - EDGES[k - 1]) * (cdf[k] - level) / (cdf[k] - cdf[k - 1])
    return 1.0


@kernel
def exceedance(cdf: Array, hter: float) -> float:
    """The probability of a higher HTER."""
    for k in range(1, len(cdf)):
        if hter <= EDGES[k]:
            return 1 - cdf[k] + (cdf[k] - cdf[k - 1]) * (EDGES[k] - hter) / (EDGES[k] - EDGES[k - 1])
    return 1 - cdf[-1] if hter < 1 else 0.0


@kernel
def at_most(hter: float) -> Array:
    """The distribution that is sure of a label, as a row of targets."""
    row = np.empty((1, len(EDGES)), np.float32)
    for k in range(len(EDGES)):
        row[0, k] = hter <= EDGES[k]
    return row
