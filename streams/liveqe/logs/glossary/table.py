"""A glossary as a table: an entry a row, and a language a column."""

import csv
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from python_calamine import CalamineError, CalamineSheet, SheetVisibleEnum
lazy from babel import Locale, localedata

from liveqe.errors import InvalidInput
from liveqe.glossary.entries import Entry
from liveqe.logs.glossary.terms import FORBIDDEN, KEEP, NO, YES, Status, entry_of, letters, status_of
from liveqe.logs.lines import read_lines
from liveqe.logs.spreadsheet import cells_of, open_book
from liveqe.text.languages import language

HEADER_ROWS = 50
FORMULA_STARTS = ("=", "+", "-", "@")
_ASIDES = re.compile(
    r"(?i)(?<![a-z])(?:terms?|source|target|synonyms?|allowed|admitted|alt|alternatives?|preferred|variants?"
    r"|forbidden|deprecated|avoid|status)(?![a-z])|(?<!\d)\d\d?(?!\d)"
)
_SEVERAL = re.compile(r"[|;\n]")

Row = tuple[str, Sequence[str]]  # its place, and its cells


class Column(NamedTuple):
    number: int
    role: Literal["terms", "forbidden", "preferred", "status", "keep"]
    tag: str


def entries_in_csv(path: Path, encoding: str) -> Iterator[Entry]:
    lines = list(read_lines(path, encoding))

    def recognised(line: str, separator: str) -> int:
        cells = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), [])
        return len(_header(cells))

    choices = (
        (n, mark) for n, line in enumerate(lines[:HEADER_ROWS]) for mark in ",;\t|" if recognised(line, mark)
    )
    start, _ = next(choices, (None, None))
    if start is None:
        raise _no_header(path)
    separator = max(",;\t|", key=lambda mark: recognised(lines[start], mark))
    reader = csv.reader(
        (line + "\n" for line in lines[start:]), delimiter=separator, skipinitialspace=True, strict=True
    )
    try:
        rows = [(f"line {start + reader.line_num}", cells) for cells in reader]
    except csv.Error as error:
        raise InvalidInput(
            f"{path}: the quotes are wrong, up to line {start + reader.line_num} ({error})"
        ) from error
    return _entries(path, rows)


def entries_in_xlsx(path: Path) -> Iterator[Entry]:
    found = False
    for name, sheet in _sheets(path):
        rows = [(f"sheet {name!r}, row {n}", cells) for n, cells in enumerate(cells_of(sheet), 1)]
        start = next((n for n, (_, cells) in enumerate(rows[:HEADER_ROWS]) if _header(cells)), None)
        if start is not None:
            found = True
            yield from _entries(path, rows[start:])
    if not found:
        raise _no_header(path)


def _sheets(path: Path) -> Iterator[tuple[str, CalamineSheet]]:
    book = open_book(path)
    try:
        for about in book.sheets_metadata:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            if about.visible == SheetVisibleEnum.Visible and sheet.start:
                yield about.name, sheet
    except CalamineError as error:
        raise InvalidInput(f"{path} is damaged ({error})") from error


def _no_header(path: Path) -> InvalidInput:
    return InvalidInput(f"{path} has no header of language codes, such as en,de")


@cache
def _tags_by_name() -> dict[str, str]:
    return {letters(name): code for code, name in Locale("en").languages.items()}


def _tag_in(header: str) -> str | None:
    """From `de`, `de_DE 2`, `Forbidden (de)`, `German` or `German (de-DE)`."""
    pieces = [piece.strip(" _-.:") for piece in re.split(r"[()\[\]]", _ASIDES.sub("", header[:100]))]
    if not (pieces := [piece for piece in pieces if piece]):
        return None
    named = _tags_by_name().get(letters(pieces[0]))
    for piece in pieces[1:2] if named else pieces[:1] if len(pieces) == 1 else ():
        if re.fullmatch(
            r"[A-Za-z]{2,3}(?:[-_](?:[A-Za-z]{2}|\d{3}|[A-Z][a-z]{3}|han[st]|latn|cyrl))*", piece
        ):
            code = language(piece).name.partition("-")[0]
            if localedata.exists(code) and code == (named or code).partition("_")[0]:
                return piece
    return named


