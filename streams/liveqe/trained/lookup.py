"""Finds hashes in a sorted array of them."""

import numpy as np

from liveqe.compiled import Array


def look_up(known: Array, keys: Array | int) -> tuple[Array, Array]:
    """A place in `known` for each key, and whether the key is really there."""
    places = np.minimum(np.searchsorted(known, keys), len(known) - 1)
    return places, known[places] == keys
