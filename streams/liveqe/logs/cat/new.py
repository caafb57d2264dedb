"""A new XLIFF 1.2 file, for a job that came in another format."""

from collections.abc import Iterator
from itertools import groupby
from typing import IO

from liveqe.logs.cat import xliff1
from liveqe.logs.cat.unit import Unit
from liveqe.logs.lines import write_text
from liveqe.logs.marks import Mark
from liveqe.logs.markup import Markup, escaped, quoted
from liveqe.text.languages import language

_PLAIN = Unit(line=0, number=0, id="", source_lang=None, target_lang=None, source="", target="")


def write_xliff(marks: Iterator[Mark], out: IO[bytes]) -> None:
    write_text(out, _texts(marks), "utf-8", "replace")


def _texts(marks: Iterator[Mark]) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">\n'
    for (document, *tags), group in groupby(marks, _file_of):
        source, target = (quoted(_spelled(tag)) for tag in tags)
        yield f'<file original={quoted(document)} datatype="plaintext" source-language={source} '
        yield f"target-language={target}><body>\n"
        for mark in group:
            segment = mark.segment
            origin = "leveraged-tm" if segment.origin == "tm" else "mt-suggestion"
            unit = Markup(
                f'<trans-unit id={quoted(segment.segment_id)} xml:space="preserve">'
                f"<source>{escaped(segment.source)}</source>"
                f'<target state="needs-review-translation" state-qualifier="{origin}">'
                f"{escaped(segment.mt)}</target></trans-unit>\n"
            )
            xliff1.mark(unit, [Mark(_PLAIN, segment, mark.prediction, mark.locked)])
            yield str(unit)
        yield "</body></file>\n"
    yield "</xliff>\n"


def _spelled(tag: str) -> str:
    """XLIFF does not take gettext's names."""
    return language(tag).name if "@" in tag or "." in tag else tag.strip().replace("_", "-")


def _file_of(mark: Mark) -> tuple[str, str, str]:
    return mark.segment.document or "", mark.segment.source_lang, mark.segment.target_lang
