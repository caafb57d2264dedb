"""The units of a file in any of the formats."""

from collections.abc import Iterator
from pathlib import Path

from liveqe.errors import InvalidInput
from liveqe.logs.cat import tmx, xliff1, xliff2
from liveqe.logs.cat.unit import Unit
from liveqe.logs.cat.xml import elements, local


def read_units(path: Path) -> Iterator[Unit]:
    users, source_lang, number = _phrase_users(path), "", 0
    for element in elements(path, "trans-unit", "unit", "tu", "header"):
        kind = local(element.tag)
        if kind == "header":
            source_lang = element.get("srclang", "")
            continue
        number += 1
        if kind == "tu":
            yield from tmx.units_in(element, number, source_lang)
        elif (
            file := next(element.iterancestors("{*}file"), None)
        ) is not None and file.getparent() is not None:
            for unit in (xliff2 if kind == "unit" else xliff1).units_in(element, file):
                unit.user = users.get(unit.user, unit.user)
                yield unit
    if not number:
        raise InvalidInput(f"{path} has no units of XLIFF or TMX")


def _phrase_users(path: Path) -> dict[str | None, str]:
    """Phrase names its editors after the last unit."""
    found = elements(path, "user", "trans-unit") if ".mxliff" in path.name.lower() else ()
    return {each.get("id"): each.get("username") for each in found if each.get("username")}
