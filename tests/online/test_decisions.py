"""When a segment is accepted, on the first rows of a real log and on simulated evidence."""

from itertools import islice

import numpy as np
import pytest

from liveqe.engine.engine import Engine
from liveqe.engine.names import editor_of
from liveqe.engine.stored.shard import dump_shard, load_shard
from liveqe.logs.log import Log
from liveqe.logs.reading import Row
from liveqe.online.blocks.adequacy import Adequacy
from liveqe.online.decisions import Verdict
from liveqe.online.gate import ALARM, Gate
from liveqe.simulation.replay import replay
from tests.support.events import changed, post_edit, rows, segment

WARM = 4_000


@pytest.fixture(scope="module")
def log(data):
    return [row for _, row in islice(Log([data / "logs/qt21_en-de_nmt.jsonl.gz"], Row), WARM + 2_000)]


@pytest.fixture(scope="module")
def stored(log):
    engine = Engine()
    for row in log[:WARM]:
        engine.learn(row)
    return {name: dump_shard(shard) for name, shard in engine.shards.items()}


@pytest.fixture
def engine(stored):
    engine = Engine()
    for name, parts in stored.items():
        engine.shards.install(name, load_shard(parts))
    return engine


@pytest.fixture
def accepted(engine, log):
    found = [row for row in log[WARM : WARM + 1_000] if kinds(engine, row.segment()) <= {"audit"}]
    assert len(found) > 100
    return [row.segment() for row in found]


def kinds(engine, probe, /, **fields):
    prediction = engine.score(changed(probe, **fields))
    assert (prediction.decision == "accept") == (not prediction.reasons)
    return {reason.kind for reason in prediction.reasons}


def passing(engine, probes):
    return np.mean([kinds(engine, probe) <= {"audit"} for probe in probes])


def swapped(text):
    """The longest word gives way to another that is common in this log."""
    return text.replace(max(text.split(), key=len), "Seitenzahl", 1)


