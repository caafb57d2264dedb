import csv
import re
import subprocess
import zipfile

import openpyxl
import polib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from liveqe.errors import InvalidInput
from liveqe.events import Reason, Segment
from liveqe.logs import markup
from liveqe.logs.marks import ACCEPTED
from tests.logs.jobs import (
    FIXED,
    JOBS,
    NUMBERS,
    SDL,
    TEXTS,
    job,
    post_edit,
    predicted,
    read,
    scored,
    xliff,
    xliff2,
)

TEXT_JOBS = JOBS[:-1]
OURS = re.compile(
    r"""<doc-info.*?</doc-info>|<(note|m:comment|alt-trans|mq:comments|mtc:match)(?:\ [^>]*)?>(?:(?!</\1>).)*?
        liveqe.*?</\1>|<alt-trans\ origin="liveqe".*?</alt-trans>|<mtc:match\ [^>]*"liveqe".*?</mtc:match>
        |\ id="liveqe-\d+" """,
    re.VERBOSE | re.DOTALL,
)


def without_ours(content):
    text = OURS.sub("", content.decode())
    text = re.sub(r'<mrk mtype="x-sdl-comment" sdl:cid="[\w-]+">(.*?)</mrk>', r"\1", text, flags=re.DOTALL)
    return re.sub(r"<notes></notes>|<mtc:matches[^>]*></mtc:matches>", "", text).encode()


def contents(path):
    if path.suffix != ".xlsx":
        return path.read_bytes()
    with zipfile.ZipFile(path) as parts:
        return b"".join(parts.read(name) for name in sorted(parts.namelist()))


@pytest.mark.parametrize("name", JOBS)
def test_a_unit_gets_its_score_reasons_words_and_suggestion(file, name):
    text = contents(scored(file(name), f"scored-{name}")).decode().replace("&lt;", "<").replace("&gt;", ">")
    for part in (
        "liveqe: light_edit, predicted HTER 0.25",
        NUMBERS.message,
        "Check: Akte",
        "Suggested: Die Datei",
    ):
        assert part in text
    assert "liveqe: accept, predicted HTER 0.00" in text


@pytest.mark.parametrize("name", JOBS[:5])
def test_all_other_bytes_of_an_xliff_stay(file, name, monkeypatch):
    monkeypatch.setattr(markup, "CHUNK_CHARACTERS", 7)
    assert without_ours(scored(file(name), f"scored-{name}").read_bytes()) == job(name)


@pytest.mark.parametrize("lock", [False, True])
@pytest.mark.parametrize("name", JOBS)
def test_scoring_twice_changes_nothing(file, name, lock):
    once = scored(file(name), f"1-{name}", lock)
    assert contents(scored(once, f"2-{name}", lock)) == contents(once)


@pytest.mark.parametrize("name", JOBS)
def test_new_scores_take_the_place_of_the_old(file, name):
    def later(segment):
        return predicted(segment, hter=0.5, suggested=None, reasons=[])

    again = scored(scored(file(name), f"1-{name}"), f"2-{name}", predict=later)
    assert contents(again) == contents(scored(file(name), f"3-{name}", predict=later))


@pytest.mark.parametrize(
    ("name", "out"),
    [*zip(JOBS, JOBS, strict=True), *(("job.po", f"a.{end}") for end in ("xlf", "csv", "xlsx"))],
)
def test_a_job_comes_back_with_its_mt_and_without_our_own_approvals(file, name, out):
    path = scored(file(name), f"scored-{out}", lock=True)
    post_edit(path)
    rows, tally = read(path, assume_confirmed=True)
    assert [(row.source, row.mt, row.post_edit) for row in rows] == [
        (*TEXTS[0], FIXED),
        (*TEXTS[2], TEXTS[2][1]),
    ]
    assert rows[0].metadata == {"liveqe": {"hter": 0.25, "decision": "light_edit"}}
    assert tally.skipped == {ACCEPTED: 1}


@pytest.mark.parametrize("name", JOBS)
def test_a_job_that_comes_back_untouched_teaches_nothing(file, name):
    rows, _ = read(scored(file(name), f"scored-{name}", lock=True))
    assert [row.reviewed for row in rows] == [False, False]


def test_a_state_that_the_mt_already_had_is_no_approval(file):
    content = job("job.xlf").replace(b"needs-review-translation", b"translated")
    path = scored(scored(file("job.xlf", content), "1.xlf"), "2.xlf")
    assert not any(row.reviewed for row in read(path)[0])
    post_edit(path)
    assert all(row.reviewed for row in read(path)[0])


