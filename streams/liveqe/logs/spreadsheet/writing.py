"""Adds cells to a workbook's XML. All its other parts are copied, and no cell that is added is a formula."""

import io
import re
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path
from posixpath import join, normpath
from typing import IO

lazy import xlsxwriter
lazy from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from liveqe.errors import InvalidInput
from liveqe.logs.columns import ADDED, AFTER, BEFORE, WIDTHS, added_cells, own_cells
from liveqe.logs.lines import opened, write_text
from liveqe.logs.marks import Mark
from liveqe.logs.markup import Markup, attributes, escaped, pieces
from liveqe.logs.reading import Reading

MAX_ROWS = 2**20
MAX_CELL_CHARACTERS = 32_767
MAX_EMPTY_COLUMNS = 20  # that are kept between a sheet's own cells and the new ones, for their formatting
_DOUBTFUL = '<rPr><b/><color rgb="FFC00000"/></rPr>'
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_ROW = re.compile(r"""[^>]*?\sr\s*=\s*["'](\d+)""")


def _text(text: str) -> str:
    text = text[:MAX_CELL_CHARACTERS]
    if "_x" in text:
        text = _LIKE_AN_ESCAPE.sub("_x005F_", text)
    return f'<t xml:space="preserve">{escaped(text)}</t>'


def _string(text: str) -> str:
    return f' t="inlineStr"><is>{_text(text)}</is>' if text else ""


def _coloured(mark: Mark) -> str:
    """The MT, with its doubtful words in red."""
    mt, runs, done = mark.segment.mt[:MAX_CELL_CHARACTERS], list[str](), 0
    for start, end in mark.doubtful():
        lead = start if mt[done:start].strip() else done  # a run of spaces alone is lost by some programs
        runs += f"<r>{_text(mt[done:lead])}</r>" * (lead > done), f"<r>{_DOUBTFUL}{_text(mt[lead:end])}</r>"
        done = end
    rest = f"<r>{_text(mt[done:])}</r>" * (done < len(mt))
    return f' t="inlineStr"><is>{"".join(runs)}{rest}</is>' if runs else _string(mt)


def _added(mark: Mark) -> list[str]:
    hter, decision, _, suggested, note = added_cells(mark)
    return [f"><v>{hter}</v>", _string(decision), _coloured(mark), _string(suggested), _string(note)]


def _cells(columns: Iterable[str], row: int, contents: Iterable[str], prefix: str = "") -> str:
    xml = "".join([f'<c r="{at}{row}"{each}</c>' for at, each in zip(columns, contents, strict=True) if each])
    return re.sub("</?", rf"\g<0>{prefix}", xml) if prefix else xml


