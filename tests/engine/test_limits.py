"""Work is bounded, and so is what a tenant may hold."""

import pytest

from liveqe.engine import journal
from liveqe.engine.answers import Pending, Refusal
from liveqe.engine.engine import DAY, Engine
from liveqe.engine.journal import Arrival
from liveqe.engine.partition import EngineFailed
from liveqe.engine.shard import Shard
from liveqe.engine.stored.records import Events
from liveqe.errors import OverQuota
from liveqe.events import Label, Prediction, Rejected
from liveqe.settings import Settings
from tests.support.driven import Driven
from tests.support.events import FIXED, MT, SOURCE, post_edit, rows, segment

LONG = "Wort " * 1_000


def published(driven, kind):
    return [output for output in driven.outputs if isinstance(output, kind)]


def test_a_segment_takes_on_few_long_post_edits_and_ticks_do_the_rest_in_order():
    driven, users = Driven(), [f"editor {n}" for n in range(30)]
    driven.send(*(post_edit(LONG, user=user) for user in users), post_edit(segment_id="other"))
    driven.send(segment())
    assert 1 <= len(published(driven, Label)) <= 3
    driven.restart()
    before = len(driven.outputs)
    driven.send(segment(segment_id="other"))
    assert [output.segment_id for output in driven.outputs[before:]] == ["other", "other"]
    assert driven.settle() >= 9
    assert [label.user for label in published(driven, Label) if label.segment_id == "1"] == users
    assert driven.engine.join.waiting == 0


def test_a_revision_does_not_overtake_the_version_that_is_still_due():
    driven = Driven()
    driven.send(*(post_edit(LONG, user=user) for user in "bcdefa"))
    assert driven.send(segment(), post_edit(MT))[1] == Pending()
    driven.settle()
    assert (driven.outputs[-1].user, driven.outputs[-1].hter) == ("a", 0)


def test_many_expiries_are_spread_over_records():
    driven = Driven()
    driven.send(*(post_edit(segment_id=str(n)) for n in range(9_000)))
    driven.restart()
    driven.time += 31 * DAY
    driven.send(segment(segment_id="8999"))
    assert 0 < len(published(driven, Rejected)) < 5_000
    driven.settle()
    assert [each.cause for each in published(driven, Rejected)] == ["expired"] * 9_000


def test_a_waiting_post_edit_that_breaks_the_engine_is_rejected_alone(monkeypatch):
    def learn(self, taught, *lesson, learn=Shard.learn):
        assert taught.post_edit != "POISON"
        learn(self, taught, *lesson)

    monkeypatch.setattr(Shard, "learn", learn)
    first, second = Driven(), Driven()
    for driven in (first, second):
        driven.send(post_edit("POISON", user="b"), post_edit())
    with pytest.raises(EngineFailed) as failure:
        first.send(segment())
    second.apply(Events([Arrival.of(segment())]), {failure.value.spot: "it failed"})
    assert [type(output) for output in second.outputs] == [Prediction, Rejected, Label]
    assert not second.engine.join.waiting


def test_records_are_cut_by_their_work():
    assert len(list(journal.pack((Arrival.of(post_edit(LONG * 2)), 10_000) for _ in range(10)))) == 10
    assert len(list(journal.pack((Arrival.of(row), 300) for row in rows(200)))) == 1


@pytest.mark.parametrize(
    ("quota", "events"),
    [
        ("max_shards", [segment(target_lang=tag) for tag in ("de", "fr", "it")]),
        ("max_streams", [post_edit(source=SOURCE, mt=MT, segment_id=name, domain=name) for name in "xyz"]),
        ("max_waiting", [post_edit(segment_id=name) for name in "xyz"]),
    ],
)
def test_a_quota_refuses_what_is_new_for_that_tenant_alone(quota, events):
    driven = Driven(**{quota: 2})
    driven.send(*events[:2])
    driven.restart()
    before = driven.export()
    (refusal,) = driven.send(events[2])
    assert f"--{quota.replace('_', '-')}" in refusal.error
    assert driven.outputs[-1].cause == "quota"
    assert driven.export() == before
    assert not isinstance(driven.send(events[0])[0], Refusal)
    events[2].tenant = "another"
    assert not isinstance(driven.send(events[2])[0], Refusal)


def test_the_library_raises_at_a_quota_and_scoring_needs_none():
    engine = Engine(Settings(max_shards=1))
    engine.learn(post_edit(FIXED, source=SOURCE, mt=MT))
    with pytest.raises(OverQuota):
        engine.predict(segment(target_lang="fr"))
    assert engine.score(segment(target_lang="fr")).learned_from == 0
