"""Suggested fixes, as a platform gets them from the engine."""

from itertools import count, pairwise

import pytest
from sacrebleu.metrics import TER

from liveqe import codec
from liveqe.engine.engine import Engine
from liveqe.engine.names import editor_of
from liveqe.engine.stored.shard import dump_shard
from liveqe.glossary.entries import Entry, Glossary
from liveqe.logs.log import Log
from liveqe.logs.reading import Row
from liveqe.online.heads.suggestions.choosing import applied
from liveqe.online.heads.suggestions.head import Suggestions
from liveqe.settings import Policy, Settings
from liveqe.simulation.replay import replay
from tests.support.events import changed, post_edit, rows, segment

FILES = [
    ("Save the file now.", "Speichern Sie jetzt die Akte."),
    ("The file is too large.", "Die Akte ist zu groß."),
    ("Open a file from the menu.", "Öffnen Sie eine Akte über das Menü."),
    ("This file cannot be read.", "Diese Akte kann nicht gelesen werden."),
    ("Choose another file to upload.", "Wählen Sie eine andere Akte zum Hochladen."),
    ("Send the file by mail.", "Senden Sie die Akte per Post."),
]
NEXT = "Delete the old file first.", "Löschen Sie zuerst die alte Akte."
_ids = count()


def teach(engine, source, mt, text, **fields):
    engine.learn(edit := post_edit(text, source=source, mt=mt, segment_id=str(next(_ids)), **fields))
    return edit


def taught(word="Datei", engine=None, **fields):
    engine = engine or Engine()
    for source, mt in FILES:
        teach(engine, source, mt, mt.replace("Akte", word), **fields)
    return engine


def ask(engine, source=NEXT[0], mt=NEXT[1], **fields):
    return engine.score(segment(source=source, mt=mt, **{"user": "b"} | fields))


def state(engine):
    return b"".join(part for shard in engine.shards.values() for part in dump_shard(shard))


def test_one_editors_fix_reaches_the_next_segment_and_stops_once_it_is_undone():
    engine = Engine()
    assert (ask(engine).suggestions, ask(engine).suggested) == ([], None)
    teach(engine, *FILES[0], "Speichern Sie jetzt die Datei.")
    (fix,) = ask(engine).suggestions
    assert (NEXT[1][fix.start : fix.end], fix.text, fix.support) == ("Akte", "Datei", 1)
    assert ask(taught(engine=engine)).suggested == "Löschen Sie zuerst die alte Datei."
    for source, mt in FILES[:4]:
        teach(engine, source, mt, mt, user="c", shown=mt.replace("Akte", "Datei"))
    assert ask(engine).suggested is None


def test_a_new_term_is_learned_in_a_shard_with_a_past():
    engine = Engine()
    for row in rows(400):
        engine.learn(row)
    for source, mt in FILES:
        teach(
            engine,
            source.replace("file", "ledger"),
            (mt := mt.replace("Akte", "Kladde")),
            mt.replace("Kladde", "Bilanz"),
        )
    assert (
        ask(engine, "Delete the old ledger.", "Löschen Sie die alte Kladde.").suggested
        == "Löschen Sie die alte Bilanz."
    )


@pytest.mark.parametrize(
    ("mt", "text"),
    [
        ("Der groß Hund rannte zu das Haus.", "Der große Hund rannte zum Haus."),
        ("Er sagt dass es geht , heute", "Er sagt, dass es geht"),
        ("Klicken Sie auf Speichern.", 'Klicken Sie auf "Speichern".'),
        ("Drücken <b>Sie</b> jetzt Start.", "Drücken Sie jetzt <b>Start</b>."),
        ("Öffnen Sie adobe acrobat.", "Öffnen Sie Adobe Acrobat."),
        ("Es sind 5 Meilen.", "Es sind 8 km."),
    ],
)
def test_an_earlier_post_edit_of_the_pair_comes_back_whole(mt, text):
    engine, source = Engine(), "Press <b>Start</b> now." if "<b>" in mt else "A source of 5 words."
    for _ in range(3):
        teach(engine, source, mt, text)
    assert ask(engine, source, mt).suggested == text


@pytest.mark.parametrize(
    ("theirs", "ours"), [("5", "12"), ("{0}", "{1}"), ("<x id='1'/>", "<x id='2'/>"), ("Aspirin", "Insulin")]
)
def test_a_near_match_is_repaired(theirs, ours):
    engine = Engine()
    source, mt = "Take the {} pills with a glass of water.", "Nehmen Sie die {} Pillen mit einem Glas Wasser."
    text = mt.replace("Pillen", "Tabletten")
    for _ in range(3):
        teach(engine, *(each.format(theirs) for each in (source, mt, text)))
    prediction = ask(engine, source.format(ours), mt.format(ours))
    assert prediction.suggested == text.format(ours)
    assert [fix.text for fix in prediction.suggestions] == ["Tabletten"]


def test_offsets_count_code_points():
    mt = "😀 Löschen Sie die alte <b>Akte</b>."
    (fix,) = ask(taught(), "😀 Delete the old <b>file</b>.", mt).suggestions
    assert (fix.start, fix.end, fix.text) == (mt.index("Akte"), mt.index("</b>"), "Datei")


def test_chinese():
    engine = Engine()
    for source, mt in [
        ("Save the file", "保存档案"),
        ("Open a file.", "打开一个档案。"),
        ("The file is large", "档案很大"),
    ]:
        teach(engine, source, mt, mt.replace("档案", "文件"), target_lang="zh")
    assert (
        ask(engine, "Delete this file now.", "立即删除此档案。", target_lang="zh").suggested
        == "立即删除此文件。"
    )


