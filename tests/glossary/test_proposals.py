import random

from benchmarks.common import rows_of
from liveqe.engine.engine import Engine
from liveqe.engine.proposals import proposals_of
from liveqe.events import PostEdit
from liveqe.logs.glossary import read_glossary
from liveqe.simulation.replay import replay
from tests.support.events import write_log
from tests.support.processes import liveqe

VERBS = {"Open": "Öffne", "Close": "Schließe", "Print": "Drucke", "Delete": "Lösche", "Copy": "Kopiere"}
NOUNS = {"file": "Datei", "page": "Seite", "list": "Liste", "table": "Tabelle", "layer": "Ebene"}


def history(tenant=None):
    """The MT has one wrong term. Editors also change its articles and its full stops."""
    rng = random.Random(0)
    for n in range(120):
        verb, noun = rng.choice(list(VERBS)), rng.choice(list(NOUNS))
        yield PostEdit(
            segment_id=str(n),
            source_lang="en",
            target_lang="de",
            tenant=tenant,
            user=f"editor-{n % 2}",
            source=f"{verb} the {noun} {n}.",
            mt=f"{VERBS[verb]} diese {NOUNS[noun].replace('Datei', 'Akte')} {n}.",
            post_edit=f"{VERBS[verb]} die {NOUNS[noun]} {n}!",
        )


def proposed(rows, forget=()):
    engine = Engine()
    list(replay(engine, rows))
    (shard,) = engine.shards.values()
    for user in forget:
        shard.model.forget(user)
    return proposals_of(shard)


def test_a_term_is_proposed_and_no_article():
    (found,) = proposed(history())
    assert (found.source, found.target, found.mt, found.editors) == ("file", "Datei", "Akte", 2)
    assert found.seen == sum("file" in row.source for row in history())


def test_erased_editors_propose_nothing():
    assert [each.editors for each in proposed(history(), ["editor-0"])] == [1]
    assert proposed(history(), ["editor-0", "editor-1"]) == []


def test_real_editors_terms(data):
    found = {(each.source.lower(), each.target.lower()) for each in proposed(rows_of("zouhar2021_en-cs"))}
    assert ("agreement", "smlouva") in found and len(found) < 10


def test_the_command_writes_one_tenants_glossary(tmp_path):
    state, out = tmp_path / "state", tmp_path / "terms.tbx"
    liveqe("replay", write_log(tmp_path / "log.jsonl", [*history("a"), *history("b")]), "--state", state)
    assert "'a', 'b'" in liveqe("glossary", "propose", state, "--out", out, check=False).stderr
    liveqe("glossary", "propose", state, "--out", out, "--tenant", "b")
    assert [entry.terms for entry in read_glossary(out).entries] == [{"en": ["file"], "de": ["Datei"]}]
