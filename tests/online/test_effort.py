"""`seconds` and `expected_hter`."""

from itertools import islice
from random import Random

import numpy as np
import pytest
from scipy.stats import spearmanr

from liveqe.engine.engine import Engine
from liveqe.logs.log import Log
from liveqe.logs.reading import Row
from liveqe.settings import Settings
from liveqe.simulation.replay import replay
from tests.support.events import changed, rows, segment

PACES = {"thorough": 3.0, "hasty": 0.8, "purist": 1.5}  # seconds a word


def total(engine, user):
    """The predicted seconds for each word of a job."""
    job = rows(50, seed=9, user=user)
    return sum(engine.score(row.segment()).seconds for row in job) / sum(
        len(row.source.split()) for row in job
    )


def timed(seconds):
    engine, rng = Engine(), Random(0)
    for row in rows(600):
        engine.learn(changed(row, seconds=seconds(PACES[row.user] * len(row.source.split()), rng)))
    return engine


@pytest.mark.parametrize("seconds", [None, 0.0])
def test_with_no_times_the_pace_is_a_usual_one(seconds):
    assert 500 < 3_600 / total(timed(lambda *_: seconds), "thorough") < 2_500  # words an hour


def test_a_longer_segment_takes_longer():
    times = [
        Engine().score(segment(source="Save it. " * n, mt="Sichern Sie es. " * n)).seconds
        for n in (0, 1, 10, 400)
    ]
    assert 0 < times[0] < times[1] < times[2] < times[3] < 2 * 3_600


def test_each_editor_has_a_pace_and_an_unknown_one_gets_their_mean():
    engine = timed(lambda seconds, rng: seconds * rng.uniform(0.5, 1.5))
    assert {user: total(engine, user) for user in PACES} == pytest.approx(PACES, rel=0.1)
    assert total(engine, "new") == pytest.approx(np.mean([PACES[row.user] for row in rows(600)]), rel=0.15)


def test_a_break_counts_only_up_to_the_cap():
    lunch, weekend = (
        total(timed(lambda seconds, rng, pause=pause: seconds + pause * (rng.random() < 0.02)), "thorough")
        for pause in (1_800, 200_000)
    )
    assert lunch == weekend < 1.25 * PACES["thorough"]


def test_on_a_real_log_both_add_up(data):
    log = [row for _, row in islice(Log([data / "logs" / "qt21_de-en_smt.jsonl.gz"], Row), 2_000)]
    predictions, labels = zip(*replay(Engine(Settings(tokenized=True)), log), strict=True)
    real = np.array([min(row.seconds, 30 + 6 * sum(map(str.isalnum, row.source.split()))) for row in log])
    seconds = np.array([each.seconds for each in predictions])
    assert spearmanr(seconds, real)[0] > spearmanr([len(row.source) for row in log], real)[0] + 0.05
    assert seconds.reshape(-1, 500).sum(1) == pytest.approx(real.reshape(-1, 500).sum(1), rel=0.1)
    assert sum(each.expected_hter for each in predictions) == pytest.approx(
        sum(each.hter for each in labels), rel=0.05
    )
