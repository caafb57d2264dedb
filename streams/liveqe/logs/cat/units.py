"""Reads the units of a file in any of the formats, and writes the file again with its marks."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, groupby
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
from liveqe.text.languages import pair_fields
lazy from liveqe.logs.cat import po


def read_units(path: Path, reading: Reading) -> Iterator[Unit]:
    if suffix_of(path) == ".po":
        yield from po.units_in(path, reading)
        return
    root, unit = root_of(path), None
    name = _unit_name(root)
    for unit in _of_tmx(path, reading) if name == "tu" else _of_xliff(path, root, name):
        yield unit
    if not unit:
        raise InvalidInput(f"{path} has no units of XLIFF or TMX")


def _of_tmx(path: Path, reading: Reading) -> Iterator[Unit]:
    declared, asked, numbers = None, reading.pair and pair_fields(reading.pair)["source_lang"], count(1)
    for element in elements(path, "header", "tu"):
        if local(element.tag) == "header":
            declared = element.get("srclang")
        else:
            yield from tmx.units_in(element, next(numbers), declared, asked)


def _of_xliff(path: Path, root: Element, name: str) -> Iterator[Unit]:
    users = phrase.users_in(path) if phrase.NAMESPACE in root.nsmap.values() else {}
    file, about, comments, numbers = None, dict(root.items()), dict[str, str](), count(1)
    for element in elements(path, name, "cmt-def"):
        if local(element.tag) == "cmt-def":
            if NAME in (text := "".join(element.itertext())):
                comments[element.get("id")] = text
            continue
        if (own := next(element.iterancestors("{*}file"), None)) is not file:
            file, about = own, dict(root.items() + ([] if own is None else own.items()))
        if name == "unit":
            yield from xliff2.units_in(element, next(numbers), about)
        else:
            for unit in xliff1.units_in(element, next(numbers), about, comments):
                unit.user = users.get(unit.user, unit.user)
                yield unit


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
