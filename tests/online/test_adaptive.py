from itertools import islice

import numpy as np
import pytest

from liveqe import codec
from liveqe.engine.engine import Engine
from liveqe.logs.log import Log
from liveqe.logs.reading import Row
from liveqe.settings import Override, Policy, Settings, policy_for
from liveqe.simulation.replay import replay
from tests.support.events import changed, post_edit, reply, rows, segment


def predictions(log, engine=None, **options):
    return [prediction for prediction, _ in replay(engine or Engine(), log, **options)]


def memory_of(shard):
    return sum(
        len(piece) for part in shard.model.parts.values() if part.share for piece in codec.encode(part)
    )


def trained(log, settings=None):
    engine = Engine(settings)
    predictions(log, engine)
    return engine


@pytest.mark.parametrize("model", ["adaptive", "pa", "osvr", "mean"])
@pytest.mark.parametrize("delay", [0, 7])
def test_later_post_edits_never_change_an_earlier_prediction(model, delay):
    log = rows(120)
    altered = log[:60] + [changed(row, post_edit="ganz anders") for row in log[60:]]
    one, other = (predictions(version, Engine(model=model), delay=delay) for version in (log, altered))
    assert one[: 61 + delay] == other[: 61 + delay]
    assert one[61 + delay :] != other[61 + delay :]


def test_tenants_cannot_affect_each_other():
    ours, theirs = rows(100, tenant="a"), rows(100, seed=1, tenant="b", post_edit="Unsinn")
    mixed = [row for pair in zip(ours, theirs, strict=True) for row in pair]
    assert predictions(mixed)[::2] == predictions(ours)


def test_words_point_into_the_text_as_sent():
    mt = "𝒜  Cafe\u0301 <b>jetzt</b>"
    prediction = Engine().score(segment(mt=mt))
    assert [word.text for word in prediction.words] == ["𝒜", "Cafe\u0301", "<b>", "jetzt", "</b>"]
    assert all(mt[word.start : word.end] == word.text for word in prediction.words)
    assert len(prediction.gaps) == 6
    assert prediction.interval[0] <= prediction.hter <= prediction.interval[1]


@pytest.mark.parametrize(
    "text", ["", "a " * 2_000, " ".join(map(str, range(2_000)))], ids=["empty", "repeats", "longest"]
)
def test_extreme_segments_do_no_harm(text):
    engine = trained(rows(200))
    before = engine.score(segment()).hter
    for n, (source, mt, edited) in enumerate(
        [(text, text, text), (text, "", "a"), ("a", text, ""), ("", "a", text)]
    ):
        engine.learn(post_edit(edited, segment_id=f"x{n}", source=source, mt=mt, user="odd"))
    assert len(engine.score(segment(mt=text)).words) == len(text.split())
    assert engine.score(segment()).hter == pytest.approx(before, abs=0.2)


def test_segments_with_no_user_are_scored_without_bias(data):
    log = [row for _, row in islice(Log([data / "logs/qt21_de-en_smt.jsonl.gz"], Row), 4_000)]
    engine, p_bad, bad = trained(log[:3_000]), [], []
    for row in log[3_000:]:
        p_bad += [word.p_bad for word in engine.predict(changed(row.segment(), user=None)).words]
        bad += [tag == "BAD" for tag in engine.learn(reply(row)).tags]
    assert np.mean(p_bad) == pytest.approx(np.mean(bad), abs=0.02)


@pytest.mark.parametrize("user", [None, "new"])
def test_an_unknown_editor_gets_about_the_mean_of_the_domains_trusted_editors(user):
    log = [row for row in rows(600) if row.user != "purist"]
    vandal = rows(300, seed=1, user="vandal", post_edit="")
    engine = trained(log + vandal + rows(300, seed=2, user="elsewhere", domain="other"))
    probe = segment(domain="software")
    light, heavy, unknown = (
        np.array([word.p_bad for word in engine.score(changed(probe, user=name)).words])
        for name in ("hasty", "thorough", user)
    )
    assert np.abs(light - heavy).max() > 0.05
    assert np.abs(unknown - (light + heavy) / 2).max() < np.abs(light - heavy).max() / 4


