"""Cuts the difference between an MT and a post-edit into fixes.

A word is the hash of its form, cut to the bits that a table's floats hold exactly.
"""

import numpy as np

from liveqe.compiled import Array, inner, kernel, nested
from liveqe.labels.alignment import align
from liveqe.online.signals import EDGE
from liveqe.text.scanner import FORM, mix

BITS = 2**24 - 1
NEAR = 32  # how far from its place a word is looked for, so that a long segment takes linear time


@kernel
def words_of(tokens: Array, column: int) -> Array:
    words = np.empty(len(tokens), np.int64)
    for j in range(len(tokens)):
        words[j] = tokens[j, column] & BITS
    return words


@inner
def word_at(words: Array, j: int) -> int:
    return words[j] if 0 <= j < len(words) else EDGE


@inner
def phrase(words: Array, start: int, end: int) -> int:
    key = 0
    for j in range(start, end):
        key = mix(key, words[j] & BITS)
    return key & BITS


@inner
def occurrences(words: Array, word: int, around: int) -> int:
    count = 0
    for j in range(max(0, around - NEAR), min(len(words), around + NEAR)):
        count += words[j] & BITS == word
    return count


@inner
def _piece(rows: Array, count: int, start: int, end: int, first: int, last: int) -> int:
    rows[count, 0], rows[count, 1], rows[count, 2], rows[count, 3] = start, end, first, last
    return count + 1


@nested
def pieces(mt: Array, edited: Array, partner: Array, whole: bool) -> Array:
    """Rows of a span of the MT and the span of the post-edit that replaces it. `partner` is from `align`.

    Each stretch of edits is a piece. So are its first and its last word, two stretches with one word
    between them, and, with `whole`, all the stretches together.
    """
    rows = np.empty((2 * len(mt) + 4, 4), np.int64)
    count = start = first = previous = stretches = 0
    for end in range(len(mt) + 1):
        last = partner[end] if end < len(mt) else len(edited)
        if end < len(mt) and (last < 0 or edited[last] != mt[end]):
            continue
        if end > start or last > first:
            if stretches and rows[previous, 1] + 1 == start:
                count = _piece(rows, count, rows[previous, 0], end, rows[previous, 2], last)
            previous, stretches, count = count, stretches + 1, _piece(rows, count, start, end, first, last)
            if end > start and last > first and end - start + last - first > 2:
                count = _piece(rows, count, start, start + 1, first, first + 1)
                count = _piece(rows, count, end - 1, end, last - 1, last)
        start, first = end + 1, last + 1
    if whole and stretches > 1:
        count = _piece(rows, count, rows[0, 0], rows[previous, 1], rows[0, 2], rows[previous, 3])
    return rows[:count]


@kernel
def differences(mt: Array, post_edit: Array) -> Array:
    """The pieces of two token arrays."""
    old, new = words_of(mt, FORM), words_of(post_edit, FORM)
    return pieces(old, new, align(old, new)[1], False)
