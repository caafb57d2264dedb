"""Streams the elements of an XML file, and writes their content as text with inline tags."""

import re
from collections.abc import Iterator
from functools import lru_cache
from html import escape
from pathlib import Path
from typing import Any

from lxml import etree

from liveqe.errors import InvalidInput
from liveqe.logs.lines import opened

Element = Any
LANG = "{http://www.w3.org/XML/1998/namespace}lang"
CHUNK_BYTES = 2**16
MAX_DEPTH = 100  # of inline tags
_ODD_NAME = etree.ErrorTypes.WAR_NS_URI
_PAIRED = {"g", "pc", "hi"}
_NO_TAG = {"sm", "em"}
_DECLARED = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")


def elements(path: Path, *names: str) -> Iterator[Element]:
    """Each element with one of the names, in any namespace. What stands before it is freed in time."""
    root_of(path)
    for found in _events(path, "end", [f"{{*}}{name}" for name in names]):
        yield from found
        element = found.pop()
        found.clear()
        while (parent := element.getparent()) is not None:
            del parent[: parent.index(element)]
            element = parent


def root_of(path: Path) -> Element:
    """With its attributes and namespaces."""
    root = next(_events(path, "start", None))[0]
    if (dtd := root.getroottree().docinfo.internalDTD) is not None and dtd.entities():
        raise InvalidInput(f"{path} declares XML entities, which are never expanded")
    return root


def _events(path: Path, event: str, tags: list[str] | None) -> Iterator[list[Element]]:
    parser = etree.XMLPullParser(
        [event],
        tag=tags,
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        huge_tree=True,  # Trados embeds the original document as one text
    )
    with opened(path) as file:
        more = True
        while more:
            try:
                if more := bool(chunk := file.read(CHUNK_BYTES)):
                    parser.feed(chunk)
                else:
                    parser.close()
            except etree.XMLSyntaxError as error:
                # CAT tools name namespaces with any text, where XML asks for a URI.
                faults = [
                    each for each in parser.feed_error_log.filter_from_errors() if each.type != _ODD_NAME
                ]
                if faults or more or error.code != _ODD_NAME:
                    cause = f"{faults[0].message.strip()}, line {faults[0].line}" if faults else error.msg
                    raise InvalidInput(f"{path} is not well-formed XML: {cause}") from error
            if found := [element for _, element in parser.read_events()]:
                yield found


def encoding_of(path: Path) -> str:
    with opened(path) as file:
        head = file.read(200)
    if b"\0" in head[:4]:
        return "utf-32" if head[:4].count(0) > 2 or head[2:4] == b"\0\0" else "utf-16"
    declared = _DECLARED.match(head)
    return declared[1].decode() if declared else "utf-8"


@lru_cache(maxsize=1024)
def local(tag: object) -> str:
    """A tag without its namespace. An entity reference has none."""
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def children(element: Element) -> dict[str, list[Element]]:
    found: dict[str, list[Element]] = {}
    for child in element:
        found.setdefault(local(child.tag), []).append(child)
    return found


def untranslatable(element: Element) -> bool:
    """The nearest `translate` counts, at any depth."""
    while element is not None:
        if value := element.get("translate"):
            return value == "no"
        element = element.getparent()
    return False


def text_of(element: Element | None, depth: int = 0) -> str:
    """An inline code keeps its name and id. Of the native markup in it, only sub-flows are text."""
    if element is None:
        return ""
    if not len(element):
        return element.text or ""
    if depth > MAX_DEPTH:
        raise InvalidInput(f"line {element.sourceline}: tags nest deeper than the limit of {MAX_DEPTH}")
    return (element.text or "") + "".join(
        [_inline(child, depth + 1) + (child.tail or "") for child in element]
    )


def _inline(element: Element, depth: int) -> str:
    name = local(element.tag)
    if not name:
        return element.text
    if name == "mrk":
        deleted = element.get("mtype") == "x-sdl-deleted" or element.get("{MQXliff}tctype") == "del"
        return "" if deleted else text_of(element, depth)
    if name in _NO_TAG or name == "cp":
        return " " * (name == "cp")
    number = element.get("id") or element.get("startRef") or element.get("i") or element.get("x")
    opening = f'{name} id="{escape(number)}"' if number else name
    if name in _PAIRED:
        return f"<{opening}>{text_of(element, depth)}</{name}>"
    flows = " ".join(text_of(flow, depth) for flow in element.iterchildren("{*}sub")) if len(element) else ""
    return f"<{opening}>{flows}</{name}>" if flows else f"<{opening}/>"
