"""The files that a path stands for, and the format of each."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from liveqe.errors import InvalidInput
from liveqe.logs.parallel import ENDINGS, is_prefix

Format = Literal["jsonl", "delimited", "spreadsheet", "cat", "parallel"]
_SUFFIXES: dict[Format, str] = {
    "jsonl": ".jsonl .ndjson",
    "delimited": ".csv .tsv .tab",
    "spreadsheet": ".xlsx .xlsm",
    "cat": ".xlf .xliff .mxliff .sdlxliff .mqxliff .txlf .tmx .po",
}
_FORMATS = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_IF_NAMED: dict[str, Format] = {".txt": "delimited", ".xml": "cat", ".xls": "spreadsheet"}


def files_in(path: Path) -> Iterator[tuple[Path, Format | None]]:
    """A folder's files come in the order of their names. One of no known format has None."""
    if is_prefix(path):
        yield path, "parallel"
    elif not path.is_dir():
        yield path, _FORMATS.get(suffix_of(path)) or _IF_NAMED.get(suffix_of(path), "jsonl")
    else:
        for entry in sorted(path.iterdir(), key=_natural):
            if entry.name.startswith((".", "~$", "__MACOSX")) or (entry.is_symlink() and entry.is_dir()):
                continue
            if entry.is_dir():
                yield from files_in(entry)
            elif entry.suffix == ".mt":
                yield entry.with_suffix(""), "parallel"
            elif entry.suffix not in (*ENDINGS.values(), ".hter"):
                yield entry, _FORMATS.get(suffix_of(entry))


def check_kind(path: Path, format: Format) -> None:
    """Refuses what is often taken for a log."""
    if not path.is_file():  # a pipe can be read only once
        return
    with path.open("rb") as file:
        head = file.read(16)
    if head.startswith(b"liveqe state "):
        raise InvalidInput(
            f"{path} is a saved state, not a log: give it to `score --state` or `replay --resume`"
        )
    if head.startswith(b"PK\3\4") and format != "spreadsheet":
        raise InvalidInput(
            f"{path} is a zip archive, as a CAT tool's package is: unpack it, and name its files"
        )


def suffix_of(path: Path) -> str:
    """In lower case, and without `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _natural(path: Path) -> list[str | int]:
    """job-9 comes before job-10."""
    return [int(part) if n % 2 else part for n, part in enumerate(re.split(r"([0-9]+)", path.name))]
