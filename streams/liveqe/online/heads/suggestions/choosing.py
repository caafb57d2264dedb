"""Turns the ranked candidates into suggestions that do not overlap, and applies them."""

from collections.abc import Iterable, Iterator
from operator import attrgetter

from liveqe.compiled import Array
from liveqe.events import Prediction, Suggestion
from liveqe.online.evidence import rounded
from liveqe.online.example import Example
from liveqe.online.heads.suggestions.candidates import AT, END, FIRST, SIZE, START, SUPPORT, TEXT
from liveqe.online.heads.suggestions.phrasebook import Phrasebook
from liveqe.online.heads.suggestions.pieces import BITS
from liveqe.online.heads.suggestions.safety import is_safe
from liveqe.online.heads.suggestions.wording import Phrase, fitted
from liveqe.text.scanner import FORM, WORD
from liveqe.text.tokens import MAX_CHARACTERS, MAX_TOKENS, tokenize
lazy from liveqe.glossary.matching import check_terms

SURE_TERM = 0.8  # the chance that a glossary's fix needs to be applied
by_start = attrgetter("start", "end")


def chosen(
    shortlist: Array, rows: Array, new: Array, example: Example, book: Phrasebook
) -> Iterator[tuple[bool, Suggestion]]:
    """The best first, each with whether it passes the bar.

    Two phrases side by side may both be replaced, unless that doubles a word. Nothing may touch an insertion
    or a deletion, whose spacing depends on its sides.
    """
    segment, taken, tokens = example.segment, set[int](), dict[int, Array]()
    sides = set[tuple[int, int]]()  # where a chosen fix starts or ends, and its word there
    room, characters = MAX_TOKENS - len(example.mt), MAX_CHARACTERS - len(segment.mt)  # that may be added
    for passes, _, p, n in sorted(shortlist.tolist(), reverse=True):
        row = rows[int(n)].tolist()
        start, end, first, size = row[START], row[END], row[FIRST], row[SIZE]
        words = new[row[AT] : row[AT] + size].tolist()
        ends = ((start, words[0]), (end, words[-1])) if words else ()
        free = taken.isdisjoint(range(2 * start, 2 * end + 1)) and sides.isdisjoint(ends)
        if not (free and (text := book.get(row[TEXT]))):
            continue
        if row[TEXT] not in tokens:
            tokens[row[TEXT]] = tokenize(text.post_edit, text.tokenized)
        old = Phrase(segment.mt, example.mt, start, end)
        fix = Phrase(text.post_edit, tokens[row[TEXT]], first, first + size)
        if (
            _spells(fix, words)
            and (edit := fitted(old, fix, example.tokenized))
            and is_safe(old.text, fix.text, segment.source, segment.mt, text.source)
        ):
            inside = edit[:2] == (old.offset(start), old.after(end - 1)) and start < end and size > 0
            reach = range(2 * start + 1, 2 * end) if inside else range(2 * start - 1, 2 * end + 2)
            if taken.isdisjoint(reach) and size <= room and len(edit[2]) <= characters:
                sides.update(ends)
                room, characters = room - size, characters - len(edit[2])
                taken.update(reach)
                yield bool(passes), Suggestion(*edit, rounded(p), row[SUPPORT])


def _spells(fix: Phrase, words: list[int]) -> bool:
    """Two post-edits can share a key, and then the newer has displaced the one that was meant."""
    rows = fix.tokens[fix.start : fix.end].tolist()
    return fix.end <= len(fix.tokens) and all(
        word in (row[FORM] & BITS, row[WORD] & BITS) for word, row in zip(words, rows, strict=True)
    )


def under_glossary(
    listed: list[Suggestion], confident: list[Suggestion], example: Example, prediction: Prediction
) -> tuple[list[Suggestion], list[Suggestion]]:
    """Adds the glossary's fixes, which the prediction has, and drops those that go against the glossary."""
    terms, wrong = prediction.suggestions, sum(reason.kind == "terms" for reason in prediction.reasons)
    listed = [
        fix
        for fix in listed
        if all(fix.end < term.start or term.end < fix.start for term in terms)
        and _wrong_terms(example, fix) <= wrong
    ]
    return listed + terms, [fix for fix in confident if fix in listed] + [
        fix for fix in terms if fix.p >= SURE_TERM
    ]


def _wrong_terms(example: Example, fix: Suggestion) -> int:
    segment, mt = example.segment, applied(example.segment.mt, [fix])
    texts = segment.source, example.source, mt, tokenize(mt, example.tokenized)
    return len(check_terms(example.glossaries, *texts, segment.source_lang, segment.target_lang)[0])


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
