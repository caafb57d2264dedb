import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.common import rows_of
from liveqe.text.checks import CHECKS, NUMBERS, check
from liveqe.text.checks.base import Pair, Text
from liveqe.text.tokens import tokenize
from tests.text.number_cases import RIGHT, WRONG, cases

PLURAL = "{n, plural, =0 {None} one {# cat} other {# cats}}"
SELECT = "{who, select, she {Hers} other {Theirs}}"

# For each check, segments that fail it: the source, the MT and, unless it is German, the target language.
FAULTS = {
    "empty": [("Open it.", "  ")],
    "untranslated": [("Open the file.", "Open the file.")],
    "wrong_script": [("Open the file.", "Откройте файл."), ("Open the file.", "Otkroite fail.", "ru")],
    "icu_syntax": [
        (PLURAL, "{n, plural, =0 {Keine} one {# Katze} other {# Katzen}"),
        (PLURAL, "{n, plural, =0 {Keine} one # Katze} other {# Katzen}}"),
    ],
    "icu_arguments": [
        (SELECT, "{wer, select, she {Ihres} other {Deren}}"),
        (SELECT, "{who, Auswahl, she {Ihres} other {Deren}}"),
        (PLURAL, "Katzen"),
    ],
    "icu_branches": [
        (SELECT, "{who, select, sie {Ihres} other {Deren}}"),
        (SELECT, "{who, select, other {Deren}}"),
        (PLURAL, "{n, plural, =0 {Keine} eins {# Katze} other {# Katzen}}"),
        (PLURAL, "{n, plural, one {# Katze} other {# Katzen}}"),
        (PLURAL, "{n, plural, =0 {Keine} one {# Katze} other {Katzen}}"),
        (PLURAL, "{n, plural, =0 {Brak} one {# kot} other {# kotów}}", "pl"),
    ],
    "printf": [
        ("%s has %d cats", "%d Katzen hat %s"),
        ("%1$s has %2$d cats", "%2$s hat %1$d Katzen"),
        ("%s and %s", "%s und"),
        ("Took %.2f or %lld", "Nahm %.2f oder"),
        ("Hello %@", "Hallo % @"),
        ("In %ds", "In s"),
    ],
    "named_placeholders": [
        ("Hello {name}", "Hallo {Name}"),
        ("Hello {0}", "Hallo {0} {0}"),
        ("Hello {0}", "Hallo { 0 }"),
        ("Hello {{user}}", "Hallo {user}"),
        ("Hello %{user}", "Hallo {user}"),
        ("Hello %(user)s", "Hallo %(Nutzer)s"),
        ("Hello %USER%", "Hallo %NUTZER%"),
        ("Hello $user", "Hallo $Nutzer"),
        ("On {day, date, short}", "Am {day, Datum, kurz}"),
        ("Page %1 of %2", "Seite %1"),
        ("Page %1", "Sayfa 1%", "tr"),
        ("Drop %#@cats@", "%#@Katzen@ löschen"),
        ("Hi __user__", "你好__用户__", "zh"),
        ("{n, plural, other {# by {who}}}", "{n, plural, other {# von {wem}}}"),
    ],
    "addresses": [
        ("Write to help@a.example.", "Schreiben Sie an hilfe@a.example."),
        ("See https://a.example/help.", "Siehe https://a.example/hilfe."),
    ],
    "broken_reference": [("Salt &amp; oil", "Salz & amp; Öl")],
    "same_tags": [
        ("Press <b>OK</b>.", "Drücken Sie <b>OK."),
        ('A <g id="1">b</g>', 'Ein <g id="2">b</g>'),
        ('<a href="/help">Help</a>', '<a href="/hilfe">Hilfe</a>'),
        ("One<br>two", "Eins zwei"),
        ("A <note>cat</note>", "Eine <Notiz>Katze</Notiz>"),
        ("Run <file name>", "Starte"),
        ("A [b]cat[/b]", "Eine [b]Katze"),
        ("A &lt;b&gt;cat&lt;/b&gt;", "Eine &lt;b&gt;Katze"),
    ],
    "tag_order": [
        ("A <b>cat</b>", "Eine </b>Katze<b>"),
        ("<b>A</b> <i>cat</i>", "<b>Eine <i>Katze</b> da</i>"),
        ("A {1>cat<1}", "Eine <1}Katze{1>"),
        ('A <bpt id="1"/>cat<ept id="1"/>', 'Eine <ept id="1"/>Katze<bpt id="1"/>'),
    ],
    "emptied_tags": [('A <g id="1">red</g> cat', 'Eine rote <g id="1"> </g>Katze')],
    "markdown_links": [
        ("See [it](/help).", "Siehe [es] (/help)."),
        ("See [it](/help).", "Siehe [es](/hilfe)."),
        ("See [it](/help).", "请看[这里]（/help）。", "zh"),
        ("See ![it](a.png).", "Siehe [es](a.png)."),
    ],
    "markdown_emphasis": [("A **red** cat", "Eine ** rote ** Katze")],
    "markdown_code": [("Run `make test`.", "Starte `make Test`.")],
    "numbers": [("Take 2.", "Nimm 3.")],
}


def reasons(source, mt, target="de", source_lang="en"):
    return check(source, tokenize(source), mt, tokenize(mt), source_lang, target)


