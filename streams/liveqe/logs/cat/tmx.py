"""The `tu` of TMX."""

from collections.abc import Iterator
from functools import lru_cache

from liveqe.logs.cat.unit import Unit, note_of
from liveqe.logs.cat.xml import LANG, Element, text_of
from liveqe.logs.marks import Mark, note_in, part_of
from liveqe.logs.markup import Markup, escaped


@lru_cache(maxsize=256)
def _closest(wanted: str, *tags: str) -> int:
    names = [tag.lower().replace("_", "-") for tag in tags]
    wanted = wanted.lower().replace("_", "-")
    fits = [(name == wanted, name.partition("-")[0] == wanted.partition("-")[0]) for name in names]
    return fits.index(max(fits))


def _segment(variant: Element) -> str:
    segment = next(variant.iterchildren("{*}seg"), None)
    if segment is not None and len(segment):
        # `i` pairs codes within one text, and may differ between languages. `x` names them across those.
        names = {code.get("i"): code.get("x") for code in segment.iter("{*}bpt") if code.get("x")}
        for code in segment.iter("{*}bpt", "{*}ept"):
            code.set("i", names.get(code.get("i")) or code.get("i", ""))
    return text_of(segment)


def units_in(element: Element, number: int, source_lang: str) -> Iterator[Unit]:
    """One for each translation. A memory holds only what was confirmed."""
    variants = list(element.iterchildren("{*}tuv"))
    tags = [each.get(LANG) or each.get("lang", "") for each in variants]
    if not variants:
        return
    shared = dict(element.items())
    own = shared.get("srclang", "*all*")
    first = _closest(source_lang if own == "*all*" else own, *tags)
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
                note=note_in("\n".join(notes), source) if notes else None,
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
