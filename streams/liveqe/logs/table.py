"""Rows of cells, from CSV or a spreadsheet, as fields."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from liveqe.errors import InvalidInput
from liveqe.logs.cells import is_error, reader_of
from liveqe.logs.columns import ADDED, Line, places_in, returned
from liveqe.logs.headers import fields_in
from liveqe.logs.reading import Fields, Found, Reading, Skipped, bad
from liveqe.text.languages import language_or_none

HEADER_ROWS = 50  # how far down the header may stand
SAMPLE_ROWS = 50  # that show what a column holds
_NUMBER = re.compile(r"\d[\d.,]*")

Cells = Sequence[str]
Rows = Iterator[tuple[int, Cells | Skipped]]


def _needed(reading: Reading) -> tuple[str, str]:
    return "source", "post_edit" if reading.purpose == "memory" else "mt"


def header_in(rows: Iterable[Cells], reading: Reading) -> int | None:
    fits = (set(_needed(reading)) <= fields_in(cells, reading).keys() for cells in islice(rows, HEADER_ROWS))
    return next((number for number, found in enumerate(fits) if found), None)


def no_header(path: Path, reading: Reading) -> InvalidInput:
    kind, example = (
        ("a target", "target=German") if reading.purpose == "memory" else ("an MT", "mt='Raw output'")
    )
    return InvalidInput(
        f"{path} has no header with a source and {kind} column: name them, as in --column {example}"
    )


def read_table(path: Path, rows: Rows, reading: Reading, sheet: str | None = None, left: int = 0) -> Found:
    """The first row is the header. `left` counts a sheet's empty columns before it."""
    top, header = next(rows)
    assert not isinstance(header, Skipped)
    places, sample = _places(path, header, reading), list(islice(rows, SAMPLE_ROWS))
    _check_texts(
        path, header, places, [cells for _, cells in sample if not isinstance(cells, Skipped)], reading
    )
    texts = [(field, places.pop(field)) for field in _needed(reading)]
    others = [(field, place, reader_of(field)) for field, place in places.items()]
    layout = top, left + len(header), places_in(header, left), sheet
    notes = header.index(ADDED[-1]) if ADDED[-1] in header else None

    def fields_of(cells: Cells) -> Fields | Skipped:
        fields: Fields = {field: cells[place] for field, place in texts}
        if not fields["source"].strip():
            return bad("the source is empty")
        for field, place in texts:
            if is_error(cells[place]):
                return bad(f"`{field}` holds the spreadsheet error {cells[place]}")
        for field, place, value_of in others:
            try:
                if (value := value_of(cells[place])) != "":
                    fields[field] = value
            except ValueError, KeyError:
                return bad(f"{cells[place][:40]!r} is not a value for `{field}`")
        return fields if notes is None else returned(fields, cells[notes], reading)

    for number, cells in chain(sample, rows):
        line = Line(number, *layout)
        if isinstance(cells, Skipped):
            yield line, cells
        elif "".join(cells[len(header) :]).strip():
            yield line, bad(f"{len(cells)} cells under {len(header)} headers: is a separator not in quotes?")
        elif "".join(cells).strip() and cells != header:
            yield line, fields_of([*cells, *[""] * (len(header) - len(cells))])


def _places(path: Path, header: Cells, reading: Reading) -> dict[str, int]:
    found = fields_in(header, reading)
    for field, name in reading.columns.items():
        if field not in found and field != "target":
            raise InvalidInput(f"{path} has no column {name!r}")
    for field, places in found.items():
        if len(places) > 1:
            names = " and ".join(repr(header[place]) for place in places)
            raise InvalidInput(f"{path}: {names} both fit `{field}`; choose with --column {field}=HEADER")
    return {field: places[0] for field, places in found.items()}


def _check_texts(
    path: Path, header: Cells, places: dict[str, int], rows: list[Cells], reading: Reading
) -> None:
    """A header such as `src` may also stand over row numbers or a language's code."""
    columns = {
        field: [cell for cells in rows if cells != header and (cell := "".join(cells[at : at + 1]).strip())]
        for field, at in places.items()
        if field in ("source", "mt", "post_edit")
    }
    worded = {field for field, cells in columns.items() if not all(map(_NUMBER.fullmatch, cells))}
    for field, cells in columns.items():
        name = header[places[field]].strip()
        terse = name.lower() in ("src", "tgt", "trg")
        if cells and worded and field not in worded and (terse or len(cells) > 1):
            held = "numbers"
        elif terse and cells and len(set(cells)) < len(cells) and all(_is_code(cell) for cell in cells):
            held = "language codes"
        else:
            continue
        if field not in reading.columns:
            raise InvalidInput(
                f"{path}: the column {name!r} holds {held}, not text. "
                f"Name the right one with --column {field}=HEADER"
            )


def _is_code(cell: str) -> bool:
    return bool((found := language_or_none(cell)) and found.script and len(found.name.split("-")[0]) == 2)
