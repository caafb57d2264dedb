"""LinearQE's weights, with room for other systems' predictions as features."""

import logging
from collections.abc import Sequence
from itertools import pairwise, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file, save_file

from liveqe.compiled import Array
from liveqe.trained.annotation.annotator import SIGNALS, Annotated
from liveqe.trained.job import Job
from liveqe.trained.linear.features import JOINED, feature_keys
from liveqe.trained.linear.mira import Mira, epoch
from liveqe.trained.linear.sequence import Features, margins, potentials
from liveqe.trained.measures import all_bad, best_threshold

EPOCHS = 18
SIGNAL_SCALE = 0.5
STACKED_KEYS = (SIGNALS, SIGNALS + 1)
STACKED_GAIN = 3  # MIRA learns the stacked features as if they were so much larger
JUDGE_EVERY = 3  # epochs
GRID = tuple(product((0.0003, 0.001), (0.7, 0.85)))  # MIRA's C, and the cost of a missed BAD

log = logging.getLogger(__name__)


class Sentences(NamedTuple):
    """The features of many sentences' positions, end to end."""

    keys: Array
    values: Array
    joined: Array
    bounds: Array

    @classmethod
    def of(cls, annotated: Sequence[Annotated], stacked: Sequence[Array] | None = None) -> "Sentences":
        """`stacked` has a value for each word, which is a feature of that word and of the next."""
        keys = np.concatenate([feature_keys(each.source, each.mt) for each in annotated])
        real = SIGNAL_SCALE * np.concatenate([each.signals for each in annotated])
        if stacked is not None:
            own = np.concatenate([np.append(words, 0) for words in stacked])
            real = np.column_stack([real, own, np.roll(own, 1)])
        return cls(
            np.hstack([keys, np.broadcast_to(np.arange(real.shape[1]), real.shape)]),
            np.hstack([np.ones(keys.shape), real], dtype=np.float32),
            np.vstack([JOINED, np.ones((real.shape[1], 2), bool)]),
            np.cumsum([0, *(len(each.mt) + 1 for each in annotated)]),
        )

    def features(self, known: Array) -> Features:
        """An unknown key has the value 0."""
        rows = np.minimum(np.searchsorted(known, self.keys), len(known) - 1).astype(np.int32)
        return Features(rows, self.values * (known[rows] == self.keys), self.joined)


def _margins(weights: Array, features: Features, bounds: Array) -> list[Array]:
    return [margins(potentials(weights, features, *span)) for span in pairwise(bounds.tolist())]


class Tagger(NamedTuple):
    keys: Array
    weights: Array

    def margins(self, sentences: Sentences) -> list[Array]:
        return _margins(self.weights, sentences.features(self.keys), sentences.bounds)

    def save(self, folder: Path) -> None:
        save_file(self._asdict(), folder / "linear.safetensors")

    @classmethod
    def load(cls, folder: Path) -> "Tagger":
        return cls(**load_file(folder / "linear.safetensors"))

    @classmethod
    def fit(cls, job: Job, train: Sentences, dev: Sentences, epochs: int = EPOCHS) -> "Tagger":
        """Dev picks C, the cost and the epoch."""
        keys, rows = np.unique(train.keys, return_inverse=True)
        gains = np.where(np.isin(keys, STACKED_KEYS), STACKED_GAIN, 1).astype(np.float32)
        features = Features(rows.astype(np.int32), train.values * gains[rows[0]], train.joined)
        judged = dev.features(keys)
        gold = np.concatenate([np.append(row.bad, 0) for row in job.train]).astype(np.uint8)
        best, bad, count = (-1.0, np.zeros(0)), all_bad(job.dev), len(job.train)
        for c, miss in job.track(GRID, "MIRA"):
            mira, rng = Mira.blank(len(keys)), np.random.default_rng(job.options.seed)
            for done in range(1, epochs + 1):
                epoch(mira, features, train.bounds, gold, rng.permutation(count), c, miss, (done - 1) * count)
                if done % JUDGE_EVERY == 0 or done == epochs:
                    weights = mira.averaged(done * count) * gains[:, None]
                    f1_mult, _ = best_threshold(np.concatenate(_margins(weights, judged, dev.bounds)), bad)
                    log.debug("C %g, cost %g, epoch %d: F1-mult %.4f", c, miss, done, f1_mult)
                    best = max(best, (f1_mult, weights), key=lambda found: found[0])
        used = best[1].any(axis=1) | (np.arange(len(keys)) == 0)
        return cls(keys[used], best[1][used])
