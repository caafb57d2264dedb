import pytest

from liveqe.errors import InvalidInput
from liveqe.logs.log import Log
from liveqe.logs.reading import Reading, Row


def read(path, **options):
    log = Log([path], Row, Reading(**options))
    return {row.segment_id: row for _, row in log}, log.tally


def xliff(path, *units, prologue=""):
    path.write_text(
        f'{prologue}<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" xmlns:sdl="sdl">'
        f'<file original="a" source-language="en" target-language="de"><body>{"".join(units)}</body></file>'
        "</xliff>"
    )
    return path


def unit(name, target, state="", mt="Akte", origin="MT", source="File", more=""):
    match = f'<alt-trans origin="{origin}"><target>{mt}</target></alt-trans>' if mt else ""
    state = f' state="{state}"' if state else ""
    return (
        f'<trans-unit id="{name}" {more}><source>{source}</source><target{state}>{target}</target>{match}'
        "</trans-unit>"
    )


def test_only_confirmed_units_teach(tmp_path):
    path = xliff(
        tmp_path / "a.xlf",
        unit("approved", "Akte", "translated"),
        unit("draft", "Datei", "needs-review-translation"),
        unit("changed", "Datei"),
        unit("untouched", "Akte"),
        unit("locked", "Akte", "final", more='translate="no"'),
        unit("memory", "Datei", "final", origin="Main TM"),
    )
    rows, tally = read(path)
    assert [name for name, row in rows.items() if row.reviewed] == ["approved", "changed", "memory"]
    assert (rows["memory"].origin, rows["changed"].origin, tally.skipped) == ("tm", "mt", {"locked": 1})
    assert read(path, assume_confirmed=True)[0]["untouched"].reviewed


def test_inline_tags_are_kept(tmp_path):
    text = 'A <g id="1">b</g><x id="2"/> &amp; c'
    (row,) = read(xliff(tmp_path / "a.xlf", unit("1", text, "final", mt=text)))[0].values()
    assert row.mt == row.post_edit == 'A <g id="1">b</g><x id="2"/> & c'


def test_xliff_2_gives_each_segment_its_own_match(tmp_path):
    (tmp_path / "a.xlf").write_text(
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" xmlns:mtc="m" srcLang="en" trgLang="de">'
        '<file id="f"><unit id="u"><mtc:matches>'
        '<mtc:match ref="#b" type="mt"><source>Close</source><target>Nah</target></mtc:match>'
        '<mtc:match ref="#a" type="mt"><source>Open</source><target>Offen</target></mtc:match></mtc:matches>'
        '<segment id="a" state="reviewed"><source>Open</source><target>Öffnen</target></segment>'
        '<segment id="b" state="initial"><source>Close</source><target>Nah</target></segment>'
        "</unit></file></xliff>",
        "utf-8",
    )
    rows = read(tmp_path / "a.xlf")[0].values()
    assert [(row.mt, row.post_edit, row.reviewed) for row in rows] == [
        ("Offen", "Öffnen", True),
        ("Nah", "", False),
    ]


def test_before_matches_trados_segments_whatever_their_order(tmp_path):
    def trados(name, source, target, status):
        marked = '<mrk mtype="seg" mid="1">{}</mrk>'.format
        return (
            f'<trans-unit id="{name}"><source>{source}</source><seg-source>{marked(source)}</seg-source>'
            f'<target>{marked(target)}</target><sdl:seg-defs><sdl:seg id="1" conf="{status}" origin="mt"/>'
            "</sdl:seg-defs></trans-unit>"
        )

    before = xliff(
        tmp_path / "0.sdlxliff", trados("a", "File", "Akte", "Draft"), trados("b", "File", "Feile", "")
    )
    after = xliff(
        tmp_path / "1.sdlxliff",
        trados("b", "File", "Datei", "Translated"),
        trados("a", "File", "Akte", "Draft"),
        trados("c", "New", "Neu", "Translated"),
    )
    rows, tally = read(after, before=before)
    assert [(row.mt, row.reviewed) for row in rows.values()] == [("Feile", True), ("Akte", False)]
    assert sum(tally.skipped.values()) == 1


@pytest.mark.parametrize("entity", ['"expanded"', 'SYSTEM "secret.txt"'])
def test_entities_are_never_expanded(tmp_path, entity):
    (tmp_path / "secret.txt").write_text("expanded")
    path = xliff(
        tmp_path / "a.xlf", unit("1", "&e;", "final"), prologue=f"<!DOCTYPE xliff [<!ENTITY e {entity}>]>"
    )
    with pytest.raises(InvalidInput, match="entities"):
        read(path)


def test_a_cut_file_names_its_line(tmp_path):
    (tmp_path / "a.xlf").write_text("<xliff>\n<file>\n<body")
    with pytest.raises(InvalidInput, match="line 3"):
        read(tmp_path / "a.xlf")


@pytest.mark.parametrize(("job", "before"), [(1, None), (2, None), (1, "tm-1.tmx")])
def test_phrase_jobs_give_the_rows_of_the_published_log(data, job, before):
    published, _ = read(data / "logs/zouhar2021_en-cs.jsonl.gz")
    rows, _ = read(data / f"cat/input-file-{job}-en-cs-T.mxliff", before=before and data / "cat" / before)
    shared = rows.keys() & published.keys()
    assert len(shared) > 30
    for name in shared:
        ours, theirs = rows[name], published[name]
        assert (ours.source, ours.mt, ours.post_edit) == (theirs.source, theirs.mt, theirs.post_edit)
        assert (ours.seconds, ours.origin) == (pytest.approx(theirs.seconds), "mt" if before else "tm")
