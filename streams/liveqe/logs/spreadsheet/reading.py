"""xlsx: every visible sheet that has a header."""

import zipfile
from collections.abc import Iterator
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from liveqe.errors import InvalidInput
from liveqe.logs.lines import opened
from liveqe.logs.reading import Found, Reading
from liveqe.logs.table import Cells, header_in, no_header, read_table

MAX_UNPACKED_BYTES = 2**30


def read_spreadsheet(path: Path, reading: Reading) -> Found:
    book, found = open_book(path), False
    for about in book.sheets_metadata:
        if about.visible != SheetVisibleEnum.Visible or about.typ != SheetTypeEnum.WorkSheet:
            continue
        try:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
        except CalamineError as error:
            raise InvalidInput(f"{path}, sheet {about.name!r} is damaged ({error})") from error
        if sheet.start and (start := header_in(cells_of(sheet), reading)) is not None:
            found = True
            rows = islice(enumerate(cells_of(sheet), 1), start, None)
            yield from read_table(path, rows, reading, about.name, sheet.start[1])
    if not found:
        raise no_header(path, reading)


def open_book(path: Path) -> CalamineWorkbook:
    try:
        with opened(path) as file:
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_UNPACKED_BYTES:
                raise InvalidInput(
                    f"{path} unpacks to over the limit of {MAX_UNPACKED_BYTES:,} bytes: save it as CSV"
                )
            file.seek(0)
            return CalamineWorkbook.from_filelike(file)
    except (zipfile.BadZipFile, CalamineError) as error:
        raise InvalidInput(f"{path} is not an xlsx file, or has a password ({error})") from error


def cells_of(sheet: Any) -> Iterator[Cells]:
    rows = sheet.iter_rows(preserve_errors=True)
    return ([cell if type(cell) is str else _text(cell) for cell in row] for row in rows)


def _text(cell: object) -> str:
    if isinstance(cell, timedelta):
        cell = cell.total_seconds()
    return str(cell).upper() if isinstance(cell, bool) else str(cell).removesuffix(".0")
