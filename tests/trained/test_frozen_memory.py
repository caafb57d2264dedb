import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from liveqe.trained.memory import FrozenMemory, jackknifed, learn_memory
from liveqe.trained.samples import Text
from tests.support.events import rows

FIXTURE = Path(__file__).parents[1] / "fixtures" / "full-model-2"


def test_a_memory_of_format_2_scores_as_it_did():
    """It has learned 40 simulated rows. `scores.json` has what its own release said of the next three."""
    memory = FrozenMemory(FIXTURE)
    for row, expected in zip(rows(43)[40:], json.loads((FIXTURE / "scores.json").read_text()), strict=True):
        p, median = memory.read(SimpleNamespace(source=Text.of(row.source, False), mt=Text.of(row.mt, False)))
        assert [*p[:, 0], median] == pytest.approx(expected, abs=2e-4)


def test_a_training_row_is_read_by_a_memory_of_the_other_folds(job, tmp_path):
    learn_memory([row for row in job.dev if row.fold(2)], tmp_path)
    memory, found = FrozenMemory(tmp_path), jackknifed(job.dev, 2)
    same = [p == pytest.approx(memory.read(row)[0], abs=1e-4) for row, p in zip(job.dev, found, strict=True)]
    assert same == [not row.fold(2) for row in job.dev]