@pytest.mark.parametrize(
    ("name", "lock"),
    [
        (
            "job.xlf",
            'resname="a > b" approved="yes" translate="no"><source>Wait.</source><target state="final">',
        ),
        ("job.xliff", '<segment state="final" id="liveqe-0" subState="liveqe:accepted"><source>Wait.'),
        ("job.sdlxliff", '<sdl:seg id="2" conf="Draft" origin="nmt" origin-system="Acme" locked="true" />'),
        ("job.mxliff", '<trans-unit id="2" m:confirmed="0" m:locked="true"'),
        (
            "job.mqxliff",
            '<trans-unit id="2" mq:status="MachineTranslated" mq:locked="locked" translate="no">',
        ),
        ("job.po", '#: a.c:1\nmsgid "Wait."'),
    ],
)
def test_each_tool_gets_its_own_lock(file, name, lock):
    assert lock in scored(file(name), f"scored-{name}", lock=True).read_text("utf-8")


@pytest.mark.parametrize("name", JOBS)
def test_an_audited_segment_looks_like_any_other(file, name):
    def audited(segment):
        return predicted(segment, (), flags=["audit"], reasons=[Reason("audit", "Drawn for an audit.")])

    def doubted(segment):
        return predicted(segment, (), reasons=[Reason("risk", "Too risky.")])

    one = contents(scored(file(name), f"1-{name}", True, audited))
    assert one == contents(scored(file(name), f"2-{name}", True, doubted))


def test_a_unit_is_locked_only_if_all_its_target_was_accepted(file):
    marked = '<mrk mtype="seg" mid="1">{}</mrk> <mrk mtype="seg" mid="2">{}</mrk>'.format
    content = xliff(
        f'<trans-unit id="two"><source/><seg-source>{marked("Wait.", "File")}</seg-source>'
        f"<target>{marked('Warten.', 'Akte')}</target></trans-unit>",
        '<trans-unit id="empty"><source>Wait.</source><alt-trans origin="MT">'
        "<target>Warten.</target></alt-trans>"
        "</trans-unit>",
    )
    path = scored(file("a.xlf", content), "b.xlf", lock=True)
    assert without_ours(path.read_bytes()) == content.encode()
    path.write_text(path.read_text().replace('mid="2">Akte</mrk>', 'mid="2">Datei</mrk>'))
    assert [(row.mt, row.post_edit) for row in read(path)[0]] == [
        ("Warten.", ""),
        ("Akte", "Datei"),
        ("Warten.", ""),
    ]


@pytest.mark.parametrize(
    ("mt", "wrap", "expected"),
    [
        ('<g id="1" ctype="bold">Akte</g> &lt;b&gt;<ph id="2">&lt;br&gt;</ph>', 1, None),
        (
            '<pc id="1" dataRefStart="d">Akte</pc><ph id="2" dataRef="d"/>',
            2,
            '<pc id="1">Datei</pc><ph id="2"/>',
        ),
    ],
)
def test_a_candidate_has_the_units_own_tags(file, mt, wrap, expected):
    texts = f"<source>File</source><target>{mt}</target>"
    unit = (
        f'<trans-unit id="1">{texts}</trans-unit>'
        if wrap == 1
        else f'<unit id="1"><segment>{texts}</segment></unit>'
    )
    path = scored(file("a.xlf", (xliff, xliff2)[wrap - 1](unit)), "b.xlf")
    assert re.search(r'origin="liveqe" match-?[qQ]uality="75"', text := path.read_text())
    assert f"<target>{expected or mt.replace('Akte', 'Datei')}</target>" in text


def test_a_candidate_does_not_name_a_marker_that_the_schema_cannot_find(file):
    marked = '<g id="1"><mrk mtype="seg" mid="1">{0}</mrk></g><mrk mtype="seg" mid="2">{0}</mrk>'.format
    texts = f"<source/><seg-source>{marked('File')}</seg-source><target>{marked('Akte')}</target>"
    path = scored(scored(file("a.xlf", xliff(f'<trans-unit id="1">{texts}</trans-unit>')), "b.xlf"), "c.xlf")
    assert [each.get("mid") for each in etree.parse(path).iter("{*}alt-trans")] == [None, "2"]


def test_trados_finds_each_comment_and_keeps_a_reviewers(file):
    theirs = (
        f'<doc-info xmlns="{SDL}"><cmt-defs><cmt-def id="c"><Comments><Comment user="editor-1">Why?</Comment>'
        "</Comments></cmt-def></cmt-defs></doc-info><file"
    )
    content = job("job.sdlxliff").replace(b"<file", theirs.encode())
    tree = etree.parse(scored(scored(file("a.sdlxliff", content), "b.sdlxliff"), "c.sdlxliff"))
    comments = {each.get("id"): each[0][0].get("user") for each in tree.iter(f"{{{SDL}}}cmt-def")}
    assert comments == {"c": "editor-1"} | dict.fromkeys(
        tree.xpath("//@s:cid", namespaces={"s": SDL}), "liveqe"
    )
    assert len(comments) == 4


