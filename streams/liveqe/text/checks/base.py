"""What every check is, and what it is given."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Any, ClassVar, Literal, NamedTuple

from liveqe.compiled import Array
from liveqe.events import Reason
from liveqe.text.references import unescaped

MAX_QUOTED_CHARACTERS = 60


class Piece(NamedTuple):
    """A span of a text's `plain` form. Pieces with equal keys are the same to a check."""

    start: int
    end: int
    key: Hashable


class Text:
    """One side of a segment. Checks read `plain`, in which `&amp;` is `&`."""

    def __init__(self, side: Literal["source", "mt"], sent: str, tokens: Array, tag: str) -> None:
        self.side, self.sent, self.tokens, self.tag = side, sent, tokens, tag
        self.plain, self.offsets = unescaped(sent) if "&" in sent else (sent, range(len(sent) + 1))
        self._read: dict[object, Any] = {}

    def read[Result](self, reader: Callable[[Text], Result]) -> Result:
        """Runs a reader once, however many checks ask for it."""
        if reader not in self._read:
            self._read[reader] = reader(self)
        return self._read[reader]

    def quote(self, start: int, end: int) -> str:
        quoted = self.plain[start:end].strip()
        return quoted if len(quoted) <= MAX_QUOTED_CHARACTERS else quoted[:MAX_QUOTED_CHARACTERS] + "…"


class Pair(NamedTuple):
    source: Text
    mt: Text


class Check:
    """`message` is for the translator, and `{}` in it stands for the text at fault.

    A check of markup is only asked if the source or the MT has one of its `signs`.
    """

    id: ClassVar[str]
    flag: ClassVar[str]
    message: ClassVar[str]
    added: ClassVar[str] = "The translation has “{}”, which the source does not."
    signs: ClassVar[tuple[str, ...]] = ()

    def find(self, pair: Pair) -> Reason | None:
        """The first fault of this kind."""
        raise NotImplementedError

    def at(self, text: Text, start: int, end: int, message: str | None = None, *more: str) -> Reason:
        said = (message or self.message).format(text.quote(start, end), *more)
        return Reason(self.flag, said, text.side, text.offsets[start], text.offsets[end])

    def compare(
        self, pair: Pair, sent: Sequence[Piece], got: Sequence[Piece], counted: bool = True
    ) -> Reason | None:
        """The first piece that the MT lacks, or else adds. Unless `counted`, repeats do not matter."""
        if lost := _first_extra(sent, got, counted):
            return self.at(pair.source, lost.start, lost.end)
        added = _first_extra(got, sent, counted)
        return self.at(pair.mt, added.start, added.end, self.added) if added else None


def _first_extra(pieces: Sequence[Piece], others: Sequence[Piece], counted: bool) -> Piece | None:
    if pieces:
        left = Counter(piece.key for piece in others)
        for piece in pieces:
            if left[piece.key] <= 0:
                return piece
            left[piece.key] -= counted
    return None


def blanked(text: str, spans: Sequence[Sequence[Any]]) -> str:
    """The text, as long as it was, with a filler in each span."""
    pieces, done = [], 0
    for start, end, *_ in sorted(spans, key=lambda span: span[0]):
        if end > done:
            start = max(start, done)
            pieces += [text[done:start], "¦" * (end - start)]
            done = end
    return "".join([*pieces, text[done:]])
