"""Fits a phrase that an editor wrote in one sentence into another: its case, and the spaces around it."""

import unicodedata

import msgspec

from liveqe.compiled import Array
from liveqe.text.characters import KIND, TABLE, UNSPACED
from liveqe.text.scanner import END, START

WORD, PLACEHOLDER, UNSPACED_WORD = "word", "placeholder", "unspaced"
ACRONYM = 3  # more capitals than this, with no small letter, are a style of writing
OPENERS = frozenset("([{¿¡„‚")
CLOSERS = frozenset(".,;:!?)]}%…،؛؟।")
SENTENCE_ENDS = frozenset(".!?")
QUOTES = frozenset("\"'“‘«»”")


class Edge(msgspec.Struct, gc=False):
    """One side of a token: its kind, the space beside it, and the kind of the token beyond."""

    kind: str | None
    space: str
    beyond: str | None


class Phrase(msgspec.Struct, gc=False):
    """The tokens start..end of a text."""

    whole: str
    tokens: Array
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.whole[self.offset(self.start) : self.after(self.end - 1)] if self.end > self.start else ""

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

    def ends(self) -> tuple[str | None, str | None]:
        return self.kind(self.start), self.kind(self.end - 1)

    def opens_sentence(self) -> bool:
        j = self.start - 1
        while (kind := self.kind(j)) in QUOTES or kind in OPENERS or kind in ("<", "</"):
            j -= 1
        return kind is None or kind in SENTENCE_ENDS


def fitted(old: Phrase, new: Phrase, tokenized: bool) -> tuple[int, int, str] | None:
    """The span of the MT to replace and its text, or None if the fix does not fit in this place."""
    was, text = old.text, new.text
    if was and text:
        text = _cased(was, text, old, new)
        if tokenized or old.ends() == new.ends():
            return (old.offset(old.start), old.after(old.end - 1), text) if text != was else None
    elif old.end < len(old.tokens):
        following = old.whole[old.offset(old.end) : old.after(old.end)]
        if was[:1].isupper() and following.islower() and old.opens_sentence():
            return old.offset(old.start), old.after(old.end), following[0].title() + following[1:]
        if text[:1].isalpha() and following[0].isupper() and old.opens_sentence() != new.opens_sentence():
            return None
    return _spaced(text, old, new, tokenized)


def _cased(was: str, text: str, old: Phrase, new: Phrase) -> str:
    """A name such as `iPhone` or `EU` keeps its case, unless the whole MT is in capitals."""
    if _in_capitals(old.whole):
        return text.upper() if was.isupper() and text.upper() != was else text
    if new.whole.isupper() and _in_capitals(text) and was != was.upper():
        return text.lower() if was.islower() else text.capitalize()
    first = text.split()[0]
    if was[0].isupper() and first.islower() and old.opens_sentence():
        return text[0].title() + text[1:]
    if was[0].islower() and first.istitle() and first[1:] and text.lower() != was and new.opens_sentence():
        return text[0].lower() + text[1:]
    return text


def _in_capitals(text: str) -> bool:
    return text.isupper() and sum(map(str.isupper, text)) > ACRONYM


def _spaced(text: str, old: Phrase, new: Phrase, tokenized: bool) -> tuple[int, int, str]:
    """Writes all between the two words that stay, and then leaves out the spaces that are there already."""
    left, right = old.start > 0, old.end < len(old.tokens)
    if tokenized:
        text = " ".join([""] * left + [text] * bool(text) + [""] * right)
    elif text:
        before = _between(old.edge(old.start - 1, 1), new.edge(new.start, -1), 1)
        text = before + text + _between(new.edge(new.end - 1, 1), old.edge(old.end, -1), -1)
    else:
        text = _between(old.edge(old.start - 1, 1), old.edge(old.end, -1), 1)
    start = old.after(old.start - 1) if left else old.offset(0)
    end = old.offset(old.end) if right else max(start, old.after(old.end - 1))
    while start < end and text[:1] == old.whole[start] and text[0].isspace():
        start, text = start + 1, text[1:]
    while start < end and text[-1:] == old.whole[end - 1] and text[-1].isspace():
        end, text = end - 1, text[:-1]
    return start, end, text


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