def _header(cells: Sequence[str]) -> list[Column]:
    """A column that names no language speaks of the language before it. It is empty if this is no header."""
    columns: list[Column] = []
    last = ""
    for number, cell in enumerate(cells):
        name, tag = letters(cell), _tag_in(cell)
        if re.fullmatch(KEEP, name):
            columns.append(Column(number, "keep", ""))
        elif re.search(FORBIDDEN, name):
            columns.append(Column(number, "forbidden", tag or last))
        elif re.fullmatch("(term|usage|administrative)?(status|type)|flags|usage", name) or (
            tag and "status" in name
        ):
            columns.append(Column(number, "status", tag or last))
        elif tag:
            columns.append(Column(number, "terms", last := tag))
        elif last and re.fullmatch(r"(synonyms?|allowed|alternatives?|variants?)\d*", name):
            columns.append(Column(number, "terms", last))
        elif name == "preferred":
            columns.append(Column(number, "preferred", last))
    columns = [column._replace(tag=column.tag or last) for column in columns]
    alone = len(columns) == 1 and columns[0].role != "forbidden"
    return [] if alone or not any(column.tag for column in columns) else columns


def _entries(path: Path, rows: Sequence[Row]) -> Iterator[Entry]:
    """The first row is the header."""
    (_, header), *body = rows
    names = list(header)
    for number, name in enumerate(header):
        if letters(name) in ("id", "no"):  # Indonesian and Norwegian, unless the column numbers the rows
            values = [
                cells[number] for _, cells in body[:50] if len(cells) > number and cells[number].strip()
            ]
            if 2 * sum(any(map(str.isdigit, value)) for value in values) > len(values):
                names[number] = ""
    if not (columns := _header(names)):
        raise _no_header(path)
    columns.sort(key=lambda column: column.role != "terms")
    for place, cells in body:
        try:
            if "".join(cells[len(header) :]).strip():
                raise InvalidInput(
                    f"{len(cells)} cells under {len(header)} headers: is a separator not in quotes?"
                )
            if cells != header and (entry := _entry(columns, cells)):
                yield entry
        except InvalidInput as error:
            raise error.at(f"{path}, {place}") from None


def _entry(columns: list[Column], cells: Sequence[str]) -> Entry | None:
    terms: list[tuple[int, str, str, Status]] = []
    keep = False
    for number, role, tag in columns:
        cell = cells[number].strip() if number < len(cells) else ""
        if not cell or (role != "terms" and cell.lower() in NO):
            continue
        if role == "keep":
            if cell.lower() not in YES and status_of(cell) != "keep":
                raise InvalidInput(f"{cell[:40]!r} is neither yes nor no")
            keep = True
        elif role == "terms" or (role == "forbidden" and cell.lower() not in YES):
            status: Status = "allowed" if role == "terms" else "forbidden"
            terms += [(number, tag, _unescaped(text), status) for text in _SEVERAL.split(cell) if text != "-"]
        elif (status := status_of(cell if role == "status" else role)) == "keep":
            keep = True
        elif status != "allowed":
            own = [column.number for column in columns if column.role == "terms" and column.tag == tag]
            about = max((n for n in own if n < number), default=min(own, default=-1))
            terms = [(n, tag, text, status if n == about else was) for n, tag, text, was in terms]
    return entry_of((term[1:] for term in terms), keep)


def _unescaped(text: str) -> str:
    """An apostrophe keeps a spreadsheet from taking a cell for a formula."""
    return text[1:] if text.startswith("'") and text.startswith(FORMULA_STARTS, 1) else text
