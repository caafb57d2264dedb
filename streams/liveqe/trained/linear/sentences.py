"""The features of many sentences' positions, end to end."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from liveqe.compiled import Array
from liveqe.trained.annotation.annotator import SIGNALS, Annotated
from liveqe.trained.linear.features import JOINED, feature_keys
from liveqe.trained.linear.sequence import Features
from liveqe.trained.lookup import look_up

SIGNAL_SCALE = 0.5
STACKED_KEYS = (SIGNALS, SIGNALS + 1)
MAX_FEATURES = 2**22  # which bounds the weights in memory; 10,000 rows have about a million


class Sentences(NamedTuple):
    """`keys` has the binary features. The key of a `real` one is the number of its column."""

    keys: Array
    real: Array
    bounds: Array

    @classmethod
    def of(cls, annotated: Sequence[Annotated], stacked: Sequence[Array] | None = None) -> Sentences:
        """`stacked` has a value for each word, which is a feature of that word and of the next."""
        keys = np.concatenate([feature_keys(each.source, each.mt) for each in annotated])
        real = SIGNAL_SCALE * np.concatenate([each.signals for each in annotated])
        if stacked is not None:
            own = np.concatenate([np.append(words, 0) for words in stacked], dtype=np.float32)
            real = np.column_stack([real, own, np.roll(own, 1)])
        return cls(keys, real, np.cumsum([0, *(len(each.mt) + 1 for each in annotated)]))

    def frequent(self) -> Array:
        """The sorted keys, without the rarest if there are over MAX_FEATURES."""
        keys, counts = map(np.concatenate, zip(*map(np.unique_counts, self.keys.T), strict=True))
        if len(keys) > MAX_FEATURES:
            keys = keys[counts > np.partition(counts, -MAX_FEATURES)[-MAX_FEATURES]]
        return np.sort(np.append(keys, np.arange(self.real.shape[1])))

    def features(self, known: Array) -> Features:
        """An unknown key has the value 0."""
        joined = np.vstack([JOINED, np.ones((self.real.shape[1], 2), bool)])
        rows, values = (np.empty((len(self.keys), len(joined)), kind) for kind in (np.int32, np.float32))
        for k, (keys, value) in enumerate([*((keys, 1) for keys in self.keys.T), *enumerate(self.real.T)]):
            rows[:, k], found = look_up(known, keys)
            values[:, k] = value * found
        return Features(rows, values, joined)
