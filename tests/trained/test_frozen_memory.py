import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from liveqe.trained.full.memory import FrozenMemory
from liveqe.trained.samples import Text
from tests.support.events import rows

FIXTURE = Path(__file__).parents[1] / "fixtures" / "full-model-2"


def test_a_memory_of_format_2_scores_as_it_did():
    """It has learned 40 simulated rows. `scores.json` has what its own release said of the next three."""
    memory = FrozenMemory(FIXTURE)
    for row, expected in zip(rows(43)[40:], json.loads((FIXTURE / "scores.json").read_text()), strict=True):
        p, median = memory.read(SimpleNamespace(source=Text.of(row.source, False), mt=Text.of(row.mt, False)))
        assert [*p[:, 0], median] == pytest.approx(expected, abs=2e-4)
