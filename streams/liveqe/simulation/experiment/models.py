"""Each model's predictions for a test set, with its settings from a grid search on the training set."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np
from msgspec.structs import replace
from sklearn.model_selection import KFold
from sklearn.svm import SVR

from liveqe.compiled import Array
from liveqe.engine.engine import Engine
from liveqe.online.baseline import SCALE
from liveqe.online.learners.osvr import OnlineSVR
from liveqe.online.learners.pa import PassiveAggressive
from liveqe.online.learners.scaler import CLIP
from liveqe.settings import Settings
from liveqe.simulation.experiment.scenarios import Part
from liveqe.simulation.replay import replay

MODELS = ("mean", "batch", "adaptive PA", "adaptive OSVR", "empty PA", "empty OSVR", "liveqe")
FOLDS = 10
_KERNELS: list[dict[str, Any]] = [
    {"kernel": "linear"},
    {"kernel": "rbf", "gamma": 0.3},
    {"kernel": "rbf", "gamma": 1.5},
]
SVR_GRID = [{"c": c, "epsilon": e} | kernel for c, e, kernel in product((0.03, 0.3), (0.03, 0.1), _KERNELS)]
PA_GRID: list[dict[str, Any]] = [
    {"c": c, "epsilon": e, "first_c": 0.2} for c, e in product((0.001, 0.01, 0.1), (0.01, 0.1))
]


def _svr(settings: dict[str, Any], x: Array, y: Array, test: Array) -> Array:
    return (
        SVR(**{"C" if name == "c" else name: value for name, value in settings.items()})
        .fit(x, y)
        .predict(test)
    )


def _pa(settings: dict[str, Any], x: Array, y: Array, test: Array) -> Array:
    learner = PassiveAggressive(**settings)
    _online(learner, x, y)
    return np.array([learner.predict_one(point) for point in test])


def _online(learner: PassiveAggressive | OnlineSVR, x: Array, y: Array) -> Array:
    """Each point is predicted, and then learned."""
    predicted = []
    for point, label in zip(x, y.tolist(), strict=True):
        predicted.append(learner.predict_one(point))
        learner.learn_one(point, label)
    return np.array(predicted)


def _cross_validated(model: Any, x: Array, y: Array, settings: dict[str, Any]) -> float:
    folds = KFold(FOLDS, shuffle=True, random_state=0).split(x)
    return sum(np.abs(model(settings, x[train], y[train], x[test]) - y[test]).sum() for train, test in folds)


class Tuned:
    """OSVR finds the batch SVR's solution, so one search serves both."""

    def __init__(self, train: Part, settings: Settings) -> None:
        self._train, self._settings = train, settings
        raw = np.array([instance.features for instance in train.instances])
        self._mean, self._spread = raw.mean(0), raw.std(0) + 1e-9
        self._x, self._y = self._points(train)
        self._svr = min(SVR_GRID, key=partial(_cross_validated, _svr, self._x, self._y))
        self._pa = min(PA_GRID, key=partial(_cross_validated, _pa, self._x, self._y))

    def errors(self, test: Part) -> Array:
        """A row of absolute errors for each of `MODELS`."""
        x, y = self._points(test)
        both = np.vstack([self._x, x]), np.append(self._y, y)
        predicted = [np.full(len(y), self._y.mean()), _svr(self._svr, self._x, self._y, x)]
        for points, labels in (both, (x, y)):
            for learner in (PassiveAggressive(**self._pa), OnlineSVR(**self._svr, budget=len(labels))):
                predicted.append(_online(learner, points, labels)[-len(y) :])
        rows = (
            replace(each.row, segment_id=str(n))
            for n, each in enumerate(self._train.instances + test.instances)
        )
        ours = [prediction.hter for prediction, _ in replay(Engine(self._settings), rows)][-len(y) :]
        return np.abs(np.clip([*predicted, np.array(ours)], 0, 1) - y)

    def _points(self, part: Part) -> tuple[Array, Array]:
        z = (np.array([instance.features for instance in part.instances]) - self._mean) / self._spread
        return SCALE * np.clip(z, -CLIP, CLIP), np.array([instance.hter for instance in part.instances])
