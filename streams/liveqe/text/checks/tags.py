"""Inline tags: HTML's, XLIFF's, Phrase's `{1>` and `<1}`, and BBCode's."""

import re
from collections import Counter
from typing import Literal, NamedTuple

from liveqe.events import Reason
from liveqe.text.checks.base import Check, Pair, Piece, Text
from liveqe.text.checks.icu import has_branches

_ATTRIBUTE = r"""([\w:.@-]++)(?:\s*+=\s*+("[^"<]*+"|'[^'<]*+'|[^\s<>"']+?(?=\s|/?>)))?"""
_TAG = re.compile(
    rf"""<(?P<closes>/)?(?P<name>[^\W\d][\w:.-]*+|\d++)(?P<attributes>(?:\s++{_ATTRIBUTE})*+)\s*+(?P<alone>/)?>
    | \{{(?P<opens_phrase>\w{{1,20}})> | <(?P<closes_phrase>\w{{1,20}})\}}
    | \[(?P<closes_code>/)?(?P<code>[a-z]{{1,10}})(?P<value>=[^\[\]]{{1,200}})?\]""",
    re.VERBOSE,
)
_ATTRIBUTES = re.compile(_ATTRIBUTE)
_TEXT_ATTRIBUTES = {"title", "alt", "placeholder", "label", "summary", "aria-label", "aria-description"}
_NEVER_WORDS = re.compile(r"[abgipqsux]|[bht]r|h\d|em|li|[ou]l|t[dh]|su[bp]|div|img|wbr|span|strong|\d+")
_HALVES = {"bpt": "ept", "bx": "ex", "sc": "ec"}  # XLIFF writes some pairs as two empty tags


class Tag(NamedTuple):
    """A tag whose role is `words`, such as `<file name>`, is text to translate."""

    start: int
    end: int
    key: object
    name: str
    role: Literal["opens", "closes", "alone", "words"]


def tags_of(text: Text) -> list[Tag]:
    if "<" not in text.plain and "[/" not in text.plain and "{" not in text.plain:
        return []
    matches = list(_TAG.finditer(text.plain))
    closed = {m["name"].lower() for m in matches if m["closes"]}
    codes = {m["code"] for m in matches if m["closes_code"]}
    tags = []
    for match in matches:
        if match["name"]:
            if not (match["name"].isdigit() and match["attributes"]):  # as in `x <5 and y> 3`
                tags.append(_element(match, closed))
        elif not match["code"] or match["code"] in codes:
            name = match["code"] or match["opens_phrase"] or match["closes_phrase"]
            closes = match["closes_code"] or match["closes_phrase"]
            tags.append(Tag(*match.span(), match[0], name, "closes" if closes else "opens"))
    return tags


def _element(match: re.Match[str], closed: set[str]) -> Tag:
    name = match["name"].lower()
    attributes = sorted(
        (key.lower(), "" if key.lower() in _TEXT_ATTRIBUTES else value.strip("\"'"))
        for key, value in _ATTRIBUTES.findall(match["attributes"] + " ")
    )
    key = bool(match["closes"]), name if name.isascii() else "", *attributes
    if match["closes"] or name in _HALVES.values():
        return Tag(*match.span(), key, name, "closes")
    if name in _HALVES or (name in closed and not match["alone"]):
        return Tag(*match.span(), key, _HALVES.get(name, name), "opens")
    if match["alone"] or "=" in match["attributes"] or (_NEVER_WORDS.fullmatch(name) and not attributes):
        return Tag(*match.span(), key, name, "alone")
    return Tag(*match.span(), "words", name, "words")


def _nesting(text: Text) -> tuple[list[tuple[Tag, Tag]], list[Tag]]:
    """The pairs, and the closing tags that do not close the innermost open one."""
    pairs, strays, open_tags = [], [], list[Tag]()
    for tag in text.read(tags_of):
        if tag.role == "opens":
            open_tags.append(tag)
        elif tag.role == "closes" and open_tags and open_tags[-1].name == tag.name:
            pairs.append((open_tags.pop(), tag))
        elif tag.role == "closes":
            strays.append(tag)
    return pairs, strays


class _TagCheck(Check):
    flag = "tags"
    signs = ("<", "{", "[/", "&")


class SameTags(_TagCheck):
    id = "same_tags"
    message = "The translation lacks the tag “{}”."

    def find(self, pair: Pair) -> Reason | None:
        sent, got = ([Piece(*tag[:3]) for tag in text.read(tags_of)] for text in pair)
        if any(piece.key == "words" for piece in sent):  # translated words may not look like a tag at all
            brackets = re.finditer(r"[<＜〈][^<>＜〈]++[>＞〉]", pair.mt.plain)
            starts = {piece.start for piece in got}
            got += [Piece(*match.span(), "words") for match in brackets if match.start() not in starts]
        return self.compare(pair, sent, got, counted=not has_branches(pair))


class TagOrder(_TagCheck):
    """A source may itself close a tag that an earlier segment opened."""

    id = "tag_order"
    message = "“{}” comes before its opening tag, or crosses another pair."

    def find(self, pair: Pair) -> Reason | None:
        (_, allowed), (_, strays) = pair.source.read(_nesting), pair.mt.read(_nesting)
        return self.at(pair.mt, strays[0].start, strays[0].end) if len(strays) > len(allowed) else None


class EmptiedTags(_TagCheck):
    id = "emptied_tags"
    message = "“{}” has lost the text between its tags."

    def find(self, pair: Pair) -> Reason | None:
        allowed = Counter(piece.key for piece in self._empty_pairs(pair.source))
        for piece in self._empty_pairs(pair.mt):
            allowed[piece.key] -= 1
            if allowed[piece.key] < 0:
                return self.at(pair.mt, piece.start, piece.end)
        return None

    def _empty_pairs(self, text: Text) -> list[Piece]:
        return [
            Piece(opening.start, closing.end, opening.key)
            for opening, closing in text.read(_nesting)[0]
            if closing.start - opening.end < 20 and not text.plain[opening.end : closing.start].strip()
        ]
