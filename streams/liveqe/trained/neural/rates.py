"""For each of `linear`'s features, how often a word that has it was BAD, and how often it was dropped."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from liveqe.compiled import Array
from liveqe.labels.ter import BAD_WORD
from liveqe.online.targets import LOST_WORD
from liveqe.trained.annotation.annotator import Annotated
from liveqe.trained.linear.features import JOINED, feature_keys
from liveqe.trained.lookup import look_up

COUNTED = (BAD_WORD, LOST_WORD)
RATES = len(JOINED) * len(COUNTED)
PRIOR = 4.0  # the words at the mean rate that each feature starts with
SCALE = 4.0


class Rates(NamedTuple):
    """`values` has a row for each of the sorted `keys`: how far its rates are from the mean."""

    keys: Array
    values: Array

    def read(self, annotated: Annotated) -> Array:
        rows, found = look_up(self.keys, _keys(annotated))
        return (self.values[rows] * found[..., None]).reshape(-1, RATES)


NO_RATES = Rates(np.zeros(1, np.int64), np.zeros((1, len(COUNTED)), np.float16))


def learn_rates(
    annotated: Sequence[Annotated], targets: Sequence[Array], folds: Sequence[int]
) -> tuple[Rates, list[Array]]:
    """The rates, and what each sentence reads from those of the other folds."""
    keys, rows = np.unique(np.concatenate(list(map(_keys, annotated))), return_inverse=True)
    lengths, labels = list(map(len, targets)), np.concatenate(targets)[:, COUNTED]
    amounts, fold_of = (
        np.column_stack([np.ones(len(labels)), labels - labels.mean(0)]),
        np.repeat(folds, lengths),
    )

    def sums(words: Array | slice) -> Array:
        weights = (np.repeat(column, len(JOINED)) for column in amounts[words].T)
        return np.column_stack([np.bincount(rows[words].ravel(), each, len(keys)) for each in weights])

    whole, unseen = sums(slice(None)), np.empty((len(rows), RATES), np.float16)
    for words in (fold_of == fold for fold in set(folds)):
        unseen[words] = _shrunk(whole - sums(words))[rows[words]].reshape(-1, RATES)
    return Rates(keys, _shrunk(whole)), np.split(unseen, np.cumsum(lengths)[:-1])


def _keys(annotated: Annotated) -> Array:
    return feature_keys(annotated.source, annotated.mt)[:-1]


def _shrunk(sums: Array) -> Array:
    return (SCALE * sums[:, 1:] / (sums[:, :1] + PRIOR)).astype(np.float16)
