"""What every block and head must do. A part that is added to `PARTS` is tested here with no further line."""

from copy import deepcopy
from typing import ClassVar

import numpy as np
import pytest

from liveqe import codec
from liveqe.engine.engine import Engine
from liveqe.engine.names import editor_of
from liveqe.engine.stored.shard import dump_shard, load_shard
from liveqe.online.adaptive import PARTS, Adaptive
from liveqe.online.evidence import NOTHING, Block
from liveqe.online.memory.sentences import short
from liveqe.settings import Policy
from liveqe.text.scanner import FORM
from liveqe.text.tokens import tokenize
from tests.support.events import changed, rows, segment

SECRET = "Geheimniswort"
PROBES = [
    segment(user="thorough", domain="software"),
    segment(user="someone new", domain="new", engine="new", pseudo_reference="Speichern Sie die Datei."),
    segment(source="", mt=""),
    *(row.segment() for row in rows(30)),
]
every_part = pytest.mark.parametrize("kind", PARTS, ids=lambda kind: kind.name)


@pytest.fixture(scope="module")
def taught():
    engine = Engine()
    secrets = [
        changed(row, post_edit=row.mt.replace("Sie", SECRET)) for row in rows(30, seed=1, user="leaver")
    ]
    for row in rows(300, seconds=9.0) + secrets:
        engine.learn(row)
    return engine


def shard_of(engine):
    (shard,) = engine.shards.values()
    return shard


def stored(state):
    return b"".join(codec.encode(state))


def answers(shard, engine):
    examples = (engine.analysis.example(probe, probe.user, probe.domain, None) for probe in PROBES)
    return [shard.predict("id", example, Policy())[0] for example in examples]


@every_part
def test_predicting_changes_nothing(taught, kind):
    part = shard_of(taught).model.part(kind)
    before = stored(part)
    answers(shard_of(taught), taught)
    assert stored(part) == before


@every_part
def test_state_survives_a_round_trip(taught, kind):
    part = shard_of(taught).model.part(kind)
    assert stored(load_shard(dump_shard(shard_of(taught))).model.part(kind)) == stored(part)


def test_a_stored_copy_goes_on_alike():
    steady, restored = Engine(), Engine()
    for n, row in enumerate(rows(200, seconds=9.0)):
        assert restored.learn(row) == steady.learn(row)
        for name, shard in restored.shards.items() if n % 23 == 0 else ():
            restored.shards.install(name, load_shard(dump_shard(shard)))
            restored.refresh()
    assert dump_shard(shard_of(restored)) == dump_shard(shard_of(steady))


@every_part
def test_an_erased_editor_leaves_no_text(taught, kind):
    """A sentence of word hashes counts as text, since a dictionary would read it."""
    shard = load_shard(dump_shard(shard_of(taught)))
    traces = b"leaver", SECRET.encode(), np.int32(short(tokenize(SECRET)[0, FORM])).tobytes()
    assert all(trace in b"".join(dump_shard(shard)) for trace in traces[::2])
    shard.forget(editor_of(None, "leaver"))
    assert not any(trace in stored([shard.model.part(kind), shard.model.editors]) for trace in traces)


@pytest.mark.parametrize(
    "kind", [kind for kind in PARTS if issubclass(kind, Block)], ids=lambda kind: kind.name
)
def test_a_block_recalls_the_signals_that_it_names(taught, kind):
    model = shard_of(taught).model
    for probe in PROBES:
        evidence = model.read(taught.analysis.example(probe, probe.user, probe.domain, None))
        words, sentence = model.part(kind).recall(evidence)
        assert words.shape == (
            (len(evidence.example.mt) + 1, len(kind.word_signals)) if kind.word_signals else (0,)
        )
        assert sentence.shape == (len(kind.sentence_signals),)
        assert np.isfinite(words).all() and np.isfinite(sentence).all()


def test_no_two_signals_or_parts_share_a_name():
    model = Adaptive()
    names = model.word_signals + model.sentence_signals
    assert (len(set(names)), len(model.parts)) == (len(names), len(PARTS))


class Novelty(Block):
    name: ClassVar = "novelty"
    word_signals: ClassVar = ("place",)

    def recall(self, evidence):
        return np.arange(len(evidence.example.mt) + 1, dtype=np.float32)[:, None], NOTHING


def reopened(engine, kinds):
    shard = shard_of(engine)
    model = Adaptive(
        deepcopy(list(shard.model.parts.values())), shard.model.editors, shard.model.learned, kinds
    )
    return changed(shard, model=model)


def p_bad(predictions):
    return [word.p_bad for prediction in predictions for word in prediction.words]


def test_a_new_signal_starts_neutral(taught):
    grown = reopened(taught, (Novelty, *PARTS))
    assert grown.model.word_signals[0] == "novelty.place"
    assert p_bad(answers(grown, taught)) == pytest.approx(p_bad(answers(shard_of(taught), taught)), abs=2e-4)


def test_a_removed_signal_is_dropped(taught):
    """With no pseudo-reference its signals are 0, so leaving them out must change nothing."""
    shrunk = reopened(taught, [kind for kind in PARTS if kind.name != "reference"])
    new, old = answers(shrunk, taught), answers(shard_of(taught), taught)
    assert p_bad(new[2:]) == pytest.approx(p_bad(old[2:]), abs=2e-4)
    assert p_bad(new[1:2]) != pytest.approx(p_bad(old[1:2]), abs=2e-4)
