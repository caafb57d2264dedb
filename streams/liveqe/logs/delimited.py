"""CSV and TSV. The separator is the one under which the file has a header."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from liveqe.logs.columns import ADDED, AFTER, BEFORE, added_cells, as_text, own_cells, places_in
from liveqe.logs.lines import as_written, read_lines, write_text
from liveqe.logs.marks import Mark
from liveqe.logs.reading import Found, Reading, Skipped, bad
from liveqe.logs.table import HEADER_ROWS, Rows, header_in, no_header, read_table

SEPARATORS = ",;\t|"

Dialect = dict[str, Any]


def read_delimited(path: Path, reading: Reading) -> Found:
    start, dialect = _layout(path, reading)
    return read_table(path, _rows(_lines(path, reading, start), start, dialect), reading)


def _layout(path: Path, reading: Reading) -> tuple[int, Dialect]:
    """With the number of lines above the header."""
    head = [
        line[: csv.field_size_limit()] for line in islice(read_lines(path, reading.encoding), HEADER_ROWS)
    ]
    for separator in SEPARATORS:
        rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in head)
        if (start := header_in(rows, reading)) is not None:
            break
    else:
        raise no_header(path, reading)
    dialect: Dialect = {"delimiter": separator, "skipinitialspace": f"{separator} " in head[start]}
    if separator == "\t" and any(
        isinstance(cells, Skipped) for _, cells in _rows(_lines(path, reading, start), start, dialect)
    ):
        # Quotes that break CSV's rules show a TSV in which they are plain text.
        dialect["quoting"] = csv.QUOTE_MINIMAL if head[start].startswith('"') else csv.QUOTE_NONE
    return start, dialect


def _lines(path: Path, reading: Reading, start: int) -> Iterator[str]:
    return (line + "\n" for line in islice(read_lines(path, reading.encoding), start, None))


def _rows(lines: Iterable[str], start: int, dialect: Dialect) -> Rows:
    reader = csv.reader(lines, strict=True, **dialect)
    while True:
        line = start + reader.line_num + 1
        try:
            yield line, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            yield line, bad(f"the quotes are wrong, up to line {start + reader.line_num} ({error})")


def mark_delimited(path: Path, reading: Reading, marks: Iterator[Mark], out: IO[bytes]) -> None:
    """Adds columns. The file's own cells keep their bytes."""
    start, dialect = _layout(path, reading)
    with as_written(path, reading.encoding) as file:
        first = file.readline()
        lines = chain([first.removeprefix("\ufeff")], file)
        top = ["\ufeff" * first.startswith("\ufeff"), *islice(lines, start)]
        write_text(out, chain(top, _marked(lines, start, dialect, marks)), file.encoding, "replace")


def _marked(lines: Iterator[str], start: int, dialect: Dialect, marks: Iterator[Mark]) -> Iterator[str]:
    separator, raw, header, mark = dialect["delimiter"], list[str](), None, next(marks, None)
    bare, sign = dialect.get("quoting") == csv.QUOTE_NONE, re.escape(separator)
    in_quotes = "" if bare else (" *" * dialect["skipinitialspace"] + '"(?:[^"]++|"")*+"|')
    split = re.compile(f"({in_quotes}[^{sign}]*){sign}").findall

    def spelled(cell: str) -> str:
        cell = as_text(cell).replace("\n", " | ").replace("\r", " ").replace("\t", " ")
        needs_quotes = cell.startswith('"') or separator in cell or ('"' in cell and separator != "\t")
        return '"' + cell.replace('"', '""') + '"' if needs_quotes and not bare else cell

    def noted(line: str) -> str:
        raw.append(line)
        return line

    for number, cells in _rows(map(noted, lines), start, dialect):
        record = "".join(raw)
        raw.clear()
        if isinstance(cells, Skipped) or not cells:
            yield record
            continue
        if header is None:
            header, places = cells, places_in(cells)
        text = record.rstrip("\r\n")
        own = split(text + separator)
        if mark and mark.at.number == number:
            new, mark = list(map(spelled, added_cells(mark))), next(marks, None)
        elif "".join(cells[len(header) :]).strip():  # a bad row, whose cells would fall under the new headers
            own[len(header) : len(header)] = [""] * (max(places) + 1 - len(header))
            new = []
        else:
            new = list(ADDED) if cells == header else []
        own += [""] * (max(places) + 1 - len(own))
        for place, cell in zip(places, new, strict=False):
            own[place] = cell
        yield separator.join(own) + record[len(text) :]


def write_delimited(marks: Iterator[Mark], out: IO[bytes], separator: str) -> None:
    """A new table, with the byte-order mark that Excel needs to see UTF-8."""
    text = io.TextIOWrapper(out, "utf-8-sig", newline="")
    try:
        writer = csv.writer(text, delimiter=separator)
        writer.writerow([*BEFORE, *ADDED, *AFTER])
        for mark in marks:
            writer.writerow(
                map(as_text, [*own_cells(mark, BEFORE), *added_cells(mark), *own_cells(mark, AFTER)])
            )
    finally:
        text.detach()