@pytest.mark.parametrize(
    ("damage", "most"),
    [
        (lambda mt: mt.replace(" ", " nicht ", 1), 0.05),
        (swapped, 0.15),
        (lambda mt: " ".join(mt.split()[: len(mt.split()) * 2 // 3]), 0.1),
        (lambda mt: f"{mt} {mt}", 0.01),
        (lambda mt: mt + " . . . .", 0.01),
        (lambda mt: f"Hier ist die Übersetzung : {mt}", 0.01),
        (lambda mt: "Klik op de knop om het bestand op te slaan .", 0.01),
    ],
    ids=["negation", "term", "cut", "doubled", "looping", "preamble", "language"],
)
def test_damage_is_seldom_accepted(engine, accepted, damage, most):
    assert passing(engine, [changed(each, mt=damage(each.mt)) for each in accepted]) <= most


def test_a_shard_from_before_the_meaning_check_accepts_at_once_and_safely(engine, accepted):
    """A migrated shard has its aligner, but no record of how dependable each word is."""
    (shard,) = engine.shards.values()
    shard.model.part(Adequacy).dependable = Adequacy().dependable
    still = [each for each in accepted if kinds(engine, each) <= {"audit"}]
    assert len(still) > 0.6 * len(accepted)
    assert passing(engine, [changed(each, mt=swapped(each.mt)) for each in still]) <= 0.15


def test_a_reason_points_at_the_word(engine):
    probe = segment(
        source="click Cancel to close the dialog box .",
        mt='klicken Sie auf " OK , " um das Dialogfeld zu schließen .',
    )
    probe = changed(probe, user="ende-pe6", domain="it")
    texts = {"source": probe.source, "mt": probe.mt}
    reasons = [reason for reason in engine.score(probe).reasons if reason.kind == "meaning"]
    assert reasons
    assert {texts[reason.side][reason.start : reason.end] for reason in reasons} <= {"Cancel", "OK"}


def test_a_negation_that_is_a_prefix_is_seen():
    engine, ids = Engine(), {"target_lang": "cs", "user": "a"}
    pairs = [
        ("The printer {}supports this paper number {}.", "Tiskárna {}podporuje tento papír číslo {}."),
        ("The viewer {}shows the file or folder {}.", "Prohlížeč {}zobrazuje soubor nebo složku {}."),
    ]
    for n in range(120):
        source, mt = (text.format("", n) for text in pairs[n % 2])
        engine.learn(post_edit(mt, segment_id=str(n), source=source, mt=mt, **ids))
    for source, mt in pairs:
        plain, added, lost, both = (
            kinds(engine, segment(source=source.format(a, 500), mt=mt.format(b, 500), **ids))
            for a, b in (("", ""), ("", "ne"), ("never ", ""), ("never ", "ne"))
        )
        assert plain <= {"audit"}
        assert ("negation" in added, "negation" in lost, "negation" in both) == (True, True, False)


@pytest.mark.parametrize("mt", ["", "Save the file now."], ids=["empty", "copy"])
def test_no_translation_has_an_hter_near_1(mt):
    assert Engine().score(segment(mt=mt)).hter > 0.9


def test_a_new_engine_or_domain_must_earn_acceptance(engine, accepted):
    assert all("new_engine" in kinds(engine, each, engine="other") for each in accepted)
    assert [reason.needed for reason in engine.score(changed(accepted[0], engine="other")).reasons][-1] == 30
    assert (
        np.mean(["evidence" in kinds(engine, each, domain="other") for each in accepted]) > 0.8
    )  # but repeats


def test_names_meet_without_regard_to_case_and_may_be_left_out(engine, accepted):
    assert all(
        engine.score(changed(each, domain="IT", engine="NMT")).hter == engine.score(each).hter
        for each in accepted
    )
    assert passing(engine, [changed(each, domain="IT", engine="NMT") for each in accepted]) == 1
    assert passing(engine, [changed(each, domain=None, engine=None) for each in accepted]) > 0.5
    engine.learn(post_edit(source="a", mt="b", user="ende-pe6", domain="IT"))
    assert {stream.domain for stream in engine.streams()} == {"it"}


@pytest.mark.parametrize("edit", [str.upper, lambda mt: mt.replace(" ", "\u00a0", 1), lambda mt: mt + " !"])
def test_the_newest_correction_wins_however_small(engine, accepted, edit):
    probe = accepted[0]
    for n, text in enumerate([probe.mt, probe.mt, edit(probe.mt)]):
        engine.learn(post_edit(text, segment_id=f"x{n}", source=probe.source, mt=probe.mt, user=probe.user))
    assert "corrected" in kinds(engine, probe)
    engine.learn(post_edit(probe.mt, segment_id="x3", source=probe.source, mt=probe.mt, user=probe.user))
    assert "corrected" not in kinds(engine, probe)


@pytest.mark.parametrize("place", [0, WARM], ids=["first", "later"])
def test_an_editor_who_confirms_unread_moves_no_threshold(engine, log, place):
    engine = engine if place else Engine()
    for row in log[-300:]:
        engine.learn(changed(row, user="idle", post_edit=row.mt))
    played = list(replay(engine, log[:-300][place : place + 2_500], blind=True))
    over = [label.hter > 0.1 for prediction, label in played if prediction.decision == "accept"]
    assert sum(over) <= 0.12 * len(over)
    assert len(over) > 100 or not place
    assert {stream.user for stream in engine.streams() if stream.unread} == {"idle"}
    assert "unread" in kinds(engine, log[0].segment(), user="idle")


def test_erasing_an_editor_takes_their_evidence_away():
    engine = Engine()
    for row in rows(200, user="a"):
        engine.learn(changed(row, post_edit=row.mt))
    probes = [changed(row.segment(), user=None) for row in rows(50, seed=1)]
    assert passing(engine, probes) > 0.8
    assert passing(engine, [changed(each, user="b") for each in probes]) == 0
    engine.forget(editor_of(None, "a"))
    assert passing(engine, probes) == 0


def test_an_engine_that_gets_worse_is_caught_within_25_audits():
    rng = np.random.default_rng(0)

    def audits(rate, most):
        gate = Gate()
        while gate.alarm <= ALARM and gate.count < most:
            gate.learn(Verdict("light_edit", 0.05, 0.1, 0.05, 0.1), float(rng.random() < rate), 1, 1.0)
        return gate.count

    counts = [audits(0.5, 200) for _ in range(300)]
    assert np.quantile(counts, 0.9) <= 25
    assert np.mean(counts) == pytest.approx(12, abs=1.5)
    assert np.mean([audits(0.08, 1_000) == 1_000 for _ in range(20)]) > 0.7


@pytest.mark.parametrize("bias", [0.5, 1, 2])
def test_the_bound_holds_when_the_model_is_off(bias):
    """The real odds are `bias` times the model's. Each threshold's true risk is known."""
    rng, held = np.random.default_rng(0), []
    for _ in range(30):
        gate, p = Gate(), rng.beta(1, 2, 1_500)
        real = bias * p / (1 - p + bias * p)
        for chance, over in zip(p, rng.random(len(p)) < real, strict=True):
            gate.learn(Verdict("light_edit", chance, 0.1), float(over), 0, 1.0)
        taken = np.array([gate.risk(chance, 0)[1] <= 0.1 for chance in p])
        held.append(real[taken].mean() if taken.any() else 0.0)
    assert np.mean(np.array(held) <= 0.1) >= 0.75
    assert 0.05 < np.mean(held) < 0.1
