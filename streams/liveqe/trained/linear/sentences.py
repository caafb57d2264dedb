"""The features of many sentences' positions, end to end."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from liveqe.compiled import Array
from liveqe.trained.annotation.annotator import Annotated
from liveqe.trained.linear.features import feature_keys
from liveqe.trained.linear.sequence import Features
from liveqe.trained.lookup import look_up

SIGNAL_SCALE = 0.5
BLOCK = 2**13  # positions


class Sentences(NamedTuple):
    """`keys` has the binary features. The key of a `real` one is the number of its column."""

    keys: Array
    real: Array
    bounds: Array

    @classmethod
    def of(cls, annotated: Sequence[Annotated], *stacked: Sequence[Array]) -> Sentences:
        """Each of `stacked` has a value for each word, which is a feature of that word and of the next."""
        keys = np.concatenate([feature_keys(each.source, each.mt) for each in annotated])
        real = SIGNAL_SCALE * np.concatenate([each.signals for each in annotated])
        for values in stacked:
            own = np.concatenate([np.append(words, 0) for words in values], dtype=np.float32)
            real = np.column_stack([real, own, np.roll(own, 1)])
        return cls(keys, real, np.cumsum([0, *(len(each.mt) + 1 for each in annotated)]))

    def features(self, known: Array) -> Features:
        rows = np.empty(self.keys.shape, np.int32)
        for start in range(0, len(rows), BLOCK):
            rows[start : start + BLOCK] = _rows(known, self.keys[start : start + BLOCK])
        return Features(rows, self.real, _rows(known, np.arange(self.real.shape[1])))


def _rows(known: Array, keys: Array) -> Array:
    """Sorted keys are found far sooner."""
    distinct, inverse = np.unique(keys, return_inverse=True)
    places, found = look_up(known, distinct)
    return np.where(found, places, -1)[inverse]
