"""The cases that real platforms send."""

from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from liveqe.engine.engine import DAY, Engine, Ignored, Pending
from liveqe.engine.join import Ambiguous
from liveqe.errors import InvalidInput
from liveqe.events import Label, Rejected
from liveqe.settings import Settings
from tests.support.events import FIXED, MT, SOURCE, changed, post_edit, reply, rows, segment


@pytest.fixture(params=["in memory", "on disk"])
def engine(request, monkeypatch):
    if request.param == "on disk":
        monkeypatch.setattr("liveqe.engine.join.ledger.PAGE_ROWS", 1)
    engine = Engine()
    engine.outputs = []
    return engine


def published(engine, kind):
    return [output for output in engine.outputs if isinstance(output, kind)]


def counts(engine):
    return {stream.user: stream.post_edits for stream in engine.streams()}


@pytest.mark.parametrize("field", [{"document": "b"}, {"target_lang": "fr-CA"}, {"tenant": "other"}])
def test_the_whole_identity_joins(engine, field):
    one = {"document": "a", "target_lang": "fr-FR"}
    first, second = engine.predict(segment(**one)), engine.predict(segment(**one | field))
    assert engine.learn(post_edit(**one)).prediction_id == first.prediction_id
    assert engine.learn(post_edit(**one | field)).prediction_id == second.prediction_id
    assert sum(stream.post_edits for stream in engine.streams()) == 2


@pytest.mark.parametrize("other", [{"document": "b"}, {"target_lang": "de-AT"}])
def test_a_looser_match_must_be_unique(engine, other):
    own = {"document": "a", "target_lang": "de-DE"}
    prediction = engine.predict(segment(**own))
    label = engine.learn(post_edit())
    assert (label.prediction_id, label.document, label.target_lang) == (
        prediction.prediction_id,
        "a",
        "de-DE",
    )
    assert engine.learn(post_edit(**own | other)) == Pending()
    engine.predict(segment(**own | other))
    with pytest.raises(Ambiguous):
        engine.learn(post_edit(user="b"))
    assert engine.learn(post_edit(user="b", prediction_id=prediction.prediction_id)).document == "a"


def test_a_prediction_id_does_not_reach_another_tenant_or_segment(engine):
    named = engine.predict(segment(tenant="a")).prediction_id
    for fields in ({"tenant": "b"}, {"tenant": "a", "segment_id": "2"}):
        assert engine.learn(post_edit(prediction_id=named, **fields)) == Pending()


def test_a_segment_with_no_user_is_learned_by_whoever_edits_it(engine):
    prediction = engine.predict(segment(domain="it", metadata={"job": [1]}))
    label = engine.learn(post_edit(user="b"))
    assert (prediction.user, prediction.metadata) == (None, {"job": [1]})
    assert (label.user, label.domain, label.predicted_hter) == ("b", "it", prediction.hter)


@pytest.mark.parametrize("scored_for", [{}, {"user": None}, {"user": "another"}, {"domain": None}])
def test_a_stream_is_compared_with_its_own_running_mean(engine, scored_for):
    labels = []
    for row in rows(60, user="a"):
        engine.predict(changed(row.segment(), **scored_for))
        labels.append(engine.learn(reply(row)))
    means = [labels[0].predicted_hter, *(fmean(each.hter for each in labels[:n]) for n in range(1, 60))]
    (stream,) = engine.streams()
    errors = [abs(mean - label.hter) for mean, label in zip(means, labels, strict=True)]
    assert stream.learners["mean"] == pytest.approx(fmean(errors), abs=1e-4)
    assert stream.mae == pytest.approx(fmean(abs(each.predicted_hter - each.hter) for each in labels))


def test_which_version_a_post_edit_meets(engine):
    ids = [
        engine.predict(segment(mt=mt, user=user)).prediction_id
        for mt, user in (("eins", "a"), ("zwei", "b"), ("drei", "c"))
    ]
    assert engine.learn(post_edit(user="b", prediction_id=ids[0])).prediction_id == ids[0]
    assert engine.learn(post_edit(user="c", mt="zwei")).prediction_id == ids[1]
    assert engine.learn(post_edit(user="a")).prediction_id == ids[0]
    assert engine.learn(post_edit(user="d")).prediction_id == ids[2]
    assert engine.learn(post_edit(user="e", mt="vier")) == Pending()


def test_a_segment_is_kept_for_thirty_days_and_several_editors(engine):
    engine.advance(1_000)
    engine.predict(segment(timestamp=0))
    engine.predict(segment(segment_id="2", timestamp="2999-01-01T00:00:00Z"))
    engine.advance(1_000 + 29.9 * DAY)
    assert [type(engine.learn(post_edit(user=user))) for user in "ab"] == [Label, Label]
    engine.advance(1_000 + 30.1 * DAY)
    assert engine.learn(post_edit(user="c")) == Pending()


