"""Gettext's PO files. A `fuzzy` translation is one that nobody has confirmed."""

import gettext
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, groupby
from pathlib import Path
from typing import IO, Any

import polib

from liveqe.errors import InvalidInput
from liveqe.logs.cat.unit import Unit, note_of
from liveqe.logs.lines import as_written, opened, read_lines, write_text
from liveqe.logs.marks import NAME, Mark, Notes, part_of
from liveqe.logs.reading import Reading

BATCH_LINES = 5_000
WIDTH = 56  # of the MT's lines in a note, since some tools wrap longer comments
_PADDING = ['msgid "\1"', 'msgstr ""']  # polib treats a text's first and last entries apart
_CHARSET = re.compile(rb'^"Content-Type:[^"]*charset=(?!CHARSET)([\w.-]+)', re.MULTILINE)
_STARTS = ("#", "msgctxt", "msgid ", 'msgid"', "msgid\t")


class _Lines(str):
    """polib would also end a line at Unicode's separators, which may stand in a message."""

    def splitlines(self, keepends: bool = False) -> list[str]:
        return self.split("\n")


def _encoding(path: Path, reading: Reading) -> str:
    with opened(path) as file:
        declared = _CHARSET.search(file.read(2**16))
    name = declared[1].decode() if declared and reading.encoding == "utf-8" else reading.encoding
    return "utf-8" if "ascii" in name.lower() else name


def _blocks(lines: Iterable[str]) -> Iterator[list[str]]:
    """The lines of each entry, with the blank ones that follow it."""
    block, complete = list[str](), False
    for line in lines:
        start = line.lstrip("\ufeff \t")
        if complete and start.startswith(_STARTS):
            yield block
            block, complete = [], False
        complete = complete or start.startswith("msgstr")
        block.append(line)
    yield block


def _catalogues(path: Path, reading: Reading) -> Iterator[tuple[int, Any]]:
    """A few thousand lines at a time, each batch with what to add to its lines' numbers."""
    done, batch = 0, list[str]()
    for block in chain(_blocks(read_lines(path, _encoding(path, reading))), [[]]):
        batch += block
        if len(batch) > BATCH_LINES or not block:
            offset = done - len(_PADDING)
            try:
                yield offset, polib.pofile(_Lines("\n".join(_PADDING + batch + _PADDING)), encoding="utf-8")
            except OSError as error:
                line = re.search(r"\(line (\d+)\)", str(error))
                raise InvalidInput(
                    f"{path}, line {int(line[1]) + offset if line else '?'}: not PO"
                ) from error
            done, batch = done + len(batch), []


def units_in(path: Path, reading: Reading) -> Iterator[Unit]:
    """A unit's `number` is its entry's first line."""
    header: dict[str, str] = {}
    for offset, catalogue in _catalogues(path, reading):
        header = header or catalogue.metadata
        source_lang = header.get("X-Source-Language") or (None if reading.pair else "en")
        user = header.get("Last-Translator", "").partition("<")[0].strip().replace("FULL NAME", "")
        for entry in catalogue[1:-1]:
            name = f"{entry.msgctxt}|{entry.msgid}" if entry.msgctxt else entry.msgid
            forms = entry.msgstr_plural or {0: entry.msgstr}
            for form, target in sorted(forms.items()) if not entry.obsolete else ():
                part, source = (
                    (form + 1, _source(entry, form, header)) if entry.msgid_plural else (0, entry.msgid)
                )
                yield Unit(
                    line=entry.linenum + offset,
                    number=entry.linenum + offset,
                    part=part,
                    lock_covers=len(forms),
                    id=f"{name}[{form}]" if part else name,
                    document=path.name,
                    source_lang=source_lang,
                    target_lang=header.get("Language") or None,
                    source=source,
                    target=target,
                    state="fuzzy" if entry.fuzzy else "translated",
                    confirmed=not entry.fuzzy,
                    user=None if reading.user else user or None,
                    note=Notes(entry.tcomment).on(source, part),
                )


def _source(entry: Any, form: int, header: dict[str, str]) -> str:
    """A form that is for 1 and also for 21, as in Russian, needs the number that only the plural may have."""
    numbers = _numbers(header.get("Plural-Forms", ""), form)
    singular = numbers == (1,) or (1 in numbers and 2 not in numbers and re.search("[%{]", entry.msgid))
    return entry.msgid if singular else entry.msgid_plural


@lru_cache(maxsize=64)
def _numbers(rule: str, form: int) -> tuple[int, ...]:
    try:
        choose = gettext.c2py(rule.split("plural=")[1].partition(";")[0])
        return tuple(n for n in range(1, 112) if choose(n) == form)
    except ValueError, IndexError, ZeroDivisionError:
        return (2,) if form else (1,)


def mark(path: Path, reading: Reading, marks: Iterator[Mark], out: IO[bytes]) -> None:
    with as_written(path, _encoding(path, reading)) as file:
        write_text(out, _marked(_blocks(file), marks), file.encoding, "replace")


def _marked(blocks: Iterator[list[str]], marks: Iterator[Mark]) -> Iterator[str]:
    done = 0
    for line, group in groupby(marks, lambda each: each.at.line):
        own = list(group)
        for block in blocks:
            done += len(block)
            if done >= line:
                yield from _entry(block, max(0, line - 1 - done + len(block)), own)
                break
            yield from block
    yield from chain.from_iterable(blocks)


def _entry(block: list[str], start: int, marks: list[Mark]) -> list[str]:
    """Notes are translators' comments, which merging with a new template keeps. They follow the others."""
    mark = "\ufeff" * block[0].startswith("\ufeff")
    block[0] = block[0].removeprefix(mark)
    lines, end = block[start:], "\r\n" if block[start].endswith("\r\n") else "\n"
    if any(NAME in line for line in lines):
        lines = list(_without_notes(lines, {each.at.part for each in marks}))
    if marks[0].locked:
        kept = (line for line in lines if "".join(line.split()) != "#,fuzzy")
        lines = [re.sub(r",\s*fuzzy\b", "", line) if line.startswith("#,") else line for line in kept]
    place = next(n for n, line in enumerate(lines) if not re.match(r"#(\s|$)", line))
    notes = [f"# {line}{end}" for each in marks for line in re.split("[\r\n]", note_of(each, WIDTH))]
    return [mark, *block[:start], *lines[:place], *notes, *lines[place:]]


def _without_notes(lines: list[str], parts: set[int]) -> Iterator[str]:
    inside = ending = False
    for line in lines:
        if line.startswith("# ") and part_of(line[2:]) in parts:
            inside, ending = True, False
        elif not line.startswith("#") or line[1:2].strip() or (ending and not line.startswith('# "')):
            inside = ending = False
        elif inside and re.match(r"# (MT|TM) \[", line):
            ending = True
        if not inside:
            yield line
