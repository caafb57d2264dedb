"""CSV and TSV. The separator is the one under which the file has a header."""

import csv
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from liveqe.logs.lines import read_lines
from liveqe.logs.reading import Found, Reading, Skipped, bad
from liveqe.logs.table import HEADER_ROWS, Cells, header_in, no_header, read_table

SEPARATORS = ",;\t|"


def read_delimited(path: Path, reading: Reading) -> Found:
    head = [
        line[: csv.field_size_limit()] for line in islice(read_lines(path, reading.encoding), HEADER_ROWS)
    ]
    for separator in SEPARATORS:
        rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in head)
        if (start := header_in(rows, reading)) is not None:
            break
    else:
        raise no_header(path)
    dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": f"{separator} " in head[start]}
    if separator == "\t" and any(
        isinstance(cells, Skipped) for _, cells in _rows(path, reading, start, dialect)
    ):
        # Quotes that break CSV's rules show a TSV in which they are plain text.
        dialect["quoting"] = csv.QUOTE_MINIMAL if head[start].startswith('"') else csv.QUOTE_NONE
    return read_table(path, _rows(path, reading, start, dialect), reading)


def _rows(
    path: Path, reading: Reading, start: int, dialect: dict[str, Any]
) -> Iterator[tuple[int | str, Cells | Skipped]]:
    lines = islice(read_lines(path, reading.encoding), start, None)
    reader = csv.reader((line + "\n" for line in lines), strict=True, **dialect)
    while True:
        line = start + reader.line_num + 1
        try:
            yield line, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            yield line, bad(f"the quotes are wrong, up to line {start + reader.line_num} ({error})")
