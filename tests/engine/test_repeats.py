"""Nothing is dropped as a repeat that is none, and no repeat is learned or undoes an erasure."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from liveqe.engine import deliveries
from liveqe.engine.answers import Ignored
from liveqe.engine.engine import DAY
from liveqe.engine.names import editor_of
from liveqe.engine.stored.progress import Inputs
from liveqe.engine.stored.records import Erase, EraseTenant, Tick
from liveqe.events import Label, Position, Prediction
from tests.support.driven import Driven, at
from tests.support.events import FIXED, MT, SOURCE, changed, post_edit, reply, rows, segment


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 60), st.integers(1, 20)), max_size=12))
def test_an_event_is_a_repeat_exactly_if_it_was_read_before(readings):
    """Every third offset is for this partition, and the producer's clock stands still."""
    inputs, taken = Inputs({}, {}), set()
    for log, since, count in readings:
        for offset in range(since, since + count):
            if offset % 3 == 0:
                origin = Position("input", 0, offset, 1.0, log, since)
                assert deliveries.is_repeat(inputs, origin) == ((log, offset) in taken)
                if (log, offset) not in taken:
                    deliveries.note(inputs, origin)
                    taken.add((log, offset))


def test_what_format_1_took_in_is_still_a_repeat():
    driven = Driven()
    driven.send(at(7, segment(), time=5.0, log=""))
    assert driven.send(at(7, segment(), time=5.0)) == [Ignored("a redelivery")]
    assert isinstance(driven.send(at(0, segment(), time=6.0, log="made anew"))[0], Prediction)


def expire(driven):
    driven.time += 31 * DAY
    driven.apply(Tick())
    driven.settle()
    return driven


def restart(driven):
    driven.restart()
    return driven


def move(driven):
    moved = Driven()
    moved.adopt(driven.export())
    return moved


def all_of_them(driven):
    return restart(expire(move(expire(driven))))


LATER = pytest.mark.parametrize("later", [expire, restart, move, all_of_them])


@LATER
def test_a_duplicate_is_not_learned_again(later):
    driven, log = Driven(), rows(20)
    driven.send(*log)
    counts, driven = driven.counts(), later(driven)
    driven.send(*log, *(row.segment() for row in log), *map(reply, log))
    assert driven.counts() == counts
    assert isinstance(driven.send(changed(log[0], segment_id="new"))[0], Label)


@LATER
@pytest.mark.parametrize("erasure", [Erase(editor_of("t", "a")), EraseTenant("t")], ids=["editor", "tenant"])
def test_no_redelivery_undoes_an_erasure(later, erasure):
    own = {"tenant": "t", "source": SOURCE, "mt": MT}
    sent = [post_edit(FIXED, **own), post_edit(MT, **own), post_edit(segment_id="early", tenant="t")]
    driven = Driven()
    driven.send(*sent)
    driven.apply(erasure)
    driven = later(driven)
    answers = driven.send(*sent, reply(sent[0]))
    assert answers == [Ignored("this post-edit has been erased")] * 4
    driven.send(segment(segment_id="early", tenant="t"))
    assert (driven.counts(), driven.engine.join.waiting) == ({}, 0)
    assert isinstance(driven.send(post_edit(segment_id="new", **own))[0], Label)


def test_an_erasure_covers_what_had_expired_or_been_rolled_back():
    driven, log = Driven(), rows(20, user="a")
    driven.send(*log[:5])
    backup = expire(driven).export()
    driven.send(*log[5:])
    driven.adopt(backup, "rollback")
    driven.apply(Erase(editor_of(None, "a")))
    driven.adopt(backup)
    driven.send(*log)
    assert driven.counts() == {}


def test_an_erasure_covers_what_an_import_brings_later():
    elsewhere, driven = Driven(), Driven()
    sent = [*rows(5, user="a"), post_edit(segment_id="early")]
    elsewhere.send(*sent)
    driven.apply(Erase(editor_of(None, "a")))
    driven.adopt(elsewhere.export())
    driven.send(*sent, segment(segment_id="early"))
    assert driven.counts() == {}


def test_an_erased_tenants_backlog_is_dropped_but_not_its_later_events():
    driven = Driven()
    driven.apply(EraseTenant("t"))
    driven.send(at(0, segment(tenant="t"), time=50.0))
    assert not driven.engine.shards
    assert isinstance(driven.send(at(1, segment(tenant="t"), time=500.0))[0], Prediction)
