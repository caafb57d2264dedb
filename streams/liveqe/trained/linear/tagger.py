"""LinearQE's weights, with room for other systems' predictions as features."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise, product
from math import ceil
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file, save_file

from liveqe.compiled import Array
from liveqe.trained.annotation.annotator import SIGNALS
from liveqe.trained.job import Job
from liveqe.trained.linear.mira import averaged, blank, update
from liveqe.trained.linear.sentences import Sentences
from liveqe.trained.linear.sequence import Features, margins, potentials
from liveqe.trained.linear.shelf import Part, Shelf
from liveqe.trained.measures import all_bad, best_threshold

EPOCHS = 18
TRIAL_STEPS = 300_000  # for each point of the grid; if that is not all the epochs, the best gets the rest
STACKED_GAIN = 3  # MIRA learns the stacked features as if they were so much larger
JUDGE_EVERY = 3  # epochs
GRID = tuple(product((0.0003, 0.001), (0.7, 0.85)))  # MIRA's C, and the cost of a missed BAD

_F1_MULT = attrgetter("f1_mult")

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
    def fit(cls, job: Job, parts: Iterable[Part], dev: Sentences, epochs: int = EPOCHS) -> Tagger:
        """Dev picks C, the cost and the epoch."""
        train, trial = Shelf(job, parts), min(epochs, ceil(TRIAL_STEPS / len(job.train)))
        trials = (_judged(job, train, dev, point, trial) for point in GRID)
        best = max(chain.from_iterable(trials), key=_F1_MULT)
        if trial < epochs:
            best = max(_judged(job, train, dev, best.point, epochs), key=_F1_MULT)
        used = best.weights.any(axis=1) | (np.arange(len(train.keys)) == 0)
        return cls(train.keys[used], best.weights[used])


class _Judged(NamedTuple):
    f1_mult: float
    point: tuple[float, float]
    weights: Array


def _judged(
    job: Job, train: Shelf, dev: Sentences, point: tuple[float, float], epochs: int
) -> Iterator[_Judged]:
    """Trains from nothing, with a point of the grid, and gives the weights after every few epochs."""
    mira, rng, step = blank(len(train.keys)), np.random.default_rng(job.options.seed), 0
    judged, bad = dev.features(train.keys), all_bad(job.dev)
    for done in job.track(range(1, epochs + 1), "MIRA, C {:g} and cost {:g}".format(*point)):
        for features, bounds, gold in train.shuffled(rng):
            features.real[:, SIGNALS:] *= STACKED_GAIN
            for start, stop in rng.permutation(list(pairwise(bounds))).tolist():
                update(mira, features, start, gold[start:stop], *point, step)
                step += 1
        if done % JUDGE_EVERY == 0 or done == epochs:
            weights = averaged(mira, step)
            weights[judged.real_rows[SIGNALS:]] *= STACKED_GAIN
            f1_mult, _ = best_threshold(np.concatenate(_margins(weights, judged, dev.bounds)), bad)
            log.debug("C %g, cost %g, epoch %d: F1-mult %.4f", *point, done, f1_mult)
            yield _Judged(f1_mult, point, weights)
