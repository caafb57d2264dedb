"""From the ranker's outputs to the chances that are published. Two rules hold whatever it has learned."""

import numpy as np

from liveqe.compiled import Array, inner, kernel
from liveqe.online.heads.suggestions.candidates import END, ORIGIN, SIZE, START
from liveqe.online.heads.suggestions.record import CONTEXTS, HELPED, REFUSED

LISTED = 0.3  # the least chance of helping that is published
CAUTION = 1.3  # how much the chance of harming counts against that of helping
PATIENCE, PER_SUCCESS = 2, 0.5  # the refusals in a row that a fix survives, and for the root of its successes
AFTER_PATIENCE = 0.3  # what each further one leaves of its chance
RATE, NET, SAME_SOURCE, SAME_MT = map(
    ORIGIN.index, ("rate.phrase", "match.net", "match.same_source", "match.same_mt")
)
AGREED = 1.4  # the net vote of two post-edits that made a fix, if none left it


@inner
def _at_least(signals: Array) -> float:
    """The chance that counts alone give: of the phrase, or of the post-edits of this very segment."""
    agreed = signals[SAME_SOURCE] * signals[SAME_MT] > 0 and signals[NET] > AGREED
    return max(2 * signals[RATE] / 3 - 1, agreed * (signals[NET] / 2) ** 2)


@kernel
def shortlist(rows: Array, signals: Array, sums: Array, p: Array, bar: float) -> Array:
    """A row for each candidate that is likely enough to list: whether it passes the bar, about how many
    edits it should save, its chance of helping, and its number.

    A fix that editors make nearly every time is likely, and one that they keep refusing is not.
    """
    listed, count = np.empty((len(p), 4)), 0
    for n in range(len(p)):
        own, helps = sums[n * CONTEXTS], max(1.0 * p[n, 0], _at_least(signals[n]))
        harms = min(1.0 * p[n, 1], 1 - helps) * (1 - helps) / max(1e-6, 1 - p[n, 0])
        patience = PATIENCE + PER_SUCCESS * np.sqrt(max(0.0, own[HELPED]))
        if own[REFUSED] > patience:
            left = helps * AFTER_PATIENCE ** (own[REFUSED] - patience)
            helps, harms = left, harms + helps - left
        margin, size = helps - CAUTION * harms, max(rows[n, SIZE], rows[n, END] - rows[n, START])
        if helps >= LISTED:
            listed[count, 0], listed[count, 1] = (
                margin >= bar,
                margin * np.sqrt(size) if margin > 0 else margin,
            )
            listed[count, 2], listed[count, 3], count = helps, n, count + 1
    return listed[:count]
