"""Rows of cells, from CSV or a spreadsheet, as fields."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from liveqe.errors import InvalidInput
from liveqe.logs.headers import fields_in
from liveqe.logs.reading import Fields, Found, Reading, Skipped, bad

HEADER_ROWS = 50  # how far down the header may stand
_NO_VALUE = {"", "na", "n/a", "null", "none", "nan", "-"}
_TRUTH = dict.fromkeys(("true", "yes", "y", "1", "x"), True) | dict.fromkeys(
    ("false", "no", "n", "0", ""), False
)
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):(\d+(?:[.,]\d+)?)")

Cells = Sequence[str]


def is_header(cells: Cells, reading: Reading) -> bool:
    return {"source", "mt"} <= fields_in(cells, reading.columns).keys()


def header_in(rows: Iterable[Cells], reading: Reading) -> int | None:
    return next((n for n, cells in enumerate(islice(rows, HEADER_ROWS)) if is_header(cells, reading)), None)


def no_header(path: Path) -> InvalidInput:
    return InvalidInput(
        f"{path} has no header with a source and an MT column: name them, as in --column mt='Raw output'"
    )


def read_table(path: Path, rows: Iterator[tuple[int | str, Cells | Skipped]], reading: Reading) -> Found:
    """The first row is the header."""
    _, header = next(rows)
    assert not isinstance(header, Skipped)
    places = _places(path, header, reading)
    texts = [(field, places.pop(field)) for field in ("source", "mt")]
    others = [(field, place, _VALUES.get(field, _name)) for field, place in places.items()]
    for line, cells in rows:
        if isinstance(cells, Skipped):
            yield line, cells
        elif "".join(cells[len(header) :]).strip():
            yield line, bad(f"{len(cells)} cells under {len(header)} headers: is a separator not in quotes?")
        elif "".join(cells).strip() and cells != header:
            yield line, _fields([*cells, *[""] * (len(header) - len(cells))], texts, others)


def _places(path: Path, header: Cells, reading: Reading) -> dict[str, int]:
    found = fields_in(header, reading.columns)
    for field, name in reading.columns.items():
        if field not in found:
            raise InvalidInput(f"{path} has no column {name!r}")
    for field, places in found.items():
        if len(places) > 1:
            names = " and ".join(repr(header[place]) for place in places)
            raise InvalidInput(f"{path}: {names} both fit `{field}`; choose with --column {field}=HEADER")
    return {field: places[0] for field, places in found.items()}


def _fields(
    cells: Cells, texts: list[tuple[str, int]], others: list[tuple[str, int, Any]]
) -> Fields | Skipped:
    fields: Fields = {field: cells[place] for field, place in texts}
    if not fields["source"].strip():
        return bad("the source is empty")
    for field, place, value_of in others:
        try:
            if (value := value_of(cells[place])) != "":
                fields[field] = value
        except ValueError, KeyError:
            return bad(f"{cells[place][:40]!r} is not a value for `{field}`")
    return fields


def _number(cell: str) -> float | str:
    """With a decimal point or comma. Where it has both, the first groups the digits."""
    text = "".join(cell.split()).replace("'", "")
    if text.lower() in _NO_VALUE:
        return ""
    if clock := _CLOCK.fullmatch(text):
        return 3_600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    if "," in text and "." in text:
        text = text.replace(min(",.", key=text.index), "")
    return float(text.replace(",", "."))


def _unless_missing(cell: str) -> str:
    return "" if cell.strip().lower() in _NO_VALUE else cell.strip()


def _name(cell: str) -> str:
    """Data frames write the id 12 as 12.0 once its column has a gap."""
    name = cell.strip()
    return name[:-2] if name.endswith(".0") and name[:-2].isdigit() else name


_VALUES: dict[str, Callable[[str], Any]] = {
    "post_edit": lambda cell: cell if cell.strip() else "",
    "seconds": _number,
    "revision": _number,
    "reviewed": lambda cell: _TRUTH[cell.strip().lower()],
    "origin": lambda cell: cell.strip().lower(),
    "timestamp": _unless_missing,
    "segment_timestamp": _unless_missing,
}
