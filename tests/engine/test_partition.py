import io

import msgspec
import pytest

from liveqe.engine import archive, journal
from liveqe.engine.engine import DAY, Ignored
from liveqe.engine.intake import parse
from liveqe.engine.names import editor_of
from liveqe.engine.stored.records import Erase
from liveqe.engine.stored.shard import dump_shard
from liveqe.errors import DamagedState, InvalidInput, StateError
from liveqe.events import Label, Segment
from tests.support.driven import Driven, at
from tests.support.events import FIXED, MT, post_edit, reply, rows, segment


def traffic(count):
    """Post-edits on time, late and early."""
    log = rows(count)
    return [
        event
        for n, row in enumerate(log)
        for event in (row.segment(), reply(log[(n, n - 9, (n + 9) % count)[n % 3]]))
    ]


def test_batch_size_changes_nothing():
    events, results = traffic(300), []
    for size in (1, 7, 600):
        driven = Driven()
        for start in range(0, len(events), size):
            driven.time = 0
            driven.send(*events[start : start + size])
        results.append((driven.outputs, driven.export()))
    assert results[0] == results[1] == results[2]


def test_a_restored_partition_goes_on_as_if_it_had_never_stopped():
    events, steady, restored = traffic(300), Driven(), Driven()
    for start in range(0, len(events), 47):
        for driven in (steady, restored):
            driven.time, driven.outputs = start / 5 * DAY, []
            driven.send(*events[start : start + 47])
        assert restored.outputs == steady.outputs
        restored.restart()
        assert restored.engine.join.waiting == steady.engine.join.waiting
    assert restored.fetched
    assert restored.export() == steady.export()


def test_a_redelivery_never_undoes_a_revision():
    driven = Driven()
    driven.send(segment(), at(0, post_edit(FIXED)), at(1, post_edit(MT)))
    assert driven.send(at(0, post_edit(FIXED))) == [Ignored("a redelivery")]
    assert driven.outputs[-1].hter == 0
    assert driven.send(at(2, post_edit(FIXED)))[0].hter > 0


def test_a_topic_made_anew_is_not_taken_for_a_redelivery():
    driven = Driven()
    driven.send(at(500, segment(), time=1.0))
    assert isinstance(driven.send(at(0, post_edit(), time=0.5, log="another"))[0], Label)


class TestErasure:
    @pytest.fixture
    def driven(self):
        driven = Driven()
        for tenant in ("a", "b"):
            driven.send(*rows(60, tenant=tenant))
        driven.send(post_edit("Geheimnis", segment_id="early", user="purist", tenant="a"))
        return driven

    @staticmethod
    def traces(driven):
        engine = driven.engine
        (name,) = [name for name, shard in engine.shards.items() if shard.tenant == "a"]
        kept = [row.value for row in engine.join.rows() if row.key.startswith(name)]
        return [
            text
            for text in (b"purist", b"Geheimnis", b"Anwendung")
            if text in b"".join([*dump_shard(engine.shards[name]), *kept])
        ]

    def test_it_leaves_no_name_or_text_in_that_tenant_alone(self, driven):
        before = driven.counts()
        assert len(self.traces(driven)) == 3
        assert driven.apply(Erase(editor_of("a", "purist"))) == [1]
        assert self.traces(driven) == []
        assert before.items() - driven.counts().items() == {(("a", "purist"), before["a", "purist"])}

    def test_the_editor_is_a_stranger_afterwards(self, driven):
        driven.apply(Erase(editor_of("a", "purist")))
        erased, stranger = driven.send(
            *(segment(tenant="a", user=user, domain="software") for user in ("purist", "stranger"))
        )
        assert (erased.hter, erased.words) == (stranger.hter, stranger.words)

    def test_no_repeat_backlog_or_import_brings_them_back(self, driven):
        backup = driven.export()
        driven.apply(Erase(editor_of("a", "purist")))
        old = [row for row in rows(60, tenant="a") if row.user == "purist"]
        driven.send(
            *old,
            at(0, post_edit(segment_id="late", source="a", mt="b", user="purist", tenant="a"), time=50.0),
        )
        driven.adopt(backup)
        driven.send(*old)
        assert ("a", "purist") not in driven.counts()
        assert self.traces(driven) == []


class TestImport:
    def test_a_rollback_forgets_what_came_later_but_keeps_its_segments(self):
        driven, log = Driven(), rows(80)
        driven.send(*log[:40])
        backup, streams = driven.export(), list(driven.engine.streams())
        driven.send(*log[40:], *rows(5, tenant="not in the file"))
        driven.adopt(backup)
        assert list(driven.engine.streams())[: len(streams)] == streams
        driven.send(*map(reply, log))
        assert sum(driven.counts().values()) == 85

    def test_a_moved_state_predicts_alike_and_its_post_edits_still_wait(self):
        source, target = Driven(), Driven()
        source.send(*rows(60), post_edit(segment_id="early"))
        target.adopt(source.export())
        for driven in (source, target):
            driven.send(segment(segment_id="early"))
        assert target.outputs[-2:] == source.outputs[-2:]

    def test_damaged_and_newer_files_are_refused(self):
        driven = Driven()
        driven.send(*rows(10))
        raw = driven.export()
        for damaged in (raw[:-1], raw[:-30], raw[:5_000] + bytes([raw[5_000] ^ 1]) + raw[5_001:]):
            with pytest.raises(DamagedState):
                list(archive.read(io.BytesIO(damaged)))
        with pytest.raises(StateError, match="upgrade"):
            list(archive.read(io.BytesIO(raw.replace(b"state 2", b"state 3", 1))))


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (b'{"type":"tick","version":3}', "upgrade"),
        (b'{"type":"new","version":3}', "upgrade"),
        (b"junk", "not one of"),
    ],
)
def test_foreign_journal_records_stop_the_partition(raw, message):
    with pytest.raises(StateError, match=message):
        journal.decode(raw)


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (None, "null"),
        (b"", "truncated"),
        (b"[]", "Expected `object`"),
        (b'{"segment_id": "1"}', "missing required field"),
        (b'{"mt": "\xff"}', "UTF-8"),
        (b'{"mt": "\\ud800"}', "surrogate|truncated"),
        (b'{"metadata":' + b"[" * 100_000, "nests deeper than the limit of 16"),
        ({"mt": None}, r"\$.mt"),
        ({"segment_id": ""}, r"\$.segment_id"),
        ({"target_lang": "German"}, "language tag"),
        ({"origin": "human"}, r"\$.origin"),
        ({"mt": "a" * 500_000}, "limit"),
        ({"metadata": "a" * 20_000}, "limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_intake_names_the_fault(raw, message):
    if isinstance(raw, dict):
        raw = msgspec.json.encode(msgspec.to_builtins(segment()) | raw)
    with pytest.raises(InvalidInput, match=message):
        parse(raw, Segment)
