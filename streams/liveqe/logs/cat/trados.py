"""What Trados' SDLXLIFF adds: a definition for each segment, and comments that stand at the file's top."""

import re
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryFile
from typing import IO

from liveqe.logs.cat.unit import COMMENT_TIME, Unit, guid, origin_of
from liveqe.logs.cat.xml import Element, local
from liveqe.logs.marks import NAME, Mark, Notes, part_of
from liveqe.logs.markup import ATTRIBUTES, Markup, Node, attributes, escaped, masked

NAMESPACE = "http://sdl.com/FileTypes/SdlXliff/1.0"
_DONE = {"Translated", "ApprovedTranslation", "ApprovedSignOff"}
_MARKER = re.compile(rf"<(?P<closes>/?)(?P<tag>(?:[\w.-]++:)?mrk)(?=[\s/>])(?P<attributes>{ATTRIBUTES})>")
_FILE = re.compile(r"<(?:[\w.-]+:)?file[\s>]")
_INFO = re.compile(r"<(?:[\w.-]+:)?doc-info[\s/>]")


def id_of(mid: str) -> str:
    """A marker's id can hold no space, so that of the split segment `4 a` is `4_x0020_a`."""
    return re.sub(r"_x([0-9A-Fa-f]{4})_", lambda code: chr(int(code[1], 16)), mid) if "_x" in mid else mid


def read(unit: Unit, definition: Element, marker: Element, comments: dict[str, str]) -> None:
    about = dict(definition.items())
    unit.tool, unit.state, unit.lock_covers = "trados", about.get("conf", ""), 1
    unit.confirmed = unit.state in _DONE
    unit.drafted = about.get("origin") == "interactive"
    unit.locked |= about.get("locked") in ("true", "1")
    for child in definition:
        if local(child.tag) == "value" and child.get("key") == "last_modified_by":
            unit.user = child.text
    for step in definition.iter("{*}seg", "{*}prev-origin") if unit.drafted else [definition]:
        if origin := origin_of(step.get("origin")):
            unit.filled_from, unit.engine = origin, step.get("origin-system") if origin == "mt" else None
            break
    if comments and len(marker):
        names = (
            value for each in marker.iter("{*}mrk") for key, value in each.items() if key.endswith("}cid")
        )
        unit.note = Notes("\n".join(comments.get(name, "") for name in names)).on(unit.source) or unit.note


def lock(unit: Markup, nodes: list[Node], marks: list[Mark]) -> None:
    if names := {id_of(mark.at.mid) for mark in marks if mark.locked}:
        for each in (each for node in nodes if node["name"] == "seg-defs" for each in unit.children(node)):
            if attributes(each).get("id") in names:
                unit.set(each, "locked", "true")


def _segments(
    unit: Markup, node: Node, cid: str
) -> dict[str, tuple[Node, Node, dict[str, tuple[Node, Node]]]]:
    """By their ids: the tags that open and close each segment, and those of the comments in it."""
    found, opened, comments = {}, list[Node](), dict[str, tuple[Node, Node]]()
    for tag in _MARKER.finditer(unit.masked, *node.span()):
        if not tag["closes"]:
            opened.append(tag)
        elif (own := attributes(start := opened.pop())).get("mtype") == "seg":
            inside = {name: tags for name, tags in comments.items() if tags[0].start() > start.start()}
            found[own.get("mid", "")], comments = (start, tag, inside), {}
        elif cid in own:
            comments[own[cid]] = start, tag
    return found


class Comments:
    """The comments of a file that is being marked. `prefix` is that of Trados' namespace."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._new: IO[str]
        self._old: dict[str, tuple[int, int]] = {}  # where liveqe's stand, if nobody has replied to them

    def around(self, texts: Iterator[str]) -> Iterator[str]:
        """The file's text, held back until its units have been marked and their comments are known."""
        spool = partial(TemporaryFile, "w+", encoding="utf-8", newline="")
        with spool() as body, spool() as self._new:
            head = []
            for text in texts:
                cut = _FILE.search(masked(text))
                head.append(text[: cut.start()] if cut else text)
                if cut:
                    body.write(text[cut.start() :])
                    break
            self._head = Markup("".join(head))
            del head
            self._make_room()
            body.writelines(texts)
            before, _, after = str(self._head).partition("\0")
            for part in (before, self._new, after, body):
                if isinstance(part, str):
                    yield part
                else:
                    part.seek(0)
                    yield from iter(partial(part.read, 2**12), "")

    def _make_room(self) -> None:
        """A NUL holds the place of the new comments."""
        head, self._tag = self._head, ""
        if not (found := _INFO.search(head.masked)):
            return head.insert(
                len(head.text), f'<doc-info xmlns="{NAMESPACE}"><cmt-defs>\0</cmt-defs></doc-info>'
            )
        info = head.element(found.start())
        group = next((node for node in head.children(info) if node["name"] == "cmt-defs"), None)
        self._tag = (group or info)["prefix"]
        if group is None:
            return head.append(info, f"<{self._tag}cmt-defs>\0</{self._tag}cmt-defs>")
        head.append(group, "\0")
        for node in head.children(group):
            thread = [each for inner in head.children(node) for each in head.children(inner)]
            if len(thread) == 1 and part_of(head.content(thread[0])) is not None:
                self._old[attributes(node).get("id", "")] = node.span()

    def attach(self, unit: Markup, nodes: list[Node], marks: list[Mark]) -> None:
        """To each segment's source, where retyping the target does not lose it."""
        cid, tag = f"{self._prefix}:cid", self._tag
        segments = _segments(unit, next(node for node in nodes if node["name"] == "seg-source"), cid)
        for mark in marks:
            start, end, inside = segments[mark.at.mid]
            note = escaped(mark.note(0, mark.at.hollow_state))
            name = guid(mark.at.number, mark.at.mid + note)
            for old, markers in inside.items():
                if old in self._old and old != name:
                    self._head.replace(*self._old.pop(old), "")
                    for marker in markers:
                        unit.remove(marker)
            if name not in inside:
                self._new.write(
                    f'<{tag}cmt-def id="{name}"><Comments xmlns=""><Comment severity="Low" user="{NAME}" '
                    f'date="{COMMENT_TIME}" version="1.0">{note}</Comment></Comments></{tag}cmt-def>'
                )
                unit.insert(start.end(), f'<{start["tag"]} mtype="x-sdl-comment" {cid}="{name}">')
                unit.insert(end.start(), f"</{start['tag']}>")
