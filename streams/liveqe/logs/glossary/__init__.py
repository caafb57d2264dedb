"""Glossary files: TBX, CSV, TSV, xlsx, and the JSON of `liveqe.glossary.entries`."""

import tempfile
from pathlib import Path

import msgspec

from liveqe.errors import InvalidInput
from liveqe.glossary.entries import MAX_ENTRIES, Entry, Glossary
from liveqe.logs.glossary.table import entries_in_csv, entries_in_xlsx
from liveqe.logs.glossary.tbx import entries_in_tbx
from liveqe.logs.glossary.writing import check_suffix, write_proposals
from liveqe.logs.lines import opened

__all__ = ["check_suffix", "parse_glossary", "read_glossary", "write_proposals"]


def read_glossary(path: Path, encoding: str = "utf-8") -> Glossary:
    """The format is told by the content. `encoding` is a CSV's."""
    with opened(path) as file:
        start = file.peek(100).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")
        if start.startswith(b"{"):
            return _from_json(path, file.read())
    if start.startswith(b"<"):
        found = entries_in_tbx(path)
    elif start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        found = entries_in_xlsx(path)
    else:
        found = entries_in_csv(path, encoding)
    entries: list[Entry] = []
    for entry in found:
        entries.append(entry)
        if len(entries) > MAX_ENTRIES:
            raise InvalidInput(f"{path} has over the limit of {MAX_ENTRIES:,} entries")
    return Glossary(entries)


def parse_glossary(body: bytes) -> Glossary:
    """From a file's bytes."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "glossary")
        path.write_bytes(body)
        try:
            return read_glossary(path)
        except InvalidInput as error:
            raise InvalidInput(str(error).replace(str(path), "the glossary")) from error


def _from_json(path: Path, raw: bytes) -> Glossary:
    try:
        return msgspec.json.decode(raw.removeprefix(b"\xef\xbb\xbf"), type=Glossary)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InvalidInput(f"{path}: {error}") from error
