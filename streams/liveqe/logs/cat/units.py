"""Reads the units of a file in any of the formats, and writes the file again with its marks."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import IO

from liveqe.errors import InvalidInput
from liveqe.logs.cat import phrase, tmx, trados, xliff1, xliff2
from liveqe.logs.cat.unit import Unit
from liveqe.logs.cat.xml import Element, elements, encoding_of, local, root_of
from liveqe.logs.files import suffix_of
from liveqe.logs.lines import as_written, write_text
from liveqe.logs.marks import NAME, Mark
from liveqe.logs.markup import Markup, pieces
from liveqe.logs.reading import Reading
lazy from liveqe.logs.cat import po


def read_units(path: Path, reading: Reading) -> Iterator[Unit]:
    if suffix_of(path) == ".po":
        yield from po.units_in(path, reading)
        return
    root = root_of(path)
    name, number = _unit_name(root), 0
    users = phrase.users_in(path) if phrase.NAMESPACE in root.nsmap.values() else {}
    file, about, comments = None, dict(root.items()), dict[str, str]()
    for element in elements(path, name, "header" if name == "tu" else "cmt-def"):
        if (kind := local(element.tag)) == "header":
            about = dict(element.items())
        elif kind == "cmt-def":
            if NAME in (text := "".join(element.itertext())):
                comments[element.get("id")] = text
        elif number := number + 1:
            if name == "tu":
                yield from tmx.units_in(element, number, about.get("srclang", ""))
                continue
            if (own := next(element.iterancestors("{*}file"), None)) is not file:
                file, about = own, dict(root.items() + ([] if own is None else own.items()))
            if name == "unit":
                yield from xliff2.units_in(element, number, about)
                continue
            for unit in xliff1.units_in(element, number, about, comments):
                unit.user = users.get(unit.user, unit.user)
                yield unit
    if not number:
        raise InvalidInput(f"{path} has no units of XLIFF or TMX")


def _unit_name(root: Element) -> str:
    if local(root.tag) == "tmx":
        return "tu"
    return "unit" if root.get("srcLang") or root.get("version", "").startswith("2") else "trans-unit"


def mark_units(path: Path, reading: Reading, marks: Iterator[Mark], out: IO[bytes]) -> None:
    if suffix_of(path) == ".po":
        return po.mark(path, reading, marks, out)
    root = root_of(path)
    name = _unit_name(root)
    prefix = next((key for key, uri in root.nsmap.items() if key and uri == trados.NAMESPACE), None)
    comments = trados.Comments(prefix) if prefix and name == "trans-unit" else None
    markers: dict[str, Callable[[Markup, list[Mark]], None]] = {
        "tu": tmx.mark,
        "unit": partial(xliff2.mark, namespace=root.nsmap.get(root.prefix, "")),
        "trans-unit": partial(xliff1.mark, comments=comments),
    }
    with as_written(path, encoding_of(path)) as file:
        texts = _marked(pieces(file, name), marks, markers[name])
        write_text(out, comments.around(texts) if comments else texts, file.encoding, "xmlcharrefreplace")


def _marked(
    texts: Iterator[tuple[str, bool]], marks: Iterator[Mark], mark: Callable[[Markup, list[Mark]], None]
) -> Iterator[str]:
    number = 0
    for wanted, group in groupby(marks, lambda each: each.at.number):
        own = list(group)
        for text, is_unit in texts:
            number += is_unit
            if is_unit and number == wanted:
                mark(unit := Markup(text), own)
                yield str(unit)
                break
            yield text
    yield from (text for text, _ in texts)