def write_spreadsheet(marks: Iterator[Mark], out: IO[bytes]) -> None:
    """A new workbook. XlsxWriter makes all but the rows."""
    header, blank = [*BEFORE, *ADDED, *AFTER], io.BytesIO()
    options = {"in_memory": True, "default_format_properties": {"text_wrap": True, "valign": "top"}}
    with xlsxwriter.Workbook(blank, options) as book:
        sheet = book.add_worksheet("Segments")
        sheet.write_row(0, 0, header, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        for column, width in enumerate([12, 50, 50, 50, *WIDTHS, *[14] * len(AFTER)]):
            sheet.set_column(column, column, width)
    columns = [xl_col_to_name(number) for number in range(len(header))]

    def rows() -> Iterator[str]:
        for row, mark in enumerate(marks, 2):
            if row > MAX_ROWS:
                raise InvalidInput(f"a sheet holds {MAX_ROWS:,} rows at most: write CSV")
            own = [map(_string, own_cells(mark, names)) for names in (BEFORE, AFTER)]
            yield f'<row r="{row}">{_cells(columns, row, chain(own[0], _added(mark), own[1]))}</row>'

    with zipfile.ZipFile(blank) as source:
        name = "xl/worksheets/sheet1.xml"
        top, end, bottom = re.sub("<dimension [^>]*>", "", source.read(name).decode()).partition(
            "</sheetData>"
        )
        _repack(source, [(name, chain([top], rows(), [end, bottom]))], out)


def mark_spreadsheet(path: Path, _: Reading, marks: Iterator[Mark], out: IO[bytes]) -> None:
    with opened(path) as file, zipfile.ZipFile(file) as source:
        parts = _sheet_parts(source)
        sheets = groupby(marks, lambda mark: parts[mark.at.sheet])
        _repack(source, ((name, _marked(source.open(name), group)) for name, group in sheets), out)


def _repack(source: zipfile.ZipFile, sheets: Iterable[tuple[str, Iterator[str]]], out: IO[bytes]) -> None:
    def part(name: str) -> IO[bytes]:
        about = zipfile.ZipInfo(name, source.getinfo(name).date_time)
        about.compress_type, about.compress_level = zipfile.ZIP_DEFLATED, 1
        return target.open(about, "w", force_zip64=source.getinfo(name).file_size > 2**28)

    def copy(names: list[str]) -> None:
        for name in names:
            with source.open(name) as old, part(name) as new:
                shutil.copyfileobj(old, new)

    with zipfile.ZipFile(out, "w") as target:
        copy([name for name in source.namelist() if not name.startswith("xl/")])  # these tell the file's type
        for name, texts in sheets:
            with part(name) as file:
                write_text(file, texts, "utf-8", "replace")
        written = set(target.namelist())
        copy([name for name in source.namelist() if name not in written])


def _sheet_parts(source: zipfile.ZipFile) -> dict[str, str]:
    def each(part: str, name: str) -> list[dict[str, str]]:
        found = pieces(io.TextIOWrapper(source.open(part), "utf-8"), name)
        return [attributes(Markup(text).element()) for text, wanted in found if wanted]

    targets = {link["Id"]: link["Target"] for link in each("xl/_rels/workbook.xml.rels", "Relationship")}
    return {
        sheet["name"]: normpath(join("/xl", targets.get(value, ""))).lstrip("/")
        for sheet in each("xl/workbook.xml", "sheet")
        for key, value in sheet.items()
        if key.endswith(":id")
    }


def _marked(part: IO[bytes], marks: Iterator[Mark]) -> Iterator[str]:
    first = next(marks)
    mark: Mark | None = first
    texts, top, number = pieces(io.TextIOWrapper(part, "utf-8", newline=""), "row"), "", 0
    while not (piece := next(texts))[1]:
        top += piece[0]
    top, places = _widened(top, first.at.places, first.at.width)
    columns = [xl_col_to_name(place) for place in places]
    yield top
    for text, is_row in chain([piece], texts):
        if is_row:
            number = int(found[1]) if (found := _ROW.match(text)) else number + 1
            if number == first.at.header:
                text = _row(text, number, columns, list(map(_string, ADDED)))
            elif mark and number == mark.at.number:
                text, mark = _row(text, number, columns, _added(mark)), next(marks, None)
        yield text


def _widened(top: str, places: list[int], width: int) -> tuple[str, list[int]]:
    """What stands above a sheet's rows, and the new columns' places, past any cells that have no value."""
    if size := re.search(r"""dimension\s+ref=["'](\w+):?(\w*)""", top):
        row, column = xl_cell_to_rowcol(size[2] or size[1])
        if 0 < column + 1 - width <= MAX_EMPTY_COLUMNS:
            places = [place + (column + 1 - width) * (place >= width) for place in places]
        last = f"{xl_col_to_name(max(column, *places))}{row + 1}"
        top = f"{top[: size.end(1)]}:{last}{top[size.end() :]}"
    if min(places) >= max([width, *map(int, re.findall(r"""col\s[^>]*?max=["'](\d+)""", top))]):
        data = re.search(r"(</[\w:]*cols>\s*)?<([\w:]*)sheetData", top)
        assert data
        new = "".join(
            f'<{data[2]}col min="{place + 1}" max="{place + 1}" width="{each}" customWidth="1"/>'
            for place, each in zip(places, WIDTHS, strict=True)
        )
        top = (
            top[: data.start()]
            + (new if data[1] else f"<{data[2]}cols>{new}</{data[2]}cols>")
            + top[data.start() :]
        )
    return top, places


def _row(text: str, number: int, columns: list[str], contents: list[str]) -> str:
    """Cells must stand in the order of their columns."""
    row = Markup(text)
    root = row.element()
    cells = {
        column: _cells([column], number, [each], root["prefix"])
        for column, each in zip(columns, contents, strict=True)
    }
    waiting = sorted(cells, key=lambda column: (len(column), column))
    for node in row.children(root):
        own = found[1] if (found := re.search(r"""\sr\s*=\s*["']([A-Z]+)""", node["attributes"])) else ""
        while waiting and (len(waiting[0]), waiting[0]) <= (len(own), own):
            row.insert(node.start(), cells[waiting.pop(0)])
        if own in cells:
            row.remove(node)
    row.append(root, "".join([cells[column] for column in waiting]))
    return (
        re.sub(r"""\sspans=["'][^"']*["']""", "", str(row), count=1)
        if "spans" in root["attributes"]
        else str(row)
    )
