"""Numbers the words and tags that the network has embeddings for."""

from collections.abc import Sequence

import numpy as np

from liveqe.compiled import Array
from liveqe.trained.annotation.annotator import ENDING, SPELLING, Annotated
from liveqe.trained.annotation.syntax import RELATION, TAG
from liveqe.trained.lookup import look_up

# The side and the column of each embedding.
COLUMNS = ((0, SPELLING), (0, TAG), (1, SPELLING), (1, TAG), (0, RELATION), (1, RELATION), (1, ENDING))
EDGE, UNKNOWN, FIRST = range(3)
MIN_COUNT = 2


def vocabularies_of(annotated: Sequence[Annotated]) -> list[Array]:
    """The sorted hashes for each embedding."""
    counted = (
        np.unique(np.concatenate([each[side][:, column] for each in annotated]), return_counts=True)
        for side, column in COLUMNS
    )
    return [np.union1d(hashes[counts >= MIN_COUNT], [0]) for hashes, counts in counted]


def numbered(vocabulary: Array, hashes: Array) -> Array:
    places, found = look_up(vocabulary, hashes)
    return np.where(found, places + FIRST, UNKNOWN)