def test_early_post_edits_wait_in_order(engine):
    assert [engine.learn(post_edit(text)) for text in (MT, FIXED)] == [Pending(), Pending()]
    assert engine.join.waiting == 2
    engine.predict(segment(document="a", target_lang="de-DE"))
    assert [label.hter for label in published(engine, Label)] == [0, 1 / 6]
    assert (engine.join.waiting, counts(engine)) == (0, {"a": 1})


def test_a_post_edit_that_waits_in_vain_is_rejected_whole(engine):
    engine.learn(post_edit("x" * 5_000))
    engine.advance(31 * DAY)
    (rejected,) = published(engine, Rejected)
    assert (rejected.cause, engine.join.waiting) == ("expired", 0)
    assert "x" * 5_000 in rejected.first_bytes


def test_a_post_edit_that_carries_its_segment_needs_none(engine):
    label = engine.learn(post_edit(source=SOURCE, mt=MT))
    assert label.predicted_hter == Engine().predict(segment(user="a")).hter
    assert engine.learn(post_edit(source=SOURCE, mt=MT)) == label
    assert counts(engine) == {"a": 1}


def test_the_same_post_edit_twice_even_after_the_segment_came_again(engine):
    engine.predict(segment())
    label = engine.learn(post_edit())
    engine.predict(segment())
    assert engine.learn(post_edit()) == label
    assert counts(engine) == {"a": 1}


def test_a_revision_replaces_the_label_and_counts_once(engine):
    first = engine.predict(segment(user="a"))
    for text in (FIXED, "Ganz neu.", FIXED, MT):
        label = engine.learn(post_edit(text))
        (stream,) = engine.streams()
        assert (label.prediction_id, stream.post_edits) == (first.prediction_id, 1)
        assert [stream.mae, stream.recent["adaptive"]] == pytest.approx([abs(label.hter - first.hter)] * 2)
        engine.predict(segment(user="a"))
    assert label.hter == 0


def test_a_revision_replaces_the_remembered_text():
    def after(*texts):
        engine = Engine()
        engine.predict(segment(user="a"))
        for text in texts:
            engine.learn(post_edit(text))
        return engine.score(segment(user="a")).hter

    assert after("Sichern wir das Dokument.", MT) < 0.1 < 0.4 < after(MT, "Sichern wir das Dokument.")


def test_a_higher_revision_wins(engine):
    engine.predict(segment())
    latest = engine.learn(post_edit(MT, revision=2))
    assert engine.learn(post_edit(FIXED, revision=1)) == latest
    assert engine.learn(post_edit(FIXED, revision=3)).hter > 0


def test_unreviewed_and_locked_segments_teach_nothing(engine):
    engine.predict(segment())
    engine.predict(segment(segment_id="2", origin="locked"))
    assert isinstance(engine.learn(post_edit(MT, reviewed=False)), Ignored)
    assert engine.learn(post_edit(MT, segment_id="2")).hter == 0
    assert (counts(engine), engine.score(segment()).learned_from) == ({}, 0)


def test_text_over_the_limit_is_refused_and_not_kept(engine):
    with pytest.raises(InvalidInput, match=r"post_edit: .* limit"):
        engine.learn(post_edit("a " * 2_001))
    assert engine.join.waiting == 0


@given(st.randoms(use_true_random=False))
def test_any_order_with_repeats_learns_each_post_edit_once(random):
    log = [changed(row, segment_id=str(n % 3), document=str(n // 3)) for n, row in enumerate(rows(9))]
    events = [*(row.segment() for row in log), *map(reply, log)]
    events += random.choices(events, k=6)
    random.shuffle(events)
    engine = Engine()
    for event in events:
        engine.learn(event) if hasattr(event, "post_edit") else engine.predict(event)
    assert (sum(counts(engine).values()), engine.join.waiting) == (9, 0)


@pytest.mark.parametrize("tokenized", [False, True])
def test_a_revision_after_the_tokens_changed_takes_out_just_what_was_put_in(tokenized):
    engine = Engine(Settings(tokenized=tokenized))
    engine.predict(segment(mt="a,b,c,d e"))
    assert engine.learn(post_edit("a,b,c,x e")).hter > 0
    engine.configure(Settings(tokenized=not tokenized))
    for text in ("a,b,x,x e", "a,b,c,d e"):
        label = engine.learn(post_edit(text))
        assert [stream.mean_hter for stream in engine.streams()] == [pytest.approx(label.hter)]
    assert label.hter == 0
