"""The `trans-unit` of XLIFF 1.2, with what Phrase's MXLIFF and Trados' SDLXLIFF add to it."""

from collections.abc import Iterator

from msgspec.structs import replace

from liveqe.events import Origin
from liveqe.logs.cat.unit import Suggestion, Unit, names_machine, quality_of
from liveqe.logs.cat.xml import LANG, Element, children, local, text_of

_PHRASE = "{http://www.memsource.com/mxlf/2.0}"
_DONE = {"translated", "signed-off", "final", "Translated", "ApprovedTranslation", "ApprovedSignOff"}
_NOTHING = [None]


def units_in(element: Element, file: Element) -> Iterator[Unit]:
    parts = children(element)
    source, target = parts.get("source", _NOTHING)[0], parts.get("target", _NOTHING)[0]
    state, qualifier = (
        (None, None) if target is None else (target.get("state"), target.get("state-qualifier"))
    )
    approved = element.get("approved")
    unit = Unit(
        line=element.sourceline,
        id=element.get("id", ""),
        document=file.get("original"),
        source_lang=file.get("source-language"),
        target_lang=file.get("target-language") or (None if target is None else target.get(LANG)),
        source=text_of(source),
        target=text_of(target),
        filled_from=_origin(qualifier),
        locked=(element.get("translate") or element.getparent().get("translate")) == "no",
        confirmed=approved == "yes" or state in _DONE if approved or state else None,
    )
    if element.get(f"{_PHRASE}confirmed") is not None:
        _add_phrase(unit, element, parts)
    proposals = [
        each for each in parts.get("alt-trans", ()) if each.get("alttranstype", "proposal") == "proposal"
    ]
    sources = _segments(parts.get("seg-source", _NOTHING)[0])
    targets = _segments(target)
    if not sources or (unit.target and not targets):
        unit.suggestions = _suggestions(proposals)
        yield unit
        return
    trados = {each.get("id"): each for definitions in parts.get("seg-defs", ()) for each in definitions}
    only = len(sources) == 1
    for mid, text in sources.items():
        own = _suggestions(
            [each for each in proposals if each.get("mid") == mid or (only and not each.get("mid"))]
        )
        translation = next(iter(targets.values()), "") if only else targets.get(mid, "")
        segment = replace(unit, id=f"{unit.id}:{mid}", source=text, target=translation, suggestions=own)
        if mid in trados:
            _add_trados(segment, trados[mid])
        yield segment


def _origin(mark: str | None) -> Origin | None:
    if not mark:
        return None
    return (
        "mt"
        if names_machine([mark])
        else "tm"
        if "tm" in mark or "match" in mark or "leveraged" in mark
        else None
    )


def _segments(element: Element | None) -> dict[str, str]:
    marks = () if element is None or not len(element) else element.iter("{*}mrk")
    return {mark.get("mid"): text_of(mark) for mark in marks if mark.get("mtype") == "seg"}


def _suggestions(proposals: list[Element]) -> list[Suggestion]:
    found = []
    for proposal in proposals:
        for target in proposal:
            if local(target.tag) == "target" and (text := text_of(target)):
                origin, quality = proposal.get("origin"), proposal.get("match-quality")
                marks = (
                    origin,
                    quality,
                    proposal.get("extype"),
                    proposal.get("tool-id"),
                    target.get("state-qualifier"),
                )
                machine = names_machine(marks)
                found.append(
                    Suggestion(
                        text, "mt" if machine else "tm", quality_of(quality), origin if machine else None
                    )
                )
    return found


def _add_phrase(unit: Unit, element: Element, parts: dict[str, list[Element]]) -> None:
    unit.confirmed = element.get(f"{_PHRASE}confirmed") not in ("0", "false", "")
    unit.locked |= element.get(f"{_PHRASE}locked") == "true"
    unit.filled_from = _origin(element.get(f"{_PHRASE}trans-origin"))
    unit.user = element.get(f"{_PHRASE}modified-by") or element.get(f"{_PHRASE}created-by")
    unit.timestamp = quality_of(element.get(f"{_PHRASE}modified-at")) / 1_000 or None
    for statistic in parts.get("editing-stats", [()])[0]:
        if local(statistic.tag) == "editing-time":
            unit.seconds = quality_of(statistic.text) / 1_000


def _add_trados(unit: Unit, definition: Element) -> None:
    unit.confirmed = definition.get("conf") in _DONE
    unit.locked |= definition.get("locked") == "true"
    unit.filled_from = (
        "tm" if definition.get("origin") == "auto-propagated" else _origin(definition.get("origin"))
    )
    unit.engine = definition.get("origin-system") if unit.filled_from == "mt" else None
    for value in definition.iterchildren("{*}value"):
        if value.get("key") == "last_modified_by":
            unit.user = value.text
