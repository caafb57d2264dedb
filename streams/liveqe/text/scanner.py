"""Cuts code points into tokens and describes each token by a row of integers."""

import numpy as np

from liveqe.compiled import Array, inner, kernel
from liveqe.text.characters import (
    DIGIT,
    FOLDED,
    GLUE,
    INVISIBLE,
    JOINER,
    KIND,
    LETTER,
    MARK,
    SPACE,
    UNKNOWN,
    UNSPACED,
    UPPER,
)

# The columns of a token's row. WORD, STEM and SUFFIX are hashes that ignore case; FORM keeps it.
START, END, WORD, FORM, STEM, SUFFIX, SHAPE, LENGTH = range(8)
COLUMNS = 8
NO_TOKENS = np.empty((0, COLUMNS), np.int64)
LOWERCASE, CAPITALISED, CAPITALS, NUMBER, MIXED, PUNCTUATION, MARKUP = range(7)
STEM_LENGTH, SUFFIX_LENGTH = 4, 2


@inner
def mix(a: int, b: int) -> int:
    """Hashes two integers to one, the same on every machine. Stored state depends on it."""
    h = np.uint64((a * 0x2545F4914F6CDD1D + b + 1) * 0x5851F42D4C957F2D)
    return np.int64(h ^ (h >> np.uint64(29)))  # type: ignore[return-value]


@inner
def _token_end(text: Array, table: Array, start: int, stop: int) -> int:
    in_word = DIGIT <= table[text[start], KIND] <= UPPER
    for i in range(start + 1, stop):
        kind, before = table[text[i], KIND], table[text[i - 1], KIND]
        if kind in (MARK, GLUE) or (in_word and DIGIT <= kind <= UPPER) or (before == GLUE and kind != SPACE):
            continue
        after = table[text[i + 1], KIND] if i + 1 < stop else SPACE
        joins = kind == JOINER and DIGIT <= after <= UPPER
        if not (in_word and (joins or (text[i] == ord(",") and before == after == DIGIT))):
            return i
    return stop


@inner
def _describe(text: Array, table: Array, start: int, end: int, row: Array) -> None:
    word = form = stem = suffix = letters = capitals = digits = 0
    for i in range(start, end):
        kind, folded = table[text[i], KIND], table[text[i], FOLDED]
        word, form = mix(word, folded), mix(form, text[i])
        if i - start < STEM_LENGTH:
            stem = word
        if end - i <= SUFFIX_LENGTH:
            suffix = mix(suffix, folded)
        letters += LETTER <= kind <= UNSPACED
        capitals += kind == UPPER
        digits += kind == DIGIT
    if digits:
        shape = MIXED if letters else NUMBER
    elif letters:
        shape = min(capitals, CAPITALS)
    else:
        shape = PUNCTUATION
    row[START], row[END], row[LENGTH], row[SHAPE] = start, end, end - start, shape
    row[WORD], row[FORM], row[STEM], row[SUFFIX] = word, form, stem, suffix


@kernel
def scan(utf32: bytes, table: Array, whole: Array, spaces_only: bool) -> Array | None:
    """A row for each token, or None if `table` lacks a character. The spans in `whole` are never cut."""
    text = np.frombuffer(utf32, np.uint32)
    for code in text:
        if table[code, KIND] == UNKNOWN:
            return None
    rows = np.empty((len(text), COLUMNS), np.int64)
    count = start = span = 0
    while start < len(text):
        stop = whole[span, 0] if span < len(whole) else len(text)
        kind, end = table[text[start], KIND], start + 1
        if start == stop:
            end, span = whole[span, 1], span + 1
        elif kind == SPACE or (kind == INVISIBLE and not spaces_only):
            start += 1
            continue
        elif spaces_only:
            while end < stop and table[text[end], KIND] != SPACE:
                end += 1
        else:
            end = _token_end(text, table, start, stop)
        _describe(text, table, start, end, rows[count])
        if start == stop:
            rows[count, SHAPE] = MARKUP
        count, start = count + 1, end
    return rows[:count].copy()
