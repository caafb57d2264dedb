"""LinearQE's weights, with room for other systems' predictions as features."""

import logging
from itertools import pairwise, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file, save_file

from liveqe.compiled import Array
from liveqe.trained.annotation.annotator import SIGNALS
from liveqe.trained.job import Job
from liveqe.trained.linear.features import JOINED
from liveqe.trained.linear.mira import Mira, epoch
from liveqe.trained.linear.sentences import STACKED_KEYS, Sentences
from liveqe.trained.linear.sequence import Features, margins, potentials
from liveqe.trained.measures import all_bad, best_threshold

EPOCHS = 18
STACKED_GAIN = 3  # MIRA learns the stacked features as if they were so much larger
JUDGE_EVERY = 3  # epochs
GRID = tuple(product((0.0003, 0.001), (0.7, 0.85)))  # MIRA's C, and the cost of a missed BAD

log = logging.getLogger(__name__)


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
    def load(cls, folder: Path) -> Tagger:
        return cls(**load_file(folder / "linear.safetensors"))

    @classmethod
    def fit(cls, job: Job, train: Sentences, dev: Sentences, epochs: int = EPOCHS) -> Tagger:
        """Dev picks C, the cost and the epoch."""
        keys = train.frequent()
        gains = np.where(np.isin(keys, STACKED_KEYS), STACKED_GAIN, 1).astype(np.float32)
        features, judged = train.features(keys), dev.features(keys)
        features.values[:, len(JOINED) + SIGNALS :] *= STACKED_GAIN
        gold = np.concatenate([np.append(row.bad, 0) for row in job.train]).astype(np.uint8)
        best, bad, count = (-1.0, np.zeros(0)), all_bad(job.dev), len(job.train)
        for c, miss in job.track(GRID, "MIRA"):
            mira, rng = Mira.blank(len(keys)), np.random.default_rng(job.options.seed)
            for done in range(1, epochs + 1):
                epoch(mira, features, train.bounds, gold, rng.permutation(count), c, miss, (done - 1) * count)
                if done % JUDGE_EVERY == 0 or done == epochs:
                    weights: Array = mira.averaged(done * count) * gains[:, None]
                    f1_mult, _ = best_threshold(np.concatenate(_margins(weights, judged, dev.bounds)), bad)
                    log.debug("C %g, cost %g, epoch %d: F1-mult %.4f", c, miss, done, f1_mult)
                    best = max(best, (f1_mult, weights), key=lambda found: found[0])
        used = best[1].any(axis=1) | (np.arange(len(keys)) == 0)
        return cls(keys[used], best[1][used])
