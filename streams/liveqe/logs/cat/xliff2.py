"""The `unit` of XLIFF 2, with its translation candidates."""

from collections.abc import Iterator

from liveqe.logs.cat.unit import Suggestion, Unit, quality_of
from liveqe.logs.cat.xml import Element, children, text_of

_NOTHING = [None]


def units_in(element: Element, file: Element) -> Iterator[Unit]:
    parts, root = children(element), file.getparent()
    segments = parts.get("segment", [])
    matches: dict[str, list[Suggestion]] = {}
    for match in (match for module in parts.get("matches", ()) for match in module):
        machine, text = match.get("type") == "mt", text_of(match.find("{*}target"))
        quality = quality_of(
            match.get("matchSuitability") or match.get("matchQuality") or match.get("similarity")
        )
        suggestion = Suggestion(
            text, "mt" if machine else "tm", quality, match.get("origin") if machine else None
        )
        if match.get("reference") != "yes":
            matches.setdefault(match.get("ref", "").rpartition("=")[2].lstrip("#"), []).append(suggestion)
    for number, segment in enumerate(segments, 1):
        own, state = children(segment), segment.get("state")
        source, target = own.get("source", _NOTHING)[0], own.get("target", _NOTHING)[0]
        names = [segment.get("id"), *_whole_marks(source), *_whole_marks(target)]
        if len(segments) == 1 and element.get("id") not in names:
            names.append(element.get("id"))
        yield Unit(
            line=segment.sourceline,
            id=element.get("id", "") + (f":{segment.get('id') or number}" if len(segments) > 1 else ""),
            document=file.get("original") or file.get("id"),
            source_lang=root.get("srcLang"),
            target_lang=root.get("trgLang"),
            source=text_of(source),
            target=text_of(target),
            suggestions=[suggestion for name in names for suggestion in matches.get(name, ())],
            locked=(element.get("translate") or element.getparent().get("translate")) == "no",
            confirmed=state != "initial" if state else None,
        )


def _whole_marks(text: Element | None) -> list[str]:
    """The ids of the marks around all of a text.

    A match for a part of it is no translation of the segment.
    """
    if text is None or not len(text):
        return []
    whole = text_of(text).strip()
    return [mark.get("id") for mark in text.iter("{*}mrk") if text_of(mark).strip() == whole]
