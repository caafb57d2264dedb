"""The `tu` of TMX."""

from collections.abc import Iterator
from functools import lru_cache

from liveqe.logs.cat.unit import Unit
from liveqe.logs.cat.xml import LANG, Element, text_of


@lru_cache(maxsize=256)
def _closest(wanted: str, *tags: str) -> str | None:
    return max(tags, key=lambda tag: (tag.lower() == wanted, tag.lower()[:2] == wanted[:2]), default=None)


def _segment(variant: Element) -> str:
    return text_of(next(variant.iterchildren("{*}seg"), None))


def units_in(element: Element, number: int, source_lang: str) -> Iterator[Unit]:
    """One for each target language. A memory holds only what was confirmed."""
    variants = {each.get(LANG) or each.get("lang", ""): each for each in element.iterchildren("{*}tuv")}
    wanted = element.get("srclang", source_lang).lower()
    name = _closest(wanted, *variants)
    if name is None:
        return
    source = _segment(variants.pop(name))
    for target_lang, variant in variants.items():
        about = dict(element.items() + variant.items())
        yield Unit(
            line=element.sourceline,
            id=element.get("tuid") or str(number),
            source_lang=name,
            target_lang=target_lang,
            source=source,
            target=_segment(variant),
            confirmed=True,
            user=about.get("changeid") or about.get("creationid"),
            timestamp=about.get("changedate") or about.get("creationdate"),
        )
