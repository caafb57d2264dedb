"""Changes XML as text, so that all that is not changed keeps its bytes. The XML must be well-formed.

Searches run on a masked copy, in which comments, CDATA and instructions are blanked.
"""

import re
from collections.abc import Iterator
from html import unescape
from typing import IO

CHUNK_CHARACTERS = 2**20
ATTRIBUTES = r"""(?:[^>"'/]++|"[^"]*+"|'[^']*+')*+"""
_OPAQUE = re.compile(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)|<\?.*?(?:\?>|\Z)", re.DOTALL)
_ELEMENT = re.compile(
    rf"""<(?P<tag>(?P<prefix>(?:[^\s/>:!]++:)?)(?P<name>[^\s/>!]++))(?P<attributes>{ATTRIBUTES})
        (?:/>|>(?P<body>(?:[^<]*+<(?!/(?P=tag)[\s>]))*+[^<]*+)</(?P=tag)\s*>)""",
    re.VERBOSE,
)
_WHOLE_TAG = re.compile(rf"</?[^!]{ATTRIBUTES}/?>")
_ATTRIBUTE = re.compile(r"""\s+([^\s=]+)\s*=\s*("[^"]*"|'[^']*')""")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

Node = re.Match[str]  # with the groups of _ELEMENT


def escaped(text: str) -> str:
    """As an element's content. What XML cannot hold becomes a space."""
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("\r", "&#13;")
    return _NOT_XML.sub(" ", text)


def quoted(text: str) -> str:
    return '"' + escaped(text).replace('"', "&quot;") + '"'


def masked(text: str) -> str:
    if "<!" not in text and "<?" not in text:
        return text
    return _OPAQUE.sub(lambda found: "<!".ljust(found.end() - found.start()), text)


class Markup:
    """A piece of XML and the changes to it, which may not overlap."""

    __slots__ = ("_changes", "masked", "text")

    def __init__(self, text: str) -> None:
        self.text, self.masked = text, masked(text)
        self._changes: list[tuple[int, int, str]] = []

    def __str__(self) -> str:
        parts, done = list[str](), 0
        for start, end, text in sorted(self._changes, key=lambda change: change[:2]):
            parts += self.text[done:start], text
            done = end
        return "".join(parts) + self.text[done:]

    def element(self, start: int = 0) -> Node:
        """The next element. It may not hold another of its own name."""
        found = _ELEMENT.search(self.masked, start)
        assert found
        return found

    def children(self, node: Node) -> list[Node]:
        return list(_ELEMENT.finditer(self.masked, *node.span("body"))) if node.end("body") > 0 else []

    def content(self, node: Node) -> str:
        return self.text[node.start("body") : node.end("body")]

    def replace(self, start: int, end: int, text: str) -> None:
        self._changes.append((start, end, text))

    def insert(self, place: int, text: str) -> None:
        self._changes.append((place, place, text))

    def remove(self, node: Node) -> None:
        self._changes.append((*node.span(), ""))

    def append(self, node: Node, text: str) -> None:
        """At the end of an element's content. Only once for an element."""
        if node.end("body") > 0:
            self.insert(node.end("body"), text)
        else:
            self.replace(node.end("attributes"), node.end(), f">{text}</{node['tag']}>")

    def set(self, node: Node, name: str, value: str) -> None:
        for found in _ATTRIBUTE.finditer(self.masked, *node.span("attributes")):
            if found[1] == name:
                return self.replace(*found.span(2), quoted(value))
        self.insert(node.start("attributes") + len(node["attributes"].rstrip()), f" {name}={quoted(value)}")


def attributes(node: Node) -> dict[str, str]:
    """By their names as written, with any prefix."""
    return {name: unescape(value[1:-1]) for name, value in _ATTRIBUTE.findall(node["attributes"])}


def prefix_of(node: Node, name: str) -> str:
    """The prefix, with its colon, of an attribute that the element has."""
    return next(key for key, _ in _ATTRIBUTE.findall(node["attributes"]) if key.endswith(f":{name}"))[
        : -len(name)
    ]


def pieces(file: IO[str], name: str) -> Iterator[tuple[str, bool]]:
    """All of a file's text, cut around each element of a name. The flag tells those elements."""
    opening, rest = re.compile(rf"<((?:[^\s/>:!]++:)?{name})(?=[\s/>]){ATTRIBUTES}(/?)>"), ""
    while more := file.read(max(CHUNK_CHARACTERS, len(rest))):
        text = rest + more
        seen, done = masked(text), 0
        while found := opening.search(seen, done):
            start = found.start()
            if not (end := found.end() if found[2] else _end_of(found[1], seen, found.end())):
                break
            if start > done:
                yield text[done:start], False
            yield text[start:end], True
            done = end
        else:
            start = seen.rfind("<", done)
            if start < 0 or _WHOLE_TAG.match(seen, start):
                start = len(text)
        yield text[done:start], False
        rest = text[start:]
    yield rest, False


def _end_of(tag: str, text: str, start: int) -> int:
    """0 if the text stops before the element does."""
    while (start := text.find(f"</{tag}", start) + len(tag) + 2) >= len(tag) + 2:
        if text[start : start + 1] in "> \t\r\n":
            return text.find(">", start) + 1
    return 0
