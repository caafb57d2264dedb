import io

import msgspec
import openpyxl
import pytest

from liveqe.errors import InvalidInput
from liveqe.glossary.entries import Entry, Glossary
from liveqe.glossary.proposals import Proposal
from liveqe.logs.glossary import parse_glossary, write_proposals

EXPECTED = [
    Entry({"en": ["file"], "de": ["Datei", "Dokument"]}, {"de": ["Akte"]}),
    Entry({"en": ["Acme Drive"]}, do_not_translate=True),
]
TBX_2008 = """<?xml version="1.0"?><!DOCTYPE martif SYSTEM "TBXcoreStructV02.dtd">
<martif type="TBX" xml:lang="en"><martifHeader/><text><body>
<termEntry><langSet xml:lang="en"><tig><term>file</term></tig></langSet>
 <langSet xml:lang="de">
  <tig><term>Dokument</term><termNote type="administrativeStatus">admittedTerm-admn-sts</termNote></tig>
  <ntig><termGrp><term>Akte</term>
   <termNote type="normativeAuthorization">deprecatedTerm</termNote></termGrp></ntig>
  <tig><term>Datei</term><termNote type="administrativeStatus">preferredTerm-admn-sts</termNote></tig>
 </langSet></termEntry>
<termEntry><descrip type="Translation needed">No</descrip>
 <langSet xml:lang="en"><tig><term>Acme
   <hi>Drive</hi></term></tig></langSet></termEntry>
</body></text></martif>"""
TBX_2019 = """<tbx xmlns="urn:iso:std:iso:30042:ed-2" xmlns:min="http://www.tbxinfo.net/ns/min" style="dct">
<tbxHeader/><text><body>
<conceptEntry id="1"><langSec xml:lang="en"><termSec><term>file</term></termSec></langSec>
 <langSec xml:lang="de"><termSec><term>Datei</term></termSec><termSec><term>Dokument</term></termSec>
  <termSec><term>Akte</term><min:usageStatus>deprecated</min:usageStatus></termSec></langSec></conceptEntry>
<conceptEntry id="2"><langSec xml:lang="en">
 <termSec><term>Acme Drive</term>
  <termNote type="doNotTranslate">true</termNote></termSec></langSec></conceptEntry>
</body></text></tbx>"""


@pytest.mark.parametrize(
    "text",
    [
        TBX_2008,
        TBX_2019,
        "en,de,forbidden,do not translate\nfile,Datei|Dokument,Akte,\nAcme Drive,,,yes\n",
        "\ufeffOur terms\r\n\r\nID;en;de;de 2;de (forbidden);DNT;note\r\n1;file;Datei;Dokument;Akte;no;a\r\n"
        ";;;\r\n2;Acme Drive;;;;x;b\r\n",
        "English\tGerman\tforbidden_de\tStatus\nfile\tDatei; Dokument\tAkte\t\n"
        "Acme Drive\t\t\tDo not translate",
        "en,de,forbidden,preferred,de,forbidden,de,preferred,dnt\n"
        "file,Dokument,false,false,Akte,TRUE,Datei,true,\nAcme Drive,,,,,,,,1",
        msgspec.json.encode(Glossary(EXPECTED)).decode(),
    ],
)
def test_every_format_gives_the_same_entries(text):
    assert parse_glossary(text.encode()).entries == EXPECTED


def test_tbx_in_utf_16():
    assert parse_glossary(TBX_2019.encode("utf-16")).entries == EXPECTED


def test_a_workbook_with_a_cover_sheet():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Read me"])
    book.create_sheet()
    sheet = book.create_sheet()
    for row in (
        ["en", "de", "Forbidden", "DNT"],
        ["file", "Datei\nDokument", "Akte", False],
        ["Acme Drive", "", "", True],
    ):
        sheet.append(row)
    book.save(file)
    assert parse_glossary(file.getvalue()).entries == EXPECTED


def test_id_is_a_language_where_it_holds_words():
    assert parse_glossary(b"en,id\nfile,berkas").languages() == ["en", "id"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "no header of language codes"),
        (b"source,target\nfile,Datei", "no header of language codes"),
        (b"en,de\nfile,Datei, Dokument", "line 2: 3 cells under 2 headers"),
        (b'en,de\n"file,Datei\nx,y', "quotes are wrong"),
        (b"en,de,dnt\nfile,Datei,maybe", "line 2: 'maybe' is neither yes nor no"),
        (b"en,de\nfile," + b"x" * 301, "limit of 300"),
        ("en,de\nsize,Größe".encode("cp1252"), "not UTF-8"),
        (b"<tmx><body/></tmx>", "not TBX"),
        (TBX_2019[:300].encode(), "not well-formed"),
        (TBX_2019.replace('"de"', '"German (Germany)"').encode(), "line 3: .* not a language tag"),
        (b'{"entries": [{"terms": {"English": ["file"]}}]}', "not a language tag"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(body, cause):
    with pytest.raises(InvalidInput, match=f"^the glossary.*{cause}"):
        parse_glossary(body)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".tbx"])
def test_proposals_read_back_and_stay_text(suffix):
    proposals = [
        Proposal(None, "en", "de", "size", "Größe", "Maß", 9, 10, 2),
        Proposal(None, "en", "zh-Hant", "=1+1", "@甲, <乙>", "=A1", 5, 6, 1),
    ]
    file = io.BytesIO()
    write_proposals(file, suffix, proposals)
    assert parse_glossary(file.getvalue()).entries == [
        Entry({"en": ["size"], "de": ["Größe"]}),
        Entry({"en": ["=1+1"], "zh-Hant": ["@甲, <乙>"]}),
    ]
    if suffix == ".xlsx":
        assert {cell.data_type for row in openpyxl.load_workbook(file).active for cell in row} == {"s", "n"}
    elif suffix == ".csv":
        assert b"\n=" not in file.getvalue() and b",=" not in file.getvalue()
