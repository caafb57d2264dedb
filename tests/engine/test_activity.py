"""The console's sums, against the engine's own outputs."""

import pytest

from liveqe.engine import activity
from liveqe.engine.engine import DAY, Engine
from liveqe.engine.exports import engine_of
from liveqe.engine.names import editor_of
from liveqe.engine.overview import Day, Group, activity_of, previews
from liveqe.engine.transfer import units_of
from liveqe.settings import Policy, Settings
from liveqe.simulation.replay import replay
from tests.support.events import changed, rows


def listed(engine, kind):
    return [each for each in activity_of(engine, None) if isinstance(each, kind)]


def total(found, name):
    return sum(getattr(each, name) for each in found)


def test_the_sums_follow_from_the_outputs_and_outlast_an_export_and_an_erasure():
    engine, played = Engine(), []
    for day in (1, 2):
        engine.advance(day * DAY)
        played += replay(engine, rows(300, day, document=str(day), engine="mt"), blind=True)
    learned = [(p, label) for p, label in played if p.decision != "accept"]
    checked = [label.hter > 0.1 for p, label in learned if "audit" in p.flags]
    expected = {
        "segments": 600,
        "accepted": 600 - len(learned),
        "post_edits": len(learned),
        "error": sum(abs(p.hter - label.hter) for p, label in learned),
        "mean_error": sum(each.learners["mean"] * each.post_edits for each in engine.streams()),
        "checked": len(checked),
        "over": sum(checked),
        "allowed": 0.1 * len(checked),
    }
    assert expected["accepted"] and checked
    engine.forget(editor_of(None, "hasty"))
    engine = engine_of(units_of(engine))
    for kind in Group, Day:
        assert {name: total(listed(engine, kind), name) for name in expected} == pytest.approx(expected)
    assert [(day.date, day.segments) for day in listed(engine, Day)] == [
        ("1970-01-02", 300),
        ("1970-01-03", 300),
    ]
    assert {group.user for group in listed(engine, Group)} == {"", "thorough", "purist"}


def test_the_history_is_bounded(monkeypatch):
    monkeypatch.setattr(activity, "MAX_DAYS", 3)
    monkeypatch.setattr(activity, "MAX_GROUPS", 4)
    engine = Engine()
    for n, row in enumerate(rows(10), 1):
        engine.advance(n * DAY)
        engine.predict(changed(row.segment(), engine=str(n)))
    assert [group.segments for group in listed(engine, Group)] == [1, 1, 1, 1, 6]
    assert len(listed(engine, Day)) == 3


def test_a_preview_is_near_what_the_risk_then_accepts():
    engine, log = Engine(Settings(policy=Policy(risk=0))), rows(1_200)
    for row in log[:900]:
        engine.learn(row)
    (none,), (some,) = (previews(engine, None, risk) for risk in (0, 0.2))
    engine.configure(Settings(policy=Policy(risk=0.2)))
    accepted = [engine.score(row.segment()).decision == "accept" for row in log[900:]]
    assert none.accepted_share == 0 < some.accepted_share == pytest.approx(sum(accepted) / 300, abs=0.1)