@pytest.mark.parametrize("encoding", ["UTF-16", "ISO-8859-1", "utf-16-be"])
def test_an_xml_file_keeps_its_encoding(file, encoding):
    text = job("job.xlf").decode().replace("UTF-8", encoding.removesuffix("-be"))
    content = ("\ufeff" * encoding.endswith("be") + text).encode(encoding)
    path = scored(file("a.xlf", content), "b.xlf", predict=lambda each: predicted(each, suggested="文"))
    assert path.read_bytes()[:100] == content[:100]
    assert etree.parse(path).findtext(".//{*}alt-trans/{*}target") == "文"


def test_gettext_compiles_a_marked_catalogue_that_differs_only_in_comments(file, needs):
    needs("msgfmt", "gettext")
    plural = (
        '\n#, fuzzy, c-format\nmsgid "%d file"\nmsgid_plural "%d files"\nmsgstr[0] "%d Akte"\n'
        'msgstr[1] "%d Akten"\n'
    )
    old = file(
        "job.po",
        (job("job.po").decode() + plural).replace("de\\n", "de\\nContent-Type: text/plain; charset=UTF-8\\n"),
    )
    new = scored(old, "scored.po")
    subprocess.run(["msgfmt", "-o", new.with_suffix(".mo"), new], check=True)
    assert polib.pofile(new)[3].tcomment.count("liveqe") == 2
    ours = re.compile(r"^# (liveqe|numbers|Check|Suggested|MT|\").*\n", re.MULTILINE)
    assert ours.sub("", new.read_text("utf-8")) == old.read_text("utf-8")


def test_a_workbook_keeps_its_cells_and_shows_doubtful_words_in_colour(file):
    book = openpyxl.load_workbook(scored(file("job.xlsx"), "scored.xlsx"), rich_text=True)
    header, row = ([cell.value for cell in cells] for cells in book["Job & co"][2:3])
    cells = dict(zip(header, row, strict=True))
    assert (book.active["B1"].value, cells["Target"], cells["liveqe_hter"]) == ("=1+1", TEXTS[0][1], 0.25)
    assert str(cells["liveqe_words"]) == TEXTS[0][1]
    assert [run.text for run in cells["liveqe_words"] if getattr(run, "font", None) and run.font.color] == [
        "Akte"
    ]


def test_text_that_looks_like_a_formula_stays_text(file):
    path = file("a.xlf", job("job.xlf", [("=1+1", "=Akte()"), ("-5 _x0041_", "@Akte _x0041_")]))
    sheet = openpyxl.load_workbook(scored(path, "a.xlsx")).active
    assert (sheet["B2"].value, {cell.data_type for cell in sheet[2]}) == ("=1+1", {"s", "n"})
    with scored(path, "a.csv").open(encoding="utf-8-sig") as table:
        assert not [cell for row in csv.reader(table) for cell in row if cell.startswith(("=", "-", "@"))]
    for name in ("a.csv", "a.xlsx"):
        assert [row.mt for row in read(path.with_name(name))[0]] == ["=Akte()", "@Akte _x0041_"]


TEXT = st.text(st.sampled_from("ab ,;\t\"'\n\\<>&]#=ä文\u2028"), min_size=1, max_size=70).filter(
    lambda text: re.search("[ab]", text) and text[0] != "'"
)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=3))
@pytest.mark.parametrize("name", TEXT_JOBS)
def test_any_text_survives_being_marked(tmp_path_factory, name, texts):
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(job(name, texts))
    rows, _ = read(scored(path, f"b-{name}", predict=lambda each: predicted(each, suggested=each.mt + "?")))
    assert [(row.source, row.mt) for row in rows] == texts
    assert all(row.metadata for row in rows)


@pytest.mark.parametrize("name", ["a.xlf.gz", "a.xlsx.gz"])
def test_a_result_may_be_compressed(file, name):
    assert [row.mt for row in read(scored(file("job.xlf"), name))[0]] == [mt for _, mt in TEXTS]


def test_a_format_that_the_job_cannot_become_is_refused(file):
    for name in ("a.pdf", "a.sdlxliff", "a.po"):
        with pytest.raises(InvalidInput, match=r"use \.csv, \.jsonl"):
            scored(file("job.csv"), name)


def test_real_files_keep_their_bytes_and_their_rows(data, tmp_path):
    marked = 0
    for original in sorted((data / "cat").iterdir()):
        path = tmp_path / original.name
        path.write_bytes(original.read_bytes())
        segments, _ = read(path, Segment)
        out = scored(path, f"1-{path.name}", predict=lambda each: predicted(each, suggested=f"{each.mt}!"))
        assert without_ours(out.read_bytes()) == original.read_bytes(), original.name
        assert read(out, Segment)[0] == segments
        rows, _ = read(out)
        assert [row.mt for row in rows if row.metadata] == [each.mt for each in segments]
        marked += len(rows)
    assert marked > 400
