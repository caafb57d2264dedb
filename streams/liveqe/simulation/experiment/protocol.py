"""Runs the scenarios, and tests each model against the batch one."""

from collections.abc import Iterable
from statistics import fmean

import msgspec
import numpy as np

from liveqe.compiled import Array
from liveqe.settings import Settings
from liveqe.simulation.experiment.models import MODELS, Tuned
from liveqe.simulation.experiment.scenarios import SAME, Scenario
from liveqe.trained.measures import correlation

TRIALS = 2_000
SIGNIFICANT = 0.005


class Result(msgspec.Struct):
    """`p` is the chance of so large a difference from the batch model's MAE, were the two alike."""

    table: str
    train: str
    test: str
    delta_hter: float
    mae: dict[str, float]
    p: dict[str, float]


def approximate_randomisation(a: Array, b: Array) -> float:
    """Two-sided, on paired errors."""
    difference = a - b
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (TRIALS, len(a)))
    return float((1 + np.sum(np.abs(signs @ difference) >= abs(difference.sum()) - 1e-12)) / (1 + TRIALS))


def results(scenarios: Iterable[Scenario], settings: Settings) -> list[Result]:
    """With several shuffles the MAE is their mean. Their test sets overlap, so `p` is that of the first."""
    tuned: dict[int, Tuned] = {}
    found = []
    for table, splits in scenarios:
        tuned |= {id(train): Tuned(train, settings) for train, _ in splits if id(train) not in tuned}
        errors = [tuned[id(train)].errors(test) for train, test in splits]
        mae = dict(zip(MODELS, np.hstack(errors).mean(1).tolist(), strict=True))
        first = dict(zip(MODELS, errors[0], strict=True))
        p = {name: approximate_randomisation(own, first["batch"]) for name, own in first.items()}
        delta = fmean(abs(train.hter - test.hter) for train, test in splits)
        found.append(Result(table, splits[0][0].name, splits[0][1].name, delta, mae, p))
    return found


def correlations(found: list[Result]) -> dict[str, float]:
    """Of ΔHTER with each model's MAE, over the changes of user and domain."""
    changes = [result for result in found if result.table != SAME]
    deltas = np.array([result.delta_hter for result in changes])
    names = MODELS if len(changes) > 2 else ()
    return {name: correlation(deltas, np.array([result.mae[name] for result in changes])) for name in names}
