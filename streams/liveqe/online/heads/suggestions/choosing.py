"""Turns the ranked candidates into suggestions that do not overlap, and applies them."""

from collections.abc import Iterable, Iterator
from operator import attrgetter

from liveqe.compiled import Array
from liveqe.events import Prediction, Suggestion
from liveqe.online.evidence import rounded
from liveqe.online.example import Example
from liveqe.online.heads.suggestions.candidates import AT, END, FIRST, SIZE, START, SUPPORT, TEXT
from liveqe.online.heads.suggestions.phrasebook import Phrasebook, Text
from liveqe.online.heads.suggestions.pieces import BITS
from liveqe.online.heads.suggestions.safety import is_safe
from liveqe.online.heads.suggestions.wording import Phrase, fitted
from liveqe.text.scanner import FORM, WORD
from liveqe.text.tokens import MAX_CHARACTERS, MAX_TOKENS, tokenize
lazy from liveqe.glossary.matching import check_terms

SURE_TERM = 0.8  # the chance that a glossary's fix needs to be applied
_NO_PLACES: set[int] = set()
by_start = attrgetter("start", "end")


def chosen(
    shortlist: Array, rows: Array, new: Array, example: Example, book: Phrasebook
) -> Iterator[tuple[bool, Suggestion]]:
    """The best first, each with whether it passes the bar. Gap j is place 2j, and word j is place 2j + 1.

    Two phrases side by side may both be replaced, unless that doubles a word. A fix that changes a gap
    takes its spacing from the words on its sides, so those must stay.
    """
    segment = example.segment
    changed: set[int] = set()
    staying: set[int] = set()
    post_edits: dict[int, tuple[Text, Array] | None] = {}
    sides: set[tuple[int, int]] = set()  # where a chosen fix starts or ends, and its word there
    room, characters = MAX_TOKENS - len(example.mt), MAX_CHARACTERS - len(segment.mt)  # that may be added
    for passes, _, p, n in sorted(shortlist.tolist(), reverse=True):
        row = rows[int(n)].tolist()
        start, end, words = row[START], row[END], new[row[AT] : row[AT] + row[SIZE]].tolist()
        ends = ((start, words[0]), (end, words[-1])) if words else ()
        if not (changed.isdisjoint(range(2 * start, 2 * end + 1)) and sides.isdisjoint(ends)):
            continue
        old = Phrase(segment.mt, example.mt, start, end)
        if row[TEXT] not in post_edits:
            text = book.get(row[TEXT])
            post_edits[row[TEXT]] = (text, tokenize(text.post_edit, text.tokenized)) if text else None
        if not (edit := _worded(old, words, row[FIRST], post_edits[row[TEXT]], example)):
            continue
        if words and start < end and edit[:2] == (old.offset(start), old.after(end - 1)):
            changes, needs = range(2 * start + 1, 2 * end), _NO_PLACES
        else:
            changes, needs = (
                range(2 * start, 2 * end + 1 + (edit[1] > old.offset(end))),
                {2 * start - 1, 2 * end + 1},
            )
        more, longer = max(0, len(words) - end + start), max(0, len(edit[2]) - edit[1] + edit[0])
        if (
            staying.isdisjoint(changes)
            and changed.isdisjoint(needs)
            and more <= room
            and longer <= characters
        ):
            changed.update(changes)
            staying.update(needs)
            sides.update(ends)
            room, characters = room - more, characters - longer
            yield bool(passes), Suggestion(*edit, rounded(p), row[SUPPORT])


def _worded(
    old: Phrase, words: list[int], first: int, post_edit: tuple[Text, Array] | None, example: Example
) -> tuple[int, int, str] | None:
    if post_edit is None:
        return None
    text, tokens = post_edit
    fix, segment = Phrase(text.post_edit, tokens, first, first + len(words)), example.segment
    if _spells(fix, words) and is_safe(old.text, fix.text, segment.source, segment.mt, text.source):
        return fitted(old, fix, example.tokenized)
    return None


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
    parts: list[str] = []
    done = 0
    for fix in sorted(fixes, key=by_start):
        parts += mt[done : fix.start], fix.text
        done = fix.end
    return "".join([*parts, mt[done:]])
