"""How the errors fell as the replay went on, and whether the probabilities were true."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from liveqe.events import Label, Prediction
from liveqe.online.adaptive import Adaptive

BINS = 10
MAX_STEPS, MIN_STEP_ROWS = 30, 25  # of a learning curve
PROMISES = "hter", "p_no_edit", "p_bad"


class Accuracy:
    def __init__(self, rows: int) -> None:
        self._rows, steps = rows, max(1, min(MAX_STEPS, rows // MIN_STEP_ROWS))
        self._curves = np.zeros((steps, 1 + len(Adaptive.learners)))  # rows, and each learner's error
        self._bins = np.zeros((len(PROMISES), BINS, 3))  # cases, predicted, real

    def add(self, rank: int, learners: Sequence[float], prediction: Prediction, label: Label) -> None:
        step = rank * len(self._curves) // self._rows
        self._curves[step] += 1, *(abs(label.hter - hter) for hter in learners)
        sentence = (prediction.hter, label.hter), (prediction.p_no_edit or 0, label.hter == 0)
        for bins, (said, real) in zip(self._bins, sentence, strict=False):
            bins[min(BINS - 1, int(said * BINS))] += 1, said, real
        tags = zip(prediction.words or (), label.tags, strict=True)
        words = np.array([(1, word.p_bad, tag == "BAD") for word, tag in tags], float).reshape(-1, 3)
        np.add.at(self._bins[-1], np.minimum(BINS - 1, (words[:, 1] * BINS).astype(int)), words)

    def merge(self, other: Accuracy) -> None:
        self._curves += other._curves
        self._bins += other._bins

    def curves(self) -> list[dict[str, Any]]:
        steps = zip(np.cumsum(self._curves[:, 0]).tolist(), self._curves.tolist(), strict=True)
        return [
            {
                "rows": int(seen),
                "mae": {name: error / rows for name, error in zip(Adaptive.learners, errors, strict=True)},
            }
            for seen, (rows, *errors) in steps
            if rows
        ]

    def calibration(self) -> dict[str, list[dict[str, float]]]:
        return {
            name: [{"cases": int(n), "predicted": said / n, "real": real / n} for n, said, real in bins if n]
            for name, bins in zip(PROMISES, self._bins.tolist(), strict=True)
        }