def pair_of(source, mt, target="de", source_lang="en"):
    return Pair(Text("source", source, tokenize(source), source_lang), Text("mt", mt, tokenize(mt), target))


@pytest.mark.parametrize(("each", "case"), [(each, case) for each in CHECKS for case in FAULTS[each.id]])
def test_a_fault_is_found_by_its_check(each, case):
    assert each.find(pair_of(*case))
    assert [reason.kind for reason in reasons(*case)] == [each.flag]


@pytest.mark.parametrize(
    "case",
    [
        ("Open it.", "Öffnen Sie es."),
        ("42 %", "42 %"),
        ("Open Adobe Photoshop Elements.", "打开 Adobe Photoshop Elements。", "zh"),
        ("Open the file.", "ファイルを開く。", "ja"),
        ("Open the file.", "Otvorite datoteku.", "sr"),
        ("{0} of {1}", "{1} hat {0}"),
        (SELECT, "{who, select, she {Ihres} other {Deren}}"),
        (PLURAL, "{n, plural, =0 {なし} other {猫が#匹います}}", "ja"),
        (
            "{n, plural, one {<b>#</b> by {who}} other {<b>#</b> by {who}}}",
            "{n, plural, one {<b>#</b> od {who}} few {<b>#</b> od {who}} other {<b>#</b> od {who}}}",
            "cs",
        ),
        ("%s has %d cats", "%2$d Katzen hat %1$s"),
        ("%d%% done", "%%%d tamam", "tr"),
        ("A 20% solution, 5% off", "Eine 20 %ige Lösung, 5%iger Rabatt"),
        ("{rate}% done", "%{rate} tamam", "tr"),
        ("Pay ${price}", "Payez {price} $", "fr"),
        ("Hi {{ user }}", "Hallo {{user}}"),
        ("Mail a@b.example, or www.b.example.", "a@b.exampleかwww.b.exampleまでご連絡ください。", "ja"),
        ("<img src='a.png' alt='A cat'> here<br>", '<img alt="Eine Katze" src="a.png"> hier<br/>'),
        ("<b>A</b> <i>cat</i>", "<i>Katze</i> <b>eins</b>"),
        ("cat</b> and <b>dog", "Katze</b> und <b>Hund"),
        ("Run <file name> <size>", "Запустите <имя файла> <размер>", "ru"),
        ("If a < b and c > d", "Wenn a < b und c > d"),
        ("Tom &amp; Ann's", "Tom und Ann&#39;s"),
        ("See [it](/help) and **this** `x`.", "Siehe `x`, **das** und [es](/help)."),
    ],
)
def test_a_right_translation_has_no_flag(case):
    assert reasons(*case) == ()


@pytest.mark.parametrize(("pair", "source", "mt"), cases(RIGHT))
def test_numbers_written_the_targets_way(pair, source, mt):
    assert reasons(source, mt, *reversed(pair.split(":"))) == ()


@pytest.mark.parametrize(("pair", "source", "mt"), cases(WRONG))
def test_numbers_changed(pair, source, mt):
    assert "numbers" in [reason.kind for reason in reasons(source, mt, *reversed(pair.split(":")))]


def test_spans_count_the_text_as_sent():
    source, mt = "😀 &amp; {name}: 5 mg", "😀 &amp; Name: 5 g"
    placeholder, number = reasons(source, mt)
    assert (placeholder.side, source[placeholder.start : placeholder.end]) == ("source", "{name}")
    assert (number.side, mt[number.start : number.end]) == ("mt", "5 g")
    assert number.message == "The translation has “5 g” where the source has “5 mg”."


def test_the_reported_cases(data):
    for line in (data.parent / "cases/flags.jsonl").read_text().splitlines():
        case = json.loads(line)
        found = reasons(case["source"], case["mt"], case["target_lang"], case["source_lang"])
        assert [reason.kind for reason in found] == [case["flag"]] * bool(case["flag"]), case["why"]


def test_the_quick_look_hides_no_fault_of_real_mt(data):
    for row in rows_of("qt21_de-en_smt")[:3_000]:
        case = row.source, row.mt, row.target_lang, row.source_lang
        assert bool(NUMBERS.find(pair_of(*case))) == any(each.kind == "numbers" for each in reasons(*case))


BITS = "0 1 12 000 ٣ ½ ² . , : / - % $ { } < > [ ]( ) & ; # * ` _ @ b s mg pm 万 時 "
BITS += "令和 元 million {n,plural, other{"
TEXTS = st.lists(st.sampled_from([*BITS.split(), " ", " ", "&amp;"]), max_size=25).map("".join)
TAGS = st.sampled_from(["en", "de", "ja", "tr", "ar", "zh-TW", "qaa"])


@given(TEXTS, TEXTS, TAGS, TAGS)
def test_any_text_gives_spans_inside_it(source, mt, target, source_lang):
    for reason in reasons(source, mt, target, source_lang):
        if reason.side:
            assert 0 <= reason.start < reason.end <= len(source if reason.side == "source" else mt)


@given(TEXTS, TAGS)
def test_a_text_agrees_with_itself(text, tag):
    assert {reason.kind for reason in reasons(text, text, tag, tag)} <= {
        "empty",
        "untranslated",
        "wrong_script",
    }
