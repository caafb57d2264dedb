"""The `tu` of TMX."""

from collections.abc import Iterator

from liveqe.logs.cat.unit import Unit
from liveqe.logs.cat.xml import LANG, Element, text_of


def units_in(element: Element, number: int, source_lang: str) -> Iterator[Unit]:
    """One for each target language. A memory holds only what was confirmed."""
    variants = {each.get(LANG) or each.get("lang", ""): each for each in element.iterchildren("{*}tuv")}
    wanted = element.get("srclang", source_lang).lower()
    name = max(variants, key=lambda tag: (tag.lower() == wanted, tag.lower()[:2] == wanted[:2]), default=None)
    if name is None:
        return
    source = text_of(variants.pop(name).find("{*}seg"))
    for target_lang, variant in variants.items():
        about = {**element.attrib, **variant.attrib}
        yield Unit(
            line=element.sourceline,
            id=element.get("tuid") or str(number),
            source_lang=name,
            target_lang=target_lang,
            source=source,
            target=text_of(variant.find("{*}seg")),
            confirmed=True,
            user=about.get("changeid") or about.get("creationid"),
            timestamp=about.get("changedate") or about.get("creationdate"),
        )