def test_nothing_crosses_tenants():
    engine = taught(tenant="one")
    assert ask(engine, tenant="one").suggested
    teach(engine, "Hello.", "Hallo.", "Guten Tag.", tenant="two")
    assert ask(engine, tenant="two").suggestions == []


def test_an_erased_editors_text_is_gone_even_from_what_others_were_shown():
    engine = taught("Geheimnis", user="leaver")
    teach(engine, *NEXT, NEXT[1], user="b", shown=ask(engine).suggested)
    assert b"Geheimnis" in state(engine)
    engine.forget(editor_of(None, "leaver"))
    assert b"Geheimnis" not in state(engine)
    assert all(ask(engine, *pair).suggestions == [] for pair in FILES)


def test_a_fix_that_others_made_too_outlives_an_erased_editor():
    engine = taught(user="leaver", engine=taught())
    engine.forget(editor_of(None, "leaver"))
    assert [(fix.text, fix.support) for fix in ask(engine).suggestions] == [("Datei", len(FILES))]


def test_a_revision_replaces_what_was_taught():
    engine = Engine()
    edits = [teach(engine, source, mt, mt.replace("Akte", "Datie")) for source, mt in FILES]
    for edit in edits:
        engine.learn(changed(edit, post_edit=edit.post_edit.replace("Datie", "Datei")))
    for pair in (NEXT, *FILES):
        assert [(fix.text, fix.support) for fix in ask(engine, *pair).suggestions] == [("Datei", len(FILES))]


def test_an_editor_who_is_not_trusted_teaches_nothing():
    engine = Engine()
    for row in rows(60):
        engine.learn(row)
    for n in range(30):
        teach(engine, f"Word {n}", "Wort", "Müll" if n < 20 else "Unfug", user="vandal")
    assert b"Unfug" not in b"".join(codec.encode(next(iter(engine.shards.values())).model.part(Suggestions)))


def test_a_fix_that_was_shown_and_left_gains_no_support():
    engine = taught()
    for source, mt in FILES:
        teach(engine, source, mt, shown := mt.replace("Akte", "Datei"), user="c", shown=shown)
    assert [fix.support for fix in ask(engine).suggestions] == [len(FILES)]


def test_the_texts_stay_within_the_cap_and_the_newest_still_teach():
    engine = Engine(Settings(shard_megabytes=1))
    for row in rows(1_000):
        engine.learn(row)
    head = next(iter(taught("Urkunde", engine).shards.values())).model.part(Suggestions)
    assert sum(map(len, codec.encode(head))) < 2**20 * Suggestions.share
    assert 0 < len(head.book.texts) < 500
    assert "Urkunde" in (ask(taught("Urkunde", engine), *FILES[1]).suggested or "")


def test_a_segment_at_the_limit_is_not_taken_over_it():
    engine, source, mt = Engine(), " ".join(["file x"] * 1_000), " ".join(["Akte x"] * 1_000)
    taught("neue Datei", engine)
    teach(engine, source, mt, mt.replace("Akte", "Datei"))
    teach(engine, source, mt, mt.replace("Akte", "Datei"), shown=ask(engine, source, mt).suggested)
    assert ask(engine, source, mt).suggested.count("Datei") > 900


def test_with_a_delay_the_bar_judges_what_was_published():
    engine = taught()
    assert engine.predict(segment(source=NEXT[0], mt=NEXT[1], segment_id="late")).suggested
    for source, mt in FILES * 2:
        teach(engine, source, mt, mt, user="c", shown=mt.replace("Akte", "Datei"))
    assert ask(engine).suggested is None
    bar = next(iter(engine.shards.values())).model.part(Suggestions).bar
    before = bar.height
    engine.learn(post_edit(NEXT[1], segment_id="late"))
    assert bar.height > before


def test_on_a_real_log_sacrebleu_finds_edits_saved(data):
    log = [row for _, row in Log([data / "logs" / "zouhar2021_en-cs.jsonl.gz"], Row)]
    metric, gains = TER(normalized=True), []
    for row, (prediction, _) in zip(log, replay(Engine(), log), strict=True):
        fixes = prediction.suggestions
        assert all(a.end <= b.start for a, b in pairwise(fixes))
        text = applied(row.mt, fixes)
        assert text.count("  ") <= row.mt.count("  ") + sum("  " in fix.text for fix in fixes)
        if prediction.suggested:
            before, after = (
                metric.sentence_score(each, [row.post_edit]).num_edits
                for each in (row.mt, prediction.suggested)
            )
            gains.append(before - after)
    assert sum(gains) > 100
    assert sum(gain > 0 for gain in gains) >= 3 * sum(gain < 0 for gain in gains)


def test_a_wrong_fix_dies_out_though_most_editors_leave_it_in_place():
    engine, applied_to = taught("Mappe"), []
    for n, (source, mt) in enumerate(FILES * 10):
        shown = ask(engine, source, mt).suggested
        teach(engine, source, mt, shown if shown and n % 5 else mt, user=f"editor {n % 3}", shown=shown)
        applied_to.append(shown is not None)
    assert applied_to[0]
    assert not any(applied_to[-30:])


def test_the_glossary_wins():
    engine = taught()
    glossary = Glossary([Entry(terms={"en": ["file"], "de": ["Akte"]})])
    example = engine.analysis.example(segment(source=NEXT[0], mt=NEXT[1]), None, None, None)
    (shard,) = engine.shards.values()
    assert shard.predict("id", example, Policy())[0].suggested
    example.glossaries = [glossary]
    assert shard.predict("id", example, Policy())[0].suggestions == []
    entry = Entry(terms={"en": ["old"], "de": ["frühere"]}, forbidden={"de": ["alte"]})
    example.glossaries = [Glossary([entry])]
    assert "frühere" in shard.predict("id", example, Policy())[0].suggested