def test_an_editors_own_wording_is_learned_and_kept_in_a_new_domain():
    engine = trained(rows(900))
    probe = segment(source="Open the app again.", mt="Öffnen Sie die App erneut.", domain="never seen")
    p_bad = {
        user: engine.score(changed(probe, user=user)).words[3].p_bad for user in ("purist", "thorough", "new")
    }
    assert p_bad["purist"] > p_bad["thorough"] + 0.3
    assert p_bad["thorough"] < p_bad["new"] < p_bad["purist"]


def test_a_pseudo_reference_is_used():
    engine, text = Engine(), "Der Hund schläft heute im warmen Garten."
    agrees, differs = (
        engine.score(segment(source="The dog sleeps in the warm garden today.", mt=text, pseudo_reference=r))
        for r in (text, "Die Katze liegt jetzt auf dem Rasen.")
    )
    assert differs.hter > agrees.hter + 0.1


def test_memory_stays_under_its_cap_and_a_lower_cap_takes_effect():
    rng = np.random.default_rng(0)
    texts = [" ".join(map(str, rng.integers(0, 10**6, 30))) for _ in range(1_500)]
    engine = trained(
        [post_edit(t, segment_id=str(n), source=t, mt=t) for n, t in enumerate(texts)],
        Settings(shard_megabytes=2),
    )
    (shard,) = engine.shards.values()
    assert 2**20 < memory_of(shard) <= 2 * 2**20
    engine.configure(Settings(shard_megabytes=1))
    predictions(rows(50), engine)
    assert memory_of(shard) <= 2**20


class TestDecisions:
    def test_nothing_is_accepted_without_evidence(self):
        clean = [changed(row, post_edit=row.mt) for row in rows(200)]
        decisions = [prediction.decision for prediction in predictions(clean)]
        assert "accept" not in decisions[:15]
        assert decisions[100:].count("accept") > 80

    def test_a_share_of_the_acceptable_is_audited(self):
        late = predictions([changed(row, post_edit=row.mt) for row in rows(2_100)])[100:]
        audited = [prediction for prediction in late if "audit" in prediction.flags]
        assert 0.035 < len(audited) / len(late) < 0.065
        assert {prediction.decision for prediction in audited} == {"light_edit"}

    def test_audits_notice_when_accepted_segments_go_bad(self):
        log = rows(3_000)
        log = [
            changed(row, post_edit=row.mt if n < 1_500 else "Bitte " + row.mt[:-1] + " sofort!")
            for n, row in enumerate(log)
        ]
        decisions = [prediction.decision for prediction in predictions(log, blind=True)]
        assert decisions[1_000:1_500].count("accept") > 400
        assert decisions[2_000:].count("accept") < 20

    def test_the_narrowest_override_wins(self):
        overrides = (
            Override(tenant="a", domain="software", risk=0.2),
            Override(tenant="a", risk=0.0),
            Override(target_lang="de-CH", full_edit_above=0),
        )
        settings = Settings(policy=Policy(risk=0.2), overrides=overrides)

        def decisions(**fields):
            return {prediction.decision for prediction in predictions(rows(400, **fields), Engine(settings))}

        assert "accept" in decisions(tenant="a")
        assert "accept" not in decisions(tenant="a", domain="other")
        assert "accept" in decisions(tenant="b", domain="other")
        limits = [policy_for(settings, "a", "en", tag, None).full_edit_above for tag in ("de_ch", "de")]
        assert limits == [0, 0.3]

    def test_a_flag_bars_acceptance_until_an_editor_approves_that_pair(self):
        engine = trained([changed(row, post_edit=row.mt) for row in rows(300)])
        copy = segment(segment_id="x", source="Acme Cloud", mt="Acme Cloud", domain="software", user="hasty")
        assert (engine.predict(copy).flags, engine.score(copy).decision != "accept") == (
            ["untranslated"],
            True,
        )
        engine.learn(post_edit("Acme Cloud", segment_id="x"))
        assert "untranslated" not in engine.score(copy).flags
        assert engine.score(changed(copy, source="Acme Drive", mt="Acme Drive")).flags == ["untranslated"]
        engine.learn(post_edit("Acme-Wolke", segment_id="x"))
        assert engine.score(copy).flags == ["untranslated"]

    def test_approval_is_no_automatic_accept(self):
        engine = Engine()
        engine.learn(post_edit("Gut.", source="Good.", mt="Gut."))
        assert engine.score(segment(source="Good.", mt="Gut.", user="a")).decision != "accept"
