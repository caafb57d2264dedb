"""The `tu` of TMX."""

from collections.abc import Iterator
from functools import lru_cache

from liveqe.logs.cat.unit import Unit, note_of
from liveqe.logs.cat.xml import LANG, Element, text_of
from liveqe.logs.marks import Mark, Notes, part_of
from liveqe.logs.markup import Markup, escaped
from liveqe.text.languages import language_or_none


@lru_cache(maxsize=256)
def _closest(wanted: tuple[str | None, ...], *tags: str) -> int:
    """The place of the tag that fits the earliest wanted language best."""
    own, asked = list(map(language_or_none, tags)), list(filter(None, map(language_or_none, wanted)))
    fits = [
        [fit for one in asked for fit in (each == one, each is not None and each.name == one.name)]
        for each in own
    ]
    return fits.index(max(fits))


def _segment(variant: Element) -> str:
    segment = next(variant.iterchildren("{*}seg"), None)
    if segment is not None and len(segment):
        # `i` pairs codes within one text, and may differ between languages. `x` names them across those.
        names = {code.get("i"): code.get("x") for code in segment.iter("{*}bpt") if code.get("x")}
        for code in segment.iter("{*}bpt", "{*}ept"):
            code.set("i", names.get(code.get("i")) or code.get("i", ""))
    return text_of(segment)


def units_in(element: Element, number: int, declared: str | None, asked: str | None) -> Iterator[Unit]:
    """One for each translation. A memory holds only what was confirmed.

    The source is in the language that the user `asked` for, or else the one that the file `declared`.
    """
    variants = list(element.iterchildren("{*}tuv"))
    tags = [each.get(LANG) or each.get("lang", "") for each in variants]
    if not variants:
        return
    shared = dict(element.items())
    first = _closest((asked, shared.get("srclang"), declared), *tags)
    source, name = _segment(variants[first]), shared.get("tuid") or str(number)
    for place, variant in enumerate(variants):
        if place != first:
            about = shared | dict(variant.items())
            notes = [each.text or "" for each in variant.iterchildren("{*}note")] if len(variant) > 1 else []
            yield Unit(
                line=element.sourceline,
                number=number,
                mid=str(place),
                id=name if len(variants) == 2 else f"{name}:{place}",
                source_lang=tags[first],
                target_lang=tags[place],
                source=source,
                target=_segment(variant),
                state="memory",
                confirmed=True,
                lock_covers=0,
                user=about.get("changeid") or about.get("creationid"),
                timestamp=about.get("changedate") or about.get("creationdate"),
                note=Notes("\n".join(notes)).on(source) if notes else None,
            )


def mark(unit: Markup, marks: list[Mark]) -> None:
    variants = [node for node in unit.children(unit.element()) if node["name"] == "tuv"]
    for each in marks:
        for node in unit.children(variants[int(each.at.mid)]):
            if node["name"] == "note" and part_of(unit.content(node)) is not None:
                unit.remove(node)
            elif node["name"] == "seg":
                unit.insert(
                    node.start(), f"<{node['prefix']}note>{escaped(note_of(each))}</{node['prefix']}note>"
                )
