"""The fixes that are weighed for one segment, gathered from the phrases and from the near matches."""

import numpy as np

from liveqe.compiled import Array, inner, nested
from liveqe.labels.ter import BAD_GAP, BAD_WORD
from liveqe.online.heads.suggestions.pieces import BITS, phrase
from liveqe.online.signals import each
from liveqe.text.scanner import mix

# A candidate replaces the MT's words START..END by SIZE words, from word FIRST of the post-edit that is filed
# under TEXT. They stand at AT in the neighbours' ring until `spell_out`, and then in its array of words.
START, END, KEY, TEXT, FIRST, SIZE, AT, SUPPORT, SAME_SOURCE, NEXT, COLUMNS = range(11)
# A row of the table of fixes: its support, its TEXT, its FIRST and SIZE in one number, then its words.
FIX_SUPPORT, FIX_TEXT, FIX_SPAN, FIX_WORDS = range(4)
MAX_OLD, MAX_NEW = 3, 4  # words in the two phrases of a fix that is filed
PER_WORD, SPARE = 6, 40  # room for candidates
WAYS = 4  # of finding a phrase
ORIGIN = (
    *each("share rate", "phrase source left right"),
    *each("match", "votes weight alike same_source same_editor in_source in_mt new_in_mt left right"),
    *each("match", "mt_close edit_close same_mt made made_here for against kept net"),
)
ORIGINS = len(ORIGIN)


@nested
def new_sheet(words: int) -> tuple[Array, Array, Array]:
    """Room for candidates and for the signals of their origin, and the newest candidate at each word.

    The last entry of that array counts the candidates. Row 0 stands for none.
    """
    size = PER_WORD * words + SPARE
    return (
        np.zeros((size, COLUMNS), np.int64),
        np.zeros((size, ORIGINS), np.float32),
        np.zeros(words + 2, np.int64),
    )


@inner
def fix_key(folded: Array, start: int, end: int, new: int) -> int:
    """The old phrase counts in any case, and the new one as it was written."""
    return mix(phrase(folded, start, end), new)


@inner
def offer(rows: Array, newest: Array, start: int, end: int, key: int) -> int:
    """The row of a candidate, which is made if it is new, or 0 if there is no room."""
    row = newest[start]
    while row and rows[row, KEY] != key:
        row = rows[row, NEXT]
    if row == 0 and newest[-1] + 1 < len(rows):
        row = newest[-1] = newest[-1] + 1
        rows[row, START], rows[row, END], rows[row, KEY], rows[row, NEXT] = start, end, key, newest[start]
        newest[start] = row
    return row


@inner
def wrongness(p: Array, start: int, end: int) -> float:
    """The mean P(BAD) of some words, or that of a gap."""
    total = 0.0
    for j in range(start, end):
        total += p[j, BAD_WORD]
    return total / (end - start) if end > start else 1.0 * p[start, BAD_GAP]


@nested
def spell_out(
    rows: Array, origins: Array, newest: Array, fixes: Array, ring: Array, mt: Array
) -> tuple[Array, Array, Array]:
    """The candidates that can be used, in the MT's order, their origins, and the new words of all.

    `fixes` has what the table of fixes holds for each row.
    """
    size = 0
    for row in range(1, len(fixes)):
        size += max(MAX_NEW, rows[row, SIZE])
    kept, signals = np.empty((len(fixes), COLUMNS), np.int64), np.empty((len(fixes), ORIGINS), np.float32)
    new, count, at = np.empty(size, np.int64), 0, 0
    for start in range(len(mt) + 1):
        row = newest[start]
        while row:
            place, support = rows[row, AT], int(fixes[row, FIX_SUPPORT])
            if place == 0:
                rows[row, TEXT] = fixes[row, FIX_TEXT]
                rows[row, FIRST], rows[row, SIZE] = divmod(int(fixes[row, FIX_SPAN]), MAX_NEW + 1)
            for k in range(rows[row, SIZE]):
                new[at + k] = ring[place + k] & BITS if place else int(fixes[row, FIX_WORDS + k])
            rows[row, AT], rows[row, SUPPORT] = at, max(support, rows[row, SUPPORT])
            if rows[row, SUPPORT] and phrase(new, at, at + rows[row, SIZE]) != phrase(
                mt, start, rows[row, END]
            ):
                for k in range(COLUMNS):
                    kept[count, k] = rows[row, k]
                for k in range(ORIGINS):
                    signals[count, k] = origins[row, k]
                count, at = count + 1, at + rows[row, SIZE]
            row = rows[row, NEXT]
    return kept[:count], signals, new[:at]
