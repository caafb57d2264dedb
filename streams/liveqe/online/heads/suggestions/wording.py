"""Fits a phrase that an editor wrote in one sentence into another: its case, and the spaces around it."""

import unicodedata
from typing import NamedTuple

from liveqe.compiled import Array
from liveqe.text.characters import KIND, TABLE, UNSPACED
from liveqe.text.scanner import END, START

WORD, PLACEHOLDER, UNSPACED_WORD = "word", "placeholder", "unspaced"
ACRONYM = 3  # more capitals than this, with no small letter, are a style of writing
OPENERS = frozenset("([{¿¡„‚")
CLOSERS = frozenset(".,;:!?)]}%…،؛؟।")
SENTENCE_ENDS = frozenset(".!?")
QUOTES = frozenset("\"'“‘«»”")


class Edge(NamedTuple):
    """One side of a token: its kind, the space beside it, and the kind of the token beyond."""

    kind: str | None
    space: str
    beyond: str | None


class Phrase(NamedTuple):
    """The tokens start..end of a text."""

    whole: str
    tokens: Array
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.whole[self.offset(self.start) : self.tokens.item(self.end - 1, END)] * (
            self.end > self.start
        )

    def offset(self, j: int) -> int:
        return self.tokens.item(j, START) if j < len(self.tokens) else len(self.whole)

    def after(self, j: int) -> int:
        return self.tokens.item(j, END) if j >= 0 else 0

    def kind(self, j: int) -> str | None:
        """What decides a token's spacing. A mark is a kind of its own."""
        if not 0 <= j < len(self.tokens):
            return None
        token = self.whole[self.offset(j) : self.after(j)]
        first = token[0]
        if TABLE.item(ord(first), KIND) == UNSPACED:
            return UNSPACED_WORD
        if len(token) == 1 or first.isalnum():
            return WORD if first.isalnum() else first
        return "</" if token[:2] == "</" else "<" if first == "<" else PLACEHOLDER

    def edge(self, j: int, side: int) -> Edge:
        """The right (1) or the left (-1) side of token j."""
        left = min(j, j + side)
        return Edge(self.kind(j), self.whole[self.after(left) : self.offset(left + 1)], self.kind(j + side))

    def opens_sentence(self) -> bool:
        j = self.start - 1
        while (kind := self.kind(j)) in QUOTES or kind in OPENERS or kind in ("<", "</"):
            j -= 1
        return kind is None or kind in SENTENCE_ENDS


def fitted(old: Phrase, new: Phrase, tokenized: bool) -> tuple[int, int, str] | None:
    """The span of the MT to replace and its text, or None if the fix does not fit in this place."""
    was, text, opens = old.text, new.text, old.opens_sentence()
    following = old.whole[old.offset(old.end) : old.after(old.end)] if old.end < len(old.tokens) else ""
    if not text and opens and was[0].isupper() and following.islower():
        return old.offset(old.start), old.after(old.end), following[0].title() + following[1:]
    if not was and text[0].isalpha() and following[:1].isupper() and opens != new.opens_sentence():
        return None
    text = text and _cased(old, new, opens)
    if (
        was
        and text
        and (
            tokenized
            or (old.kind(old.start), old.kind(old.end - 1)) == (new.kind(new.start), new.kind(new.end - 1))
        )
    ):
        return (old.offset(old.start), old.after(old.end - 1), text) if text != was else None
    left, right = old.edge(old.start - 1, 1), old.edge(old.end, -1)
    if tokenized:
        text = " ".join([""] * bool(left.kind) + [text] * bool(text) + [""] * bool(right.kind))
    elif text:
        text = (
            _between(left, new.edge(new.start, -1), 1) + text + _between(new.edge(new.end - 1, 1), right, -1)
        )
    else:
        text = _between(left, right, 1)
    start = old.after(old.start - 1) if left.kind else old.offset(0)
    end = old.offset(old.end) if right.kind else max(start, old.after(old.end - 1))
    while start < end and text[:1] == old.whole[start] and text[0].isspace():
        start, text = start + 1, text[1:]
    while start < end and text[-1:] == old.whole[end - 1] and text[-1].isspace():
        end, text = end - 1, text[:-1]
    return start, end, text


def _cased(old: Phrase, new: Phrase, opens: bool) -> str:
    """A name such as `iPhone` or `EU` keeps its case, unless the whole MT is in capitals."""
    was, text = old.text, new.text
    first = text.split()[0]
    if new.whole.isupper() and sum(map(str.isupper, text)) > ACRONYM and was.lower() != was.upper() != was:
        text = first = text.lower() if was.islower() else text.capitalize()
    if (
        old.whole.isupper()
        and was.isupper()
        and sum(map(str.isupper, old.whole)) > ACRONYM
        and text.upper() != was
    ):
        return text.upper()
    if opens and was[:1].isupper() and first.islower():
        return text[0].title() + text[1:]
    if was[:1].islower() and first[1:].islower() and text.lower() != was and new.opens_sentence():
        return text[0].lower() + text[1:]
    return text


def _between(left: Edge, right: Edge, order: int) -> str:
    """The space between two tokens: as either had it beside the other's kind, or else as the marks ask.

    The one from the MT has the first say. `order` is 1 if that is the left one, and otherwise -1.
    """
    if left.kind is None or right.kind is None:
        return ""
    for own, other in ((left, right), (right, left))[::order]:
        if own.beyond == other.kind and (own.space or (left.kind, right.kind) != (WORD, WORD)):
            return own.space
    if _clings(left, CLOSERS) or _clings(right, OPENERS):
        return ""
    return (right.space if right.kind in CLOSERS else "") or " "


def _clings(edge: Edge, others: frozenset[str]) -> bool:
    """Whether a token has no space on this side by its own nature. The `others` face the other way."""
    kind = edge.kind or WORD
    if edge.space or kind in (WORD, PLACEHOLDER):
        return False
    if kind == UNSPACED_WORD or unicodedata.east_asian_width(kind[0]) in "WF":
        return True
    return kind not in others and edge.beyond is not None and edge.beyond not in others
