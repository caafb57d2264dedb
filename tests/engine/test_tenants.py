"""What happens to a tenant as a whole: its policy, its glossaries, its erasure, rollback and import."""

import io
from compression import zstd

import pytest

from liveqe.engine import archive
from liveqe.engine.answers import Ignored, Pending
from liveqe.engine.engine import Engine
from liveqe.engine.exports import open_state
from liveqe.engine.names import SHARD_BYTES, digest, editor_of
from liveqe.engine.stored import settings as stored
from liveqe.engine.stored.records import Erase, EraseTenant, SetPolicy
from liveqe.engine.transfer import units_of
from liveqe.errors import InvalidInput
from liveqe.events import Label
from liveqe.glossary.entries import Entry, Glossary
from liveqe.settings import Override, OwnPolicy, Policy
from tests.support.driven import Driven
from tests.support.events import changed, post_edit, reply, rows, segment

GLOSSARY = Glossary([Entry({"en": ["file"], "de": ["Datei"]})])


def set_policy(driven, tenant, **fields):
    driven.apply(SetPolicy(tenant, stored.converted(OwnPolicy(**fields), stored.OwnPolicy), list(fields)))


def risk(driven, **fields):
    return driven.engine.policy_of(segment(**fields)).risk


def furnished(*tenants):
    driven = Driven()
    for tenant in tenants:
        driven.send(
            *rows(30, tenant=tenant), segment(tenant=tenant), post_edit(segment_id="early", tenant=tenant)
        )
        driven.engine.set_glossary(tenant, None, GLOSSARY)
        set_policy(driven, tenant, risk=0.3)
    return driven


def contents(raw):
    return zstd.decompress(raw.partition(b"\n")[2])


def test_a_tenants_policy_outlasts_the_workers_settings_and_leaves_narrower_overrides_alone():
    overrides = (Override(domain="legal", risk=0), Override(tenant="a", risk=0.02, audit=0.5))
    driven = Driven(overrides=overrides)
    set_policy(driven, "a", risk=0.3)
    set_policy(driven, "a", max_hter=0.2)
    driven.restart()
    assert driven.engine.policy_of(segment(tenant="a")) == Policy(risk=0.3, max_hter=0.2, audit=0.5)
    assert [risk(driven, tenant="a", domain="Legal"), risk(driven, tenant="b"), risk(driven)] == [0, 0.1, 0.1]
    driven.configure()
    set_policy(driven, "a", overrides=(Override(target_lang="fr", risk=0.01),))
    assert [risk(driven, tenant=name, target_lang="fr") for name in "ab"] == [0.01, 0.1]
    assert risk(driven, tenant="a") == 0.3
    set_policy(driven, "a", risk=None)
    assert risk(driven, tenant="a") == 0.1


def test_a_segment_gets_its_domains_glossary_and_its_tenants():
    driven, legal = furnished("a"), Glossary([Entry({"en": ["file"], "de": ["Akte"]})])
    driven.engine.set_glossary("a", "Legal", legal)
    driven.restart()
    found = driven.engine.glossaries_of
    assert [found(segment(tenant="a", domain="legal")), found(segment())] == [[legal, GLOSSARY], []]
    driven.engine.set_glossary("a", None, Glossary([]))
    assert found(segment(tenant="a", domain="other")) == []


def test_an_erased_tenant_leaves_nothing_and_no_import_brings_it_back_unless_it_is_named():
    driven = furnished("stays", "leaves")
    backup, others = driven.export(), furnished("stays").counts()
    assert driven.apply(EraseTenant("leaves")) == [1]
    driven.restart()
    for mode in ("merge", "rollback"):
        assert b"leaves" not in contents(driven.export())
        assert driven.counts() == others
        assert driven.adopt(backup, mode) == 1
    assert b"leaves" not in contents(driven.export())
    assert driven.send(post_edit(tenant="leaves")) == [Pending()]
    assert isinstance(driven.send(post_edit(tenant="stays"))[0], Label)
    assert driven.adopt(backup, tenant="leaves") == 1
    assert {tenant for tenant, _ in driven.counts()} == {"stays", "leaves"}


