"""A compiled look that clears the many segments whose numbers are plainly the same."""

import numpy as np

from liveqe.compiled import Array, inner, kernel
from liveqe.text.scanner import CAPITALS, END, FORM, LENGTH, MIXED, NUMBER, SHAPE, START, WORD, mix

MOST_NUMBERS = 32
# The rows of a language's table of the words that matter beside a number, sorted by their hashes.
HASH, MEANING, KIND = range(3)
UNIT, SIGN, VALUE = range(1, 4)  # a word of kind VALUE changes the number's value, as `million` and `pm` do


@inner
def _place(word: int, table: Array) -> int:
    place = np.searchsorted(table[HASH], word)
    return place if place < table.shape[1] and table[HASH, place] == word else -1  # type: ignore[return-value]


@inner
def _spelling(text: Array, start: int, end: int) -> int:
    """A hash in which `,` equals `.`, or 0 if three digits follow one: languages differ on that."""
    spelling, digits = 1, -MOST_NUMBERS
    for i in range(start, end + 1):
        code = text[i] if i < end else 0
        if ord("0") <= code <= ord("9"):
            digits += 1
        elif digits == 3:
            return 0
        else:
            digits = 0 if code == ord(",") or code == ord(".") else -MOST_NUMBERS
        spelling = mix(spelling, ord(".") if code == ord(",") else code)
    return spelling


@inner
def _has_slash(text: Array, token: Array) -> bool:
    for i in range(token[START], token[END]):  # noqa: SIM110
        if text[i] == ord("/"):
            return True
    return False


@inner
def _describe(text: Array, tokens: Array, table: Array, numbers: Array) -> int:
    """Fills in a hash of each number's value and one of its unit. Returns their count, or -1 if in doubt."""
    count = 0
    for i in range(len(tokens)):
        if not NUMBER <= tokens[i, SHAPE] <= MIXED:
            continue
        value, unit = _spelling(text, tokens[i, START], tokens[i, END]), 0
        if not value or count == MOST_NUMBERS:
            return -1
        for step in (-1, 1):
            for n in range(i + step, min(max(i + 4 * step, -1), len(tokens)), step):
                place = _place(tokens[n, WORD], table)
                kind = table[KIND, place] if place >= 0 else 0
                if kind == VALUE or (kind == SIGN and step < 0 and tokens[n, END] == tokens[n + 1, START]):
                    value = mix(value, table[MEANING, place] + step)
                elif kind == UNIT and (step > 0 or tokens[n, SHAPE] >= CAPITALS or tokens[n, LENGTH] == 1):
                    unit = mix(unit, tokens[n, FORM] if tokens[n, LENGTH] <= 2 else table[MEANING, place])
                elif step > 0 and _has_slash(text, tokens[n]):
                    unit = mix(unit, tokens[n, FORM])
                elif not (kind == SIGN and step > 0):
                    break
        numbers[count, 0], numbers[count, 1] = value, unit
        count += 1
    return count


@kernel
def look_alike(
    source: bytes, source_tokens: Array, source_table: Array, mt: bytes, mt_tokens: Array, mt_table: Array
) -> bool:
    """Whether each number has a partner with its value, and its unit or none. The texts are in UTF-32."""
    sent, got = np.empty((MOST_NUMBERS, 2), np.int64), np.empty((MOST_NUMBERS, 2), np.int64)
    count = _describe(np.frombuffer(source, np.uint32), source_tokens, source_table, sent)
    if count < 0 or count != _describe(np.frombuffer(mt, np.uint32), mt_tokens, mt_table, got):
        return False
    for i in range(count):
        for n in range(count):
            if got[n, 0] == sent[i, 0] and (got[n, 1] == sent[i, 1] or not got[n, 1] or not sent[i, 1]):
                got[n, 0] = 0
                break
        else:
            return False
    return True
