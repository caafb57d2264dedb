"""The `trans-unit` of XLIFF 1.2. What Trados, Phrase and memoQ add to it is in their own modules."""

from collections.abc import Iterator

from msgspec.structs import replace

from liveqe.logs.cat import memoq, phrase, trados
from liveqe.logs.cat.candidate import Candidates, quality
from liveqe.logs.cat.unit import Suggestion, Unit, note_of, origin_of, quality_of
from liveqe.logs.cat.xml import LANG, Element, children, local, text_of, untranslatable
from liveqe.logs.marks import NAME, Mark, Notes, part_of
from liveqe.logs.markup import Markup, Node, attributes, escaped, quoted
from liveqe.text.languages import language_or_none

_DONE = {"translated", "signed-off", "final"}
_CORE = {"source", "seg-source", "target", "context-group", "count-group", "prop-group", "note", "alt-trans"}
_NOTHING = [None]
_CHOSEN = 1e6  # the quality of a proposal that the file says was accepted


def units_in(element: Element, number: int, file: dict[str, str], comments: dict[str, str]) -> Iterator[Unit]:
    """`file` has the attributes of its `file`, and `comments` the notes at the top of an SDLXLIFF."""
    parts = children(element)
    source, target = parts.get("source", _NOTHING)[0], parts.get("target", _NOTHING)[0]
    own, about = dict(element.items()), {} if target is None else dict(target.items())
    approved, state = own.get("approved"), about.get("state")
    unit = Unit(
        line=element.sourceline,
        number=number,
        id=own.get("id", ""),
        document=file.get("original"),
        source_lang=file.get("source-language"),
        target_lang=file.get("target-language") or about.get(LANG),
        source=text_of(source),
        target=text_of(target),
        filled_from=origin_of(about.get("state-qualifier")),
        locked=untranslatable(element),
        state="approved" if approved == "yes" else state or "",
        confirmed=approved == "yes" or state in _DONE if approved or state else None,
    )
    texts = [each.text or "" for each in parts.get("note", ())]
    if phrase.CONFIRMED in own:
        texts += phrase.read(unit, own, parts)
    elif memoq.STATUS in own:
        texts += memoq.read(unit, own, parts)
    notes, proposals = Notes("\n".join(texts)), dict[str | None, list[Suggestion]]()
    for each in parts.get("alt-trans", ()):
        proposals.setdefault(each.get("mid") or None, []).extend(_proposed(each, unit))
    sources = _segments(parts.get("seg-source", _NOTHING)[0])
    targets = _segments(target) if sources else {}
    if not sources or (unit.target and not targets):
        unit.suggestions += [found for group in proposals.values() for found in group]
        unit.note = notes.on(unit.source)
        yield unit
        return
    definitions = {each.get("id"): each for group in parts.get("seg-defs", ()) for each in group}
    only = len(sources) == 1
    for part, (mid, marker) in enumerate(sources.items(), not only):
        segment = replace(
            unit,
            id=f"{unit.id}:{mid}",
            mid=mid,
            nested=local(marker.getparent().tag) != "seg-source",
            part=part,
            lock_covers=len(sources),
            source=text_of(marker),
            target=text_of(next(iter(targets.values()), None) if only else targets.get(mid)),
            suggestions=proposals.get(mid, []) + proposals.get(None, []) * only,
        )
        segment.note = notes.on(segment.source, part)
        if (definition := definitions.get(trados.id_of(mid))) is not None:
            trados.read(segment, definition, marker, comments)
        yield segment


def _segments(element: Element | None) -> dict[str, Element]:
    marks = () if element is None or not len(element) else element.iter("{*}mrk")
    return {mark.get("mid", ""): mark for mark in marks if mark.get("mtype") == "seg"}


def _proposed(proposal: Element, unit: Unit) -> Iterator[Suggestion]:
    about, source = dict(proposal.items()), ""
    kind, name, rate = (
        about.get("alttranstype", "proposal"),
        about.get("origin"),
        about.get("match-quality"),
    )
    for child in proposal if kind in ("proposal", "accepted") and name != NAME else ():
        if (tag := local(child.tag)) == "source":
            source = text_of(child)
        elif tag == "target" and (text := text_of(child)) and _fits(child.get(LANG), unit.target_lang):
            labels = child.get("state-qualifier"), about.get("extype"), name, about.get("tool-id"), rate
            origin = origin_of(*labels) or "tm"
            rank = _CHOSEN if kind == "accepted" else quality_of(rate)
            yield Suggestion(text, origin, rank, name if origin == "mt" else None, source)


def _fits(tag: str | None, wanted: str | None) -> bool:
    given, target = language_or_none(tag), language_or_none(wanted)
    return not given or not target or given.name == target.name


def mark(unit: Markup, marks: list[Mark], comments: trados.Comments | None = None) -> None:
    """Puts a note and a candidate for each segment after the unit's own, in place of earlier ones."""
    root = unit.element()
    nodes, prefix, first = unit.children(root), root["prefix"], marks[0].at
    core = [node for node in nodes if node["name"] in _CORE]
    if NAME in unit.text:
        _clear(unit, core, marks)
    added, note, candidates = [], "", Candidates(unit)
    commented = first.tool == "phrase" and not first.part and phrase.has_room(unit, nodes)
    if in_trados := [each for each in marks if each.at.tool == "trados"]:
        trados.lock(unit, nodes, in_trados)
        if comments:
            comments.attach(unit, nodes, in_trados)
    for each in marks:
        if not (comments and each.at.tool == "trados"):
            note = escaped(note_of(each))
            added.append("" if commented else f'<{prefix}note from="{NAME}">{note}</{prefix}note>')
        if (text := candidates.target(each)) is not None:
            name = "extradata" if each.at.nested else "mid"  # the schema's `mid` cannot name a nested marker
            mid = f" {name}={quoted(each.at.mid)}" if each.at.mid else ""
            added.append(
                f'<{prefix}alt-trans origin="{NAME}" match-quality="{quality(each)}"{mid}>'
                f"<{prefix}target>{text}</{prefix}target></{prefix}alt-trans>"
            )
    unit.insert(core[-1].end(), "".join(added))
    if commented:
        phrase.comment(unit, root, nodes, note)
    elif first.tool == "memoq" and not first.part:
        memoq.comment(unit, root, nodes, note, first.number)  # memoQ writes each comment as a note too
    if marks[0].locked and first.tool != "trados":
        {"phrase": phrase.lock, "memoq": memoq.lock}.get(first.tool, _lock)(unit, root)


def _clear(unit: Markup, nodes: list[Node], marks: list[Mark]) -> None:
    parts, mids = {each.at.part for each in marks}, {each.at.mid for each in marks}
    for node in nodes:
        if node["name"] == "note" and part_of(unit.content(node)) in parts:
            unit.remove(node)
        elif node["name"] == "alt-trans":
            about = attributes(node)
            if about.get("origin") == NAME and about.get("mid", about.get("extradata", "")) in mids:
                unit.remove(node)


def _lock(unit: Markup, root: Node) -> None:
    unit.set(root, "approved", "yes")
    unit.set(root, "translate", "no")
    unit.set(next(node for node in unit.children(root) if node["name"] == "target"), "state", "final")
