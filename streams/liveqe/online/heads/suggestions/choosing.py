"""Turns the ranked candidates into suggestions that do not overlap, and applies them."""

from collections.abc import Iterable, Iterator
from operator import attrgetter

from liveqe.compiled import Array
from liveqe.events import Suggestion
from liveqe.online.evidence import rounded
from liveqe.online.example import Example
from liveqe.online.heads.suggestions.candidates import AT, END, FIRST, SIZE, START, SUPPORT, TEXT
from liveqe.online.heads.suggestions.phrasebook import Phrasebook
from liveqe.online.heads.suggestions.pieces import BITS
from liveqe.online.heads.suggestions.safety import is_safe
from liveqe.online.heads.suggestions.wording import Phrase, fitted
from liveqe.text.scanner import FORM, WORD
from liveqe.text.tokens import tokenize

by_start = attrgetter("start", "end")


def chosen(
    shortlist: Array, rows: Array, new: Array, example: Example, book: Phrasebook
) -> Iterator[tuple[float, Suggestion]]:
    """The best first, each with its margin. Two words side by side may both be replaced, but nothing may
    touch an insertion or a deletion, whose spacing depends on its sides.
    """
    segment, taken, tokens = example.segment, set[int](), dict[int, Array]()
    for margin, p, n in sorted(shortlist.tolist(), reverse=True):
        row = rows[int(n)].tolist()
        start, end, first, size = row[START], row[END], row[FIRST], row[SIZE]
        if not taken.isdisjoint(range(2 * start, 2 * end + 1)) or not (text := book.get(row[TEXT])):
            continue
        if row[TEXT] not in tokens:
            tokens[row[TEXT]] = tokenize(text.post_edit, text.tokenized)
        old = Phrase(segment.mt, example.mt, start, end)
        fix = Phrase(text.post_edit, tokens[row[TEXT]], first, first + size)
        if (
            _spells(fix, new[row[AT] : row[AT] + size].tolist())
            and (edit := fitted(old, fix, example.tokenized))
            and is_safe(old.text, fix.text, segment.source, segment.mt, text.source)
        ):
            inside = edit[:2] == (old.offset(start), old.after(end - 1)) and start < end and size > 0
            reach = range(2 * start + 1, 2 * end) if inside else range(2 * start - 1, 2 * end + 2)
            if taken.isdisjoint(reach):
                taken.update(reach)
                yield margin, Suggestion(*edit, rounded(p), row[SUPPORT])


def _spells(fix: Phrase, words: list[int]) -> bool:
    """Two post-edits can share a key, and then the newer has displaced the one that was meant."""
    rows = fix.tokens[fix.start : fix.end].tolist()
    return fix.end <= len(fix.tokens) and all(
        word in (row[FORM] & BITS, row[WORD] & BITS) for word, row in zip(words, rows, strict=True)
    )


def apart(fix: Suggestion, others: Iterable[Suggestion]) -> bool:
    return all(fix.end < other.start or other.end < fix.start for other in others)


def applied(mt: str, fixes: Iterable[Suggestion]) -> str:
    """
    >>> applied("die Akte", [Suggestion(4, 8, "Datei", 0.9, 3), Suggestion(0, 0, "nur ", 0.5, 1)])
    'nur die Datei'
    """
    parts, done = list[str](), 0
    for fix in sorted(fixes, key=by_start):
        parts += mt[done : fix.start], fix.text
        done = fix.end
    return "".join([*parts, mt[done:]])
