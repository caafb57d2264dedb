import json

import numpy as np
import pytest
from scipy.stats import permutation_test

from liveqe.simulation.experiment.protocol import approximate_randomisation
from tests.support.events import changed, rows, write_log
from tests.support.processes import liveqe


def test_approximate_randomisation_agrees_with_scipys_exact_test():
    a, b = np.random.default_rng(3).normal([[0.6], [0]], 1, (2, 12))
    exact = permutation_test((a, b), lambda x, y: np.mean(x - y), permutation_type="samples").pvalue
    assert approximate_randomisation(a, b) == pytest.approx(exact, abs=0.03)


def test_adaptive_models_win_when_the_editor_changes(tmp_path):
    log = [
        changed(row, domain=None, user="radical", post_edit="Ganz anders")
        if n % 2
        else changed(row, domain=None, user="mild")
        for n, row in enumerate(rows(300))
    ]
    found = json.loads(
        liveqe("experiment", write_log(tmp_path / "log.jsonl", log), "--shuffles", 0, "--json").stdout
    )
    assert [result["table"] for result in found["results"]] == ["user change"] * 2
    for result in found["results"]:
        assert result["mae"]["empty OSVR"] < result["mae"]["adaptive OSVR"] < result["mae"]["batch"]
        assert (result["delta_hter"] > 0.5, result["p"]["empty OSVR"] < 0.005) == (True, True)
