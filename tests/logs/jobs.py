"""Small jobs in each format, predictions made to order, and an editor who works as each tool's would."""

import csv
import io
import re
from xml.sax.saxutils import escape

import openpyxl
import polib
from lxml import etree

from liveqe.events import Prediction, Reason, Segment, Word, identity_of
from liveqe.logs.log import Log
from liveqe.logs.marks import Mark
from liveqe.logs.reading import Reading, Row
from liveqe.logs.scored import Output, jobs_in

SDL = "http://sdl.com/FileTypes/SdlXliff/1.0"
PHRASE = "http://www.memsource.com/mxlf/2.0"
TEXTS = [
    ("Save the file & close.", "Die Akte speichern & schließen."),
    ("Wait.", "Warten."),
    ('Say "no" if 1 < 2.', 'Sag "nein", falls 1 < 2 ist, und warte dann auf die Antwort der Haus-Technik.'),
]
FIXED = "Die Datei speichern & schließen."
NUMBERS = Reason("numbers", "A number <differs>.")


def xliff(*units, header="", more=""):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\r\n'
        f'<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" {more}>\r\n'
        "<file original='a.docx' datatype='plaintext' source-language='en' target-language='de'>"
        f"{header}<body>\r\n{'\r\n'.join(units)}</body></file></xliff>"
    )


def xliff2(*units):
    return (
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" '
        'xmlns:mtc="urn:oasis:names:tc:xliff:matches:2.0" '
        f'version="2.0" srcLang="en" trgLang="de"><file id="f">{"".join(units)}</file></xliff>'
    )


def _units(pattern, texts):
    return [pattern.format(n=n, s=escape(s), t=escape(t)) for n, (s, t) in enumerate(texts, 1)]


