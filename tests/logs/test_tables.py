import csv
import gzip
import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from liveqe.errors import InvalidInput
from liveqe.logs.gold import read_hter, tags_of
from liveqe.logs.log import Log
from liveqe.logs.reading import Reading, Row

HEADER = ["segment_id", "source", "mt", "post_edit", "user", "seconds"]
CELLS = [
    ["1", 'Say "no"; twice, please', "Sag „nein“,\nbitte", "Sag zweimal „nein“", "007", "12.5"],
    ["2", "NA", "null", "007", "NA", "3"],
    ["3", "=1+1", "Größe", "Größe", "b", "1250.25"],
]


def read(*paths, **options):
    return [row for _, row in Log(paths, Row, Reading(**{"pair": "en-de"} | options))]


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.fixture
def clean():
    fields = (dict(zip(HEADER, cells, strict=True)) | {"seconds": float(cells[-1])} for cells in CELLS)
    return [Row(source_lang="en", target_lang="de", **each) for each in fields]


SAVED = {
    "plain.csv": delimited([HEADER, *CELLS], lineterminator="\n"),
    "excel.CSV": "\ufeff"
    + delimited(
        [["Jobs of 2026"], [], HEADER, *([*c[:-1], c[-1].replace(".", ",")] for c in CELLS), [""] * 6],
        delimiter=";",
    ),
    "frame.csv": delimited([HEADER, *([f"{c[0]}.0", *c[1:]] for c in CELLS)]),
    "tabs.tsv": delimited([HEADER, *CELLS], delimiter="\t"),
    "spelled.csv": delimited(
        [["ID", " Source (en-US)", "Machine Translation", "Target", "Linguist", "Editing time"], *CELLS],
        quoting=csv.QUOTE_ALL,
    ),
    "packed.csv.gz": gzip.compress(delimited([HEADER, *CELLS]).encode()),
    "rows.jsonl": "".join(json.dumps(dict(zip(HEADER, cells, strict=True))) + "\r\n\r\n" for cells in CELLS),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_rows(file, clean, name):
    assert read(file(name, SAVED[name])) == clean


def test_a_spreadsheet_gives_the_clean_rows(tmp_path, clean):
    book = openpyxl.Workbook()
    book.active.append(["Notes, on a sheet with no table"])
    sheet = book.create_sheet("Jobs")
    for cells in (["Jobs of 2026"], [], HEADER, *([int(c[0]), *c[1:-1], float(c[-1])] for c in CELLS)):
        sheet.append(cells)
    sheet["B6"].data_type = "s"
    book.save(tmp_path / "jobs.xlsx")
    assert read(tmp_path / "jobs.xlsx") == clean


TEXT = st.text(st.sampled_from("ab ,;\t\"'\n|ä文\\"), min_size=1).filter(str.strip)


@given(st.lists(st.tuples(TEXT, TEXT, TEXT), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_any_text_survives_a_csv_writer(tmp_path_factory, texts, separator):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(delimited([HEADER[1:4], *texts], delimiter=separator), "utf-8")
    assert [(row.source, row.mt, row.post_edit) for row in read(path)] == texts


def test_quotes_in_a_hand_made_tsv_are_text(file):
    (row,) = read(file("a.tsv", 'source\tmt\tpe\n"Go" now\t"Los" jetzt\t"Los\n'))
    assert (row.source, row.post_edit) == ('"Go" now', '"Los')


def test_options_give_what_a_file_lacks(file):
    path = file("a.csv", "English,Raw output,Final\nOpen,Offen,Öffnen\nClose,Nah,\n")
    first, second = read(path, columns={"source": "english", "mt": "Raw output"}, user="u", domain="d")
    assert (first.segment_id, first.mt, first.post_edit, first.user, first.domain) == (
        ("1", "Offen", "Öffnen", "u", "d")
    )
    assert (first.reviewed, second.reviewed) == (True, False)


@pytest.mark.parametrize(("saved", "wrong"), [("cp1252", "utf-8"), ("utf-16", "utf-8"), ("utf-8", "cp1252")])
def test_a_wrong_encoding_is_an_error(file, clean, saved, wrong):
    path = file("a.csv", SAVED["plain.csv"].encode(saved))
    assert read(path, encoding=saved) == clean
    with pytest.raises(InvalidInput, match="--encoding"):
        read(path, encoding=wrong)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "a,b\n1,2\n", "--column"),
        ("a.csv", "source,mt,PE,Final\na,b,c,d\n", "both fit `post_edit`"),
        ("a.xlsx", "source,mt\n", "not an xlsx"),
        ("a.sdlppx", b"PK\3\4\xff", "unpack it"),
        ("a.jsonl", "x" * 500_000, "over the limit"),
        ("a.jsonl.gz", gzip.compress(b"{}\n" * 99)[:-9], "a.jsonl.gz"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_read_says_why(file, name, content, message):
    with pytest.raises(InvalidInput, match=message):
        read(file(name, content))


def test_bad_rows_are_reported_and_counted(file, caplog):
    path = file("a.csv", 'source,mt,pe,seconds\n"a\nb",c,d,1\na,b,c,soon\na,b,c,1,extra\ne,f,g,1:05\n')
    log = Log([path], Row, Reading(pair="en-de"))
    assert [row.seconds for _, row in log] == [1, 65]
    assert (log.tally.read, log.tally.skipped) == (2, {"bad row": 2})
    assert [message.split(": ")[0] for message in caplog.messages] == [f"{path}, line 4", f"{path}, line 5"]


def test_a_folder_is_read_in_the_order_of_its_names(file, tmp_path):
    for number in (10, 9):
        file(f"job-{number}.csv", f"source,mt,pe\ns{number},m,p\n")
    for ending in ("src", "mt", "pe"):
        file(f"wmt.{ending}", f"{ending}\n")
    file("notes.docx", "")
    file("~$job-9.xlsx", "")
    assert [row.source for row in read(tmp_path)] == ["s9", "s10", "src"]


def test_gold_labels_come_in_both_conventions(file):
    assert (
        read_hter(file("a", "0\n12.5\n150\n")) == read_hter(file("b", "0\n0,125\n1.5\n\n")) == [0, 0.125, 1]
    )
    words, gaps = tags_of("OK BAD BAD OK OK", 2)
    assert (words.tolist(), gaps.tolist(), tags_of("BAD OK", 2)[0].tolist()) == ([1, 0], [0, 1, 0], [1, 0])
    with pytest.raises(InvalidInput, match="3 tags"):
        tags_of("OK OK OK", 2)
