"""Streams the elements of an XML file, and writes their content as text with inline tags."""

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
_PAIRED = {"g", "pc", "hi"}
_NO_TAG = {"sm", "em"}


def elements(path: Path, *names: str) -> Iterator[Element]:
    """Each element with one of the names, in any namespace. What stands before it is freed."""
    try:
        with opened(path) as file:
            tags, checked = [f"{{*}}{name}" for name in names], False
            for _, element in etree.iterparse(
                file,
                tag=tags,
                resolve_entities=False,
                load_dtd=False,
                no_network=True,
                remove_comments=True,
                remove_pis=True,
            ):
                if (
                    not checked
                    and (dtd := element.getroottree().docinfo.internalDTD) is not None
                    and dtd.entities()
                ):
                    raise InvalidInput(f"{path} declares XML entities, which are never expanded")
                checked = True
                yield element
                while (parent := element.getparent()) is not None and element.getprevious() is None:
                    element = parent
                if parent is not None:
                    del parent[: parent.index(element)]
    except etree.XMLSyntaxError as error:
        raise InvalidInput(f"{path} is not well-formed XML: {error.msg}") from error


@lru_cache(maxsize=1024)
def local(tag: object) -> str:
    """A tag without its namespace. An entity reference has none."""
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def children(element: Element) -> dict[str, list[Element]]:
    found: dict[str, list[Element]] = {}
    for child in element:
        found.setdefault(local(child.tag), []).append(child)
    return found


def text_of(element: Element | None) -> str:
    """An inline code keeps its name and id, and loses the native markup that it stands for."""
    if element is None:
        return ""
    if not len(element):
        return element.text or ""
    return (element.text or "") + "".join(_inline(child) + (child.tail or "") for child in element)


def _inline(element: Element) -> str:
    name = local(element.tag)
    if not name:
        return element.text
    if name == "mrk":
        return "" if element.get("mtype") == "x-sdl-deleted" else text_of(element)
    if name in _NO_TAG or name == "cp":
        return " " * (name == "cp")
    number = element.get("id") or element.get("startRef") or element.get("i") or element.get("x")
    opening = f'{name} id="{escape(number)}"' if number else name
    return f"<{opening}>{text_of(element)}</{name}>" if name in _PAIRED else f"<{opening}/>"
