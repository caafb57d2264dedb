"""The `unit` of XLIFF 2, with its translation candidates."""

from collections.abc import Callable, Iterator

from liveqe.logs.cat.candidate import Candidates, quality
from liveqe.logs.cat.unit import Suggestion, Unit, note_of, origin_of, quality_of
from liveqe.logs.cat.xml import Element, children, local, text_of, untranslatable
from liveqe.logs.marks import NAME, Mark, Notes, part_of
from liveqe.logs.markup import Markup, Node, attributes, escaped, quoted

_MATCHES = "urn:oasis:names:tc:xliff:matches:2.0"
_ACCEPTED = f"{NAME}:accepted"
_NOTHING = [None]


def units_in(element: Element, number: int, file: dict[str, str]) -> Iterator[Unit]:
    """`file` has the attributes of its `file` and of the root."""
    parts, name, locked = children(element), element.get("id", ""), untranslatable(element)
    segments, matches = parts.get("segment", []), _matches(parts.get("matches", []))
    notes = Notes("\n".join([note.text or "" for group in parts.get("notes", ()) for note in group]))
    for part, segment in enumerate(segments, len(segments) > 1):
        own, state, mid = children(segment), segment.get("state"), segment.get("id", "")
        source, target = own.get("source", _NOTHING)[0], own.get("target", _NOTHING)[0]
        names = [mid, *_whole_marks(source), *_whole_marks(target)] if matches else []
        if not part:
            names += [f"u={name}", name] if name not in names else [f"u={name}"]
        text = text_of(source)
        yield Unit(
            line=segment.sourceline,
            number=number,
            part=part,
            mid=mid,
            id=f"{name}:{mid if mid and not mid.startswith(NAME) else part}" if part else name,
            document=file.get("original") or file.get("id"),
            source_lang=file.get("srcLang"),
            target_lang=file.get("trgLang"),
            source=text,
            target=text_of(target),
            suggestions=[suggestion for each in names for suggestion in matches.get(each, ())],
            locked=locked,
            state=state or "",
            confirmed=state != "initial" if state else None,
            note=notes.on(text, part),
        )


def _matches(modules: list[Element]) -> dict[str, list[Suggestion]]:
    """By the last step of their reference, as in `#s2`, `#t=m1`, `#/f=f1/u=u1/s2` or `#u=u1`."""
    found: dict[str, list[Suggestion]] = {}
    for match in (match for module in modules for match in module):
        about, texts = dict(match.items()), {local(child.tag): child for child in match}
        name, kind = about.get("origin"), about.get("type")
        if about.get("reference") != "yes" and name != NAME:
            machine = kind == "mt" or (kind in (None, "other") and origin_of(name) == "mt")
            rate = about.get("matchSuitability") or about.get("matchQuality") or about.get("similarity")
            step = about.get("ref", "").rpartition("#")[2].rpartition("/")[2].removeprefix("t=")
            found.setdefault(step, []).append(
                Suggestion(
                    text_of(texts.get("target")),
                    "mt" if machine else "tm",
                    quality_of(rate),
                    name if machine else None,
                    text_of(texts.get("source")),
                )
            )
    return found


def _whole_marks(text: Element | None) -> list[str]:
    """The ids of the marks around all of a text. A match for a part is no translation of the segment."""
    if text is None or not len(text):
        return []
    whole = text_of(text).strip()
    names = [mark.get("id") for mark in text.iter("{*}mrk") if text_of(mark).strip() == whole]
    if not (text.text or "").strip() and not (text[-1].tail or "").strip():
        first, last = text[0], text[-1]
        if local(first.tag) == "sm" and local(last.tag) == "em" and first.get("id") == last.get("startRef"):
            names.append(first.get("id"))
    return names


def mark(unit: Markup, marks: list[Mark], namespace: str) -> None:
    root = unit.element()
    nodes, core = unit.children(root), root["prefix"]
    segments = [node for node in nodes if node["name"] == "segment"]
    named = {node["name"]: node for node in reversed(nodes)}
    own = [(each, segments[max(0, each.at.part - 1)]) for each in marks]
    _add_matches(unit, root, named.get("matches"), own, namespace)
    notes = "".join(
        [f'<{core}note category="{NAME}">{escaped(note_of(each))}</{core}note>' for each in marks]
    )
    if "notes" in named:
        parts = {each.at.part for each in marks}
        _renew(unit, named["notes"], lambda node: part_of(unit.content(node)) in parts, notes)
    else:
        first = next(node for node in nodes if node["name"] in ("originalData", "segment", "ignorable"))
        unit.insert(first.start(), f"<{core}notes>{notes}</{core}notes>")
    for each, segment in own:
        if each.locked:
            unit.set(segment, "state", "final")
            unit.set(segment, "subState", _ACCEPTED)


def _add_matches(
    unit: Markup, root: Node, old: Node | None, own: list[tuple[Mark, Node]], namespace: str
) -> None:
    """A candidate refers to its segment's id, so a segment that has none is given one."""
    core, mtc, matches, references = root["prefix"], old["prefix"] if old else "mtc:", "", set()
    xmlns = "" if core or mtc else f" xmlns={quoted(namespace)}"  # the module has taken the default namespace
    candidates = Candidates(unit)
    for each, segment in own:
        mid = each.at.mid or f"{NAME}-{each.at.part}"
        references.add(f"#{mid}")
        source, target = candidates.content(each.segment.source), candidates.target(each)
        if source is not None and target is not None:
            if not each.at.mid:
                unit.set(segment, "id", mid)
            matches += (
                f'<{mtc}match ref={quoted(f"#{mid}")} type="mt" origin="{NAME}" '
                f'matchQuality="{quality(each)}"><{core}source{xmlns}>{source}</{core}source>'
                f"<{core}target{xmlns}>{target}</{core}target></{mtc}match>"
            )

    def is_old(node: Node) -> bool:
        return (about := attributes(node)).get("origin") == NAME and about.get("ref") in references

    if old:
        _renew(unit, old, is_old, matches)
    elif matches:
        unit.insert(root.start("body"), f'<mtc:matches xmlns:mtc="{_MATCHES}">{matches}</mtc:matches>')


def _renew(unit: Markup, group: Node, is_old: Callable[[Node], bool], new: str) -> None:
    nodes = unit.children(group) if NAME in unit.text else []
    old = list(filter(is_old, nodes))
    if old and len(old) == len(nodes) and not new:
        return unit.remove(group)
    for node in old:
        unit.remove(node)
    unit.append(group, new)