@pytest.mark.parametrize("tenant", [None, "a"])
def test_a_rollback_removes_all_that_came_later(tenant):
    driven, then = furnished("a", "b"), furnished("a", "b")
    backup, later = driven.export(), rows(10, seed=1, tenant="a", document="later")
    for name in "ab":
        driven.send(*rows(3, tenant=name, target_lang="fr"), post_edit("Böse", segment_id="bad", tenant=name))
        driven.engine.set_glossary(name, "later", GLOSSARY)
        set_policy(driven, name, risk=0.9)
    driven.send(*later)
    driven.adopt(backup, "rollback", tenant)
    driven.restart()
    driven.settle()
    undone = {"a"} if tenant else {"a", "b"}
    for name in "ab":
        state = [
            (
                [stream for stream in each.engine.streams() if stream.tenant == name],
                each.engine.score(segment(tenant=name, user="purist")),
                each.engine.join.queue.counts[name],
                risk(each, tenant=name),
                each.engine.glossaries_of(segment(tenant=name, domain="later")),
            )
            for each in (driven, then)
        ]
        assert (state[0] == state[1]) == (name in undone)
    before = sum(driven.counts().values())
    driven.send(*map(reply, later))
    assert sum(driven.counts().values()) == before + 10


def test_an_import_does_not_make_an_older_version_of_a_segment_the_latest():
    driven = Driven()
    driven.send(segment(mt="alt"))
    backup, (newest,) = driven.export(), driven.send(segment(mt="neu"))
    driven.adopt(backup)
    assert driven.send(post_edit())[0].prediction_id == newest.prediction_id


@pytest.mark.parametrize("owners", [[None], ["old"], ["new", "other"], [None, "other"]])
def test_a_history_is_given_to_a_tenant_whole(owners):
    driven, expected = Driven(), furnished("new")
    assert driven.adopt(furnished(*owners).export(), tenant="new") == 1
    log = rows(30, tenant="new")
    events = [*log[:5], changed(reply(log[5]), post_edit="Anders."), post_edit(tenant="new")]
    for each in (driven, expected):
        each.outputs = []
        each.send(*events, segment(segment_id="early", tenant="new"))
        each.apply(Erase(editor_of("new", log[0].user)))
        assert isinstance(each.send(reply(log[0]))[0], Ignored)
        assert f'"{log[0].user}"'.encode() not in contents(each.export())
    assert driven.outputs == expected.outputs
    assert (driven.counts(), risk(driven, tenant="new")) == (expected.counts(), 0.3)


def test_a_file_of_several_other_tenants_is_not_guessed_at():
    with pytest.raises(InvalidInput, match="several others: 'a', 'b'"):
        Driven().adopt(furnished("a", "b").export(), tenant="c")


def test_a_shard_under_a_languages_former_name_is_renamed():
    engine, driven = Engine(), Driven()
    engine.learn(rows(1)[0])
    shard = engine.shards.popitem()[1]
    shard.target_lang = "deu"
    engine.shards[digest(SHARD_BYTES, None, "en", "deu")] = shard
    writer = archive.Writer(file := io.BytesIO())
    writer.write(units_of(engine))
    writer.close()
    driven.adopt(file.getvalue())
    assert driven.engine.score(segment()).learned_from == 1


@pytest.mark.parametrize("scoring", [True, False])
def test_an_export_scores_as_the_service_does(scoring, tmp_path):
    driven = Driven(policy=Policy(risk=0.5, max_hter=0.2, audit=0.3))
    driven.send(*rows(300))
    (path := tmp_path / "state").write_bytes(driven.export())
    opened, probes = open_state(path, scoring=scoring), [row.segment() for row in rows(100, seed=1)]
    predictions = [opened.score(probe) for probe in probes]
    assert predictions == [driven.engine.score(probe) for probe in probes]
    assert {"accept", "audit"} <= {name for each in predictions for name in (each.decision, *each.flags)}
    assert bool(list(opened.join.rows())) != scoring


def test_scoring_changes_nothing():
    plain, asked = Driven(), Driven()
    for row in rows(150):
        for driven in (plain, asked):
            driven.send(row.segment())
        for fields in ({}, {"user": None}, {"user": "new", "domain": "new"}, {"target_lang": "fr"}):
            asked.engine.score(changed(row.segment(), **fields))
        for driven in (plain, asked):
            driven.send(reply(row))
    assert (asked.outputs, asked.export()) == (plain.outputs, plain.export())
    asked.restart()
    asked.engine.score(segment())
    assert not asked.engine.shards.changed