def _table(texts, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([("Source", "Target"), *texts])
    return text.getvalue()


def _workbook(texts):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Total", "=1+1"])
    sheet = book.create_sheet("Job & co")
    for cells in (["A title"], [None, "Source", "Target"], *([None, *each] for each in texts)):
        sheet.append(cells)
    book.save(file)
    return file.getvalue()


def job(name, texts=TEXTS):
    """The bytes of a job that nobody has post-edited."""
    marked = '<mrk mtype="seg" mid="{n}">{%s}</mrk>'
    content = {
        "job.xlf": lambda: xliff(
            *_units(
                '<!-- <trans-unit id="no"> --><trans-unit id="{n}" resname="a > b"><source>{s}</source>'
                '<target state="needs-review-translation">{t}</target><note>Be <![CDATA[</note>]]></note>'
                "</trans-unit>",
                texts,
            )
        ),
        "job.xliff": lambda: xliff2(
            *_units(
                '<unit id="u{n}"><segment state="initial"><source>{s}</source><target>{t}</target>'
                "</segment></unit>",
                texts,
            )
        ),
        "job.sdlxliff": lambda: xliff(
            *_units(
                f'<group><sdl:cxts /><trans-unit id="u{{n}}"><source>{{s}}</source><seg-source>{marked % "s"}'
                f"</seg-source><target>{marked % 't'}</target><sdl:seg-defs>"
                '<sdl:seg id="{n}" conf="Draft" origin="nmt" origin-system="Acme" /></sdl:seg-defs>'
                "</trans-unit></group>",
                texts,
            ),
            more=f'xmlns:sdl="{SDL}"',
        ),
        "job.mxliff": lambda: xliff(
            *_units(
                '<group><trans-unit id="{n}" m:confirmed="0" m:locked="false" m:trans-origin="mt">'
                "<source>{s}</source><target>{t}</target><m:tunit-metadata/></trans-unit></group>",
                texts,
            ),
            more=f'xmlns:m="{PHRASE}"',
        ),
        "job.mqxliff": lambda: xliff(
            *_units(
                '<trans-unit id="{n}" mq:status="MachineTranslated"><source>{s}</source><target>{t}</target>'
                "<mq:minorversions><mq:historical-unit><source>{s}</source><target/></mq:historical-unit>"
                "</mq:minorversions></trans-unit>",
                texts,
            ),
            more='xmlns:mq="MQXliff"',
        ),
        "job.po": lambda: (
            '# A catalogue\nmsgid ""\nmsgstr "Language: de\\n"\n'
            + "".join(
                f'\n# Be brief\n#: a.c:1\n#, fuzzy\nmsgid "{polib.escape(s)}"\nmsgstr "{polib.escape(t)}"\n'
                for s, t in texts
            )
        ),
        "job.tmx": lambda: '<tmx><header srclang="en"/><body>{}</body></tmx>'.format(
            "".join(
                _units(
                    '<tu><tuv xml:lang="en"><seg>{s}</seg></tuv><tuv xml:lang="de"><seg>{t}</seg></tuv></tu>',
                    texts,
                )
            )
        ),
        "job.csv": lambda: "\ufeffA title\r\n" + _table(texts, delimiter=";"),
        "job.tsv": lambda: _table(texts, delimiter="\t", lineterminator="\n"),
        "job.xlsx": lambda: _workbook(texts),
    }[name]()
    return content.encode() if isinstance(content, str) else content


JOBS = [f"job.{end}" for end in ("xlf", "xliff", "sdlxliff", "mxliff", "mqxliff", "po", "csv", "tsv", "xlsx")]


def predicted(segment, accept=("Warten.",), **changes):
    """Doubts the word Akte, and suggests Datei for it."""
    wrong = "Akte" in segment.mt
    words = [
        Word(w[0], *w.span(), 0.5, "BAD" if w[0] == "Akte" else "OK") for w in re.finditer(r"\w+", segment.mt)
    ]
    fields = {
        "hter": 0.25 if wrong else 0.0,
        "decision": "accept" if segment.mt in accept else "light_edit",
        "reasons": [NUMBERS] * wrong,
        "suggested": segment.mt.replace("Akte", "Datei") if wrong else None,
        "words": words,
        "flags": [],
    }
    unknown = dict.fromkeys(("user", "domain", "metadata"))
    return Prediction(
        **identity_of(segment), **unknown, prediction_id="", model="", learned_from=0, **fields | changes
    )


def scored(path, name, lock=False, predict=predicted, **options):
    out, reading = path.with_name(name), Reading(**{"pair": "en-de"} | options)
    marks = (Mark(place.at, segment, predict(segment)) for place, segment in Log([path], Segment, reading))
    with out.open("wb") as file:
        Output(out, jobs_in([path]), reading, lock).write(marks, file)
    return out


def read(path, kind=Row, **options):
    log = Log([path], kind, Reading(**{"pair": "en-de"} | options))
    return [row for _, row in log], log.tally


def post_edit(path):
    """Corrects the first segment and confirms all, with other programs than liveqe's own."""
    if path.suffix == ".po":
        catalogue = polib.pofile(path)
        catalogue[0].msgstr = FIXED
        for entry in catalogue:
            entry.fuzzy = False
        return catalogue.save()
    if path.suffix == ".xlsx":
        book = openpyxl.load_workbook(path)
        next(c for row in book.worksheets[-1].rows for c in row if c.value == TEXTS[0][1]).value = FIXED
        return book.save(path)
    if path.suffix in (".csv", ".tsv"):
        return path.write_bytes(path.read_bytes().replace(TEXTS[0][1].encode(), FIXED.encode(), 1))
    tree = etree.parse(path)
    target = tree.xpath("//*[local-name()='trans-unit' or local-name()='segment']/*[local-name()='target']")[
        0
    ]
    (target[0] if len(target) else target).text = FIXED
    done = {"state": "final", "conf": "Translated", f"{{{PHRASE}}}confirmed": "1"}
    for element in tree.iter("{*}*"):
        for name, value in (done | {"{MQXliff}status": "ManuallyConfirmed"}).items():
            if element.get(name):
                element.set(name, value)
    tree.write(path)
