"""What each tool's files mean."""

import openpyxl
import pytest

from liveqe.errors import InvalidInput
from liveqe.events import Segment
from liveqe.logs.cat.unit import origin_of
from liveqe.logs.reading import Pair
from liveqe.logs.times import seconds_of
from tests.logs.jobs import JOBS, SDL, TEXTS, read, xliff, xliff2


def unit(target, more="", source="File", own=""):
    return f'<trans-unit id="1" {own}><source>{source}</source>{target}{more}</trans-unit>'


def match(text, about='origin="MT"', language=""):
    return f"<alt-trans {about}><target {language}>{text}</target></alt-trans>"


def tmx(*variants, header='srclang="en"'):
    tuvs = "".join(f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>' for tag, text in variants)
    return f"<tmx><header {header}/><body><tu>{tuvs}</tu></body></tmx>"


FINAL = '<target state="final">Datei</target>'
FUZZY = match("Ordner", 'origin="Main" match-quality="75"')


@pytest.mark.parametrize("name", JOBS)
def test_every_format_gives_the_same_segments_to_score_and_to_send(file, name):
    for rows, _ in read(file(name), Segment), read(file(name), purpose="send"):
        assert [(row.source, row.mt, row.target_lang) for row in rows] == [(*each, "de") for each in TEXTS]


@pytest.mark.parametrize(
    ("content", "mt"),
    [
        (unit('<target state-qualifier="mt-suggestion">Akte</target>', FUZZY), "Akte"),
        (unit('<target state="needs-review-translation">Akte</target>', FUZZY), "Akte"),
        (unit("<target>Akte</target>"), "Akte"),
        (unit('<target state="new">File</target>', match("Akte")), "Akte"),
        (unit("", FUZZY + match("Akte")), "Akte"),
    ],
)
def test_a_new_jobs_mt_is_found_wherever_it_stands(file, content, mt):
    path = file("a.xlf", xliff(content))
    (segment,), (row,) = read(path, Segment)[0], read(path, purpose="send", assume_confirmed=True)[0]
    assert (segment.mt, segment.origin, row.mt, row.reviewed) == (mt, "mt", mt, False)


def test_a_finished_unit_whose_mt_is_lost_is_not_compared_with_a_fuzzy_match(file):
    content = unit('<target state="final" state-qualifier="mt-suggestion">Datei</target>', FUZZY)
    with pytest.raises(InvalidInput, match="--before"):
        read(file("a.xlf", xliff(content)))


@pytest.mark.parametrize(
    "matches",
    [
        match("Akte", 'alttranstype="accepted" origin="MT"')
        + match("Feile", 'origin="MT" match-quality="99"'),
        match("Lime", 'origin="MT" match-quality="99"', 'xml:lang="fr"')
        + match("Akte", language='xml:lang="de-DE"'),
        match("Feile", 'alttranstype="rejected" origin="MT"') + match("Akte"),
    ],
)
def test_the_proposal_that_the_editor_used_is_the_mt(file, matches):
    assert read(file("a.xlf", xliff(unit(FINAL, matches))))[0][0].mt == "Akte"


def test_origins_are_told_by_their_names():
    machines = ["ModernMT", "MT / DeepL", "nmt", "Language Weaver", "MT Enhanced using Microsoft Translator"]
    memories = ["Microsoft Office TM", "Machine parts TM", "Amazon_de.sdltm", "GoogleTM", "Google Ads memory"]
    assert ({*map(origin_of, machines)}, {*map(origin_of, memories)}) == ({"mt"}, {"tm"})


def test_memoq(file):
    inserted = (
        '<mq:insertedmatch matchtype="{}" source="{}"><source>File</source><target>Akte</target>'
        "</mq:insertedmatch>"
    )
    units = [
        unit(
            "<target>Datei</target>",
            inserted.format(*kind),
            own=f'mq:lastchanginguser="e" mq:status={status}',
        )
        for kind, status in [
            ((1, "MT / Acme"), '"Proofread"'),
            ((0, "Google Ads"), '"Reviewer1Confirmed"'),
            ((1, "MT / Acme"), '"PartiallyEdited"'),
            ((1, "MT / Acme"), '"ManuallyConfirmed" mq:locked="locked"'),
        ]
    ]
    rows, tally = read(file("a.xlf", xliff(*units, more='xmlns:mq="MQXliff"')))
    assert [(row.mt, row.post_edit, row.origin, row.engine, row.user) for row in rows] == [
        ("Akte", "Datei", "mt", "Acme", "e"),
        ("Akte", "Datei", "tm", None, "e"),
    ]
    assert tally.skipped == {"locked": 1, "edited, but not confirmed": 1}


def test_trados_split_segments_under_a_header_of_twelve_megabytes(file):
    marked = '<mrk mtype="seg" mid="1_x0020_a">{}</mrk><mrk mtype="seg" mid="1_x0020_b">{}</mrk>'.format
    content = unit(
        f"<seg-source>{marked('File', 'Wait')}</seg-source><target>{marked('Akte', 'Warten')}</target>",
        '<sdl:seg-defs><sdl:seg id="1 a" locked="true"/><sdl:seg id="1 b" origin="interactive">'
        '<sdl:prev-origin origin="mt" origin-system="Acme"/></sdl:seg></sdl:seg-defs>',
    )
    header = f"<header><reference><internal-file>{'A' * 12_000_000}</internal-file></reference></header>"
    (segment,), _ = read(
        file("a.sdlxliff", xliff(content, header=header, more=f'xmlns:sdl="{SDL}"')), Segment
    )
    assert (segment.mt, segment.engine) == ("Warten", "Acme")


def test_the_nearest_translate_counts_at_any_depth(file):
    plain, wanted = unit("<target>Nein</target>"), unit("<target>Ja</target>", own='translate="yes"')
    first = xliff(f'<group translate="no"><group><group>{plain}{wanted}</group></group></group>')
    units = (
        '<group><unit id="1"><segment><source>a</source><target>{}</target></segment></unit></group>'.format
    )
    second = xliff2(units("Nein"), f'<group translate="yes">{units("Ja")}</group>').replace(
        '"f"', '"f" translate="no"'
    )
    for content in (first, second):
        assert [each.mt for each in read(file("a.xlf", content), Segment)[0]] == ["Ja"]


def test_a_sub_flow_is_text(file):
    code = '<bpt id="1">&lt;a title="<sub>{}</sub>"&gt;</bpt>'.format
    (row,), _ = read(file("a.xlf", xliff(unit(f"<target>{code('Datei')}</target>", match(code("Akte"))))))
    assert (row.mt, row.post_edit) == ('<bpt id="1">Akte</bpt>', '<bpt id="1">Datei</bpt>')


def test_a_namespace_may_have_any_name_but_xml_must_be_whole(file):
    content = xliff(unit(FINAL, match("Akte"), own='t:a="1"'), more='xmlns:t="A Tool 2"')
    assert len(read(file("a.xlf", content))[0]) == 1
    for broken in (content[:-9], content.replace("t:a", "u:a"), content.replace("Akte", "&nbsp;")):
        with pytest.raises(InvalidInput, match="not well-formed"):
            read(file("a.xlf", broken))


def test_long_ids_stay_apart(file):
    units = [unit(FINAL, match("Akte")).replace('id="1"', f'id="{"x" * 600}{n}"') for n in range(2)]
    assert len({row.segment_id for row in read(file("a.xlf", xliff(*units)))[0]}) == 2


@pytest.mark.parametrize("ref", ["#b", "#/f=f/u=u/b", "#u=u/b", "#m", "#/f=f/u=u/m"])
def test_xliff_2_references(file, ref):
    content = (
        f'<unit id="u"><mtc:matches><mtc:match ref="{ref}" type="mt"><target>Akte</target>'
        "</mtc:match></mtc:matches>"
        '<segment id="a"><source>Wait</source></segment><segment id="b" state="final"><source>'
        '<sm id="m"/>File'
        '<em startRef="m"/></source><target><sm id="c"/>Akte<em startRef="c"/></target></segment></unit>'
    )
    (row,), _ = read(file("a.xlf", xliff2(content)))
    assert (row.segment_id, row.mt, row.post_edit) == ("u:b", "Akte", "Akte")


def test_tags_from_another_format_are_spelled_as_the_units_own(file):
    pair = '<bpt i="{0}" x="{1}"/>{2}<ept i="{0}"/>'.format
    before = tmx(
        ("en", f"{pair(1, 1, 'a')} {pair(2, 2, 'b')}<ph/>"),
        ("de", f"{pair(1, 2, 'B')} {pair(2, 1, 'A')}<ph/>"),
    )
    target = '<g id="8">B</g> <g id="7">A</g><x id="9"/>'
    after = unit(
        f'<target state="final">{target}</target>', source='<g id="7">a</g> <g id="8">b</g><x id="9"/>'
    )
    (row,), _ = read(file("a.xlf", xliff(after)), before=file("a.tmx", before))
    assert row.mt == row.post_edit == target


def test_a_tmx_unit_gives_each_of_its_translations(file):
    variants = ("de", "Datei"), ("EN-us", "File"), ("fr", "Fichier"), ("de", "Akte")
    pairs, _ = read(file("a.tmx", tmx(*variants)), Pair)
    assert [(each.source, each.target_lang, each.target) for each in pairs] == [
        ("File", *each) for each in variants if each[1] != "File"
    ]


def test_a_tmx_is_read_in_the_direction_that_is_asked_for(file):
    path = file("a.tmx", tmx(("en", "File"), ("de-DE", "Datei")))
    assert [read(path, Pair, pair=pair)[0][0].source for pair in (None, "de-en", "fr-en")] == [
        "File",
        "Datei",
        "File",
    ]


def test_a_memory_holds_only_confirmed_translations(file):
    draft = unit('<target state="needs-review-translation">Akte</target>')
    file("memory/a.xlf", xliff(draft, unit(FINAL)))
    file(
        "memory/b.po",
        'msgid "File"\nmsgstr "Datei"\n\n#, fuzzy\nmsgid "a"\nmsgstr "b"\n\nmsgid "c"\nmsgstr ""\n',
    )
    file("memory/c.csv", "Source,Translation\nFile,Datei\nWait,\n")
    path = file("memory/d.jsonl", '{"source": "File", "mt": "Akte", "post_edit": "Datei"}\n')
    assert [each.target for each in read(path.parent, Pair, tenant="acme")[0]] == ["Datei"] * 4


@pytest.mark.parametrize(
    ("rule", "sources"),
    [
        ("n != 1", ["One file", "%d files"]),
        ("0", ["%d files"]),
        ("n==0 ? 0 : n==1 ? 1 : 2", ["%d files", "One file", "%d files"]),
        ("n%10==1 && n%100!=11 ? 0 : 1", ["%d files", "%d files"]),
    ],
)
def test_a_plural_form_is_compared_with_the_source_that_it_translates(file, rule, sources):
    header = f'msgid ""\nmsgstr "Plural-Forms: nplurals=9; plural=({rule});\\n"\n'
    forms = "".join(f'msgstr[{n}] "x"\n' for n in range(len(sources)))
    path = file(
        "a.po", f'{header}msgid "One file"\nmsgid_plural "%d files"\n{forms}\n#~ msgid "a"\n#~ msgstr "b"\n'
    )
    assert [each.source for each in read(path, Segment)[0]] == sources


def test_a_catalogue_names_its_charset_and_language(file):
    content = (
        'msgid ""\r\nmsgstr ""\r\n"Language: sr@latin\\n"\r\n'
        '"Content-Type: text/plain; charset=ISO-8859-2\\n"\r\n'
        + "".join(
            f'\r\nmsgctxt "{n}"\r\nmsgid "Wait"\r\nmsgstr ""\r\n"Če"\r\n"kaj"\r\n' for n in range(2_000)
        )
    )
    segments, _ = read(file("a.po", content.encode("latin2")), Segment, pair=None)
    assert {(each.source_lang, each.target_lang, each.mt) for each in segments} == {
        ("en", "sr@latin", "Čekaj")
    }
    assert len({each.segment_id for each in segments}) == 2_000
    with pytest.raises(InvalidInput, match="line 12005: not PO"):
        read(file("a.po", (content + "nonsense\n").encode("latin2")), Segment)


@pytest.mark.parametrize(
    "error", ["#DIV/0!", "#N/A", "#NAME?", "#WERT!", "#¡VALOR!", "#NV", "Err:502", "########"]
)
def test_a_spreadsheets_error_is_no_value(file, error):
    path = file(
        "a.csv", f"source,mt,pe,seconds,date\n#SALE!,b,c,{error},{error}\na,b,{error},1,\na,{error},c,1,\n"
    )
    (first, second), tally = read(path)
    assert (first.seconds, first.timestamp, second.reviewed, tally.skipped) == (
        None,
        None,
        False,
        {"bad row": 1},
    )


def test_a_workbooks_error_is_not_an_empty_mt(tmp_path):
    book = openpyxl.Workbook()
    for cells in (["source", "mt", "seconds"], ["a", "#N/A", 1], ["a", "b", "#DIV/0!"]):
        book.active.append(cells)
    book.save(tmp_path / "a.xlsx")
    assert [(row.mt, row.seconds) for row in read(tmp_path / "a.xlsx")[0]] == [("b", None)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("src,English,mt\n1,Open,Offen\n2,Close,Nah\n", "'src' holds numbers.*--column source="),
        ("source,mt,tgt\nOpen,Offen,de\nClose,Nah,de\n", "'tgt' holds language codes.*--column post_edit="),
    ],
)
def test_a_column_that_holds_no_text_is_not_taken_for_text(file, content, message):
    with pytest.raises(InvalidInput, match=message):
        read(file("a.csv", content))


@pytest.mark.parametrize(
    ("text", "iso"),
    [
        *[(day, "2026-03-04") for day in ("4 Mar 2026", "March 4th, 2026", "04-MAR-26", "4. März 2026")],
        ("4 de marzo de 2026", "2026-03-04"),
        ("Mar 4, 2026 12:05 AM", "2026-03-04T00:05"),
        ("Wed, 04 Mar 2026 14:05:00 +0100", "2026-03-04T13:05"),
        ("Wednesday, March 4, 2026 2:05:09 PM", "2026-03-04T14:05:09"),
    ],
)
def test_a_months_name_makes_a_date_clear(text, iso):
    assert seconds_of(text) == seconds_of(iso)


@pytest.mark.parametrize("text", ["01/02/2026", "4 listopad 2026", "4 Smarch 2026"])
def test_other_dates_need_a_format(text):
    with pytest.raises(InvalidInput, match="--time-format"):
        seconds_of(text)
