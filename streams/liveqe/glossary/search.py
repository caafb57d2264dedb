"""The compiled part of `Finder`: two hash tables, and the walk through a text's tokens."""

import numpy as np

from liveqe.compiled import Array, inner, kernel
from liveqe.text.scanner import FORM, mix

# A row of the table of words: the word's hash, the term that it is by itself, and its keys in phrases.
HASH, TERM, KEYS = range(3)
MOST_KEYS = 4
NO_TERM, UNSEEN = 0, -1
_MOST_PATHS = 16


@inner
def _slot(table: Array, key: int) -> int:
    """The row that has the key, or the free row where it belongs. The number of rows is a power of two."""
    slot = key & (len(table) - 1)
    while table[slot, HASH] != key and table[slot, HASH] != 0:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@kernel
def remember(words: Array, row: Array) -> None:
    slot = _slot(words, row[HASH])
    for column in range(len(row)):
        words[slot, column] = row[column]


@kernel
def add_phrases(phrases: Array, keys: Array, lengths: Array, terms: Array) -> None:
    """A row for each start of each phrase. `keys` has their words' keys, end to end. A later phrase wins."""
    at = 0
    for n in range(len(lengths)):
        path = slot = 0
        for _ in range(lengths[n]):
            path, at = mix(path, keys[at]), at + 1
            slot = _slot(phrases, path)
            phrases[slot, HASH] = path
        phrases[slot, TERM] = terms[n]


@kernel
def search(tokens: Array, words: Array, phrases: Array) -> Array:
    """The first token, end and number of each term. If any word is UNSEEN, those words instead."""
    found, count = np.empty((4 * len(tokens), 3), np.int64), 0
    rows = np.empty(len(tokens), np.int64)
    for i in range(len(tokens)):
        rows[i] = _slot(words, tokens[i, FORM])
        if words[rows[i], HASH] != tokens[i, FORM]:
            found[count, 0], found[count, 1], found[count, 2], count = i, i + 1, UNSEEN, count + 1
    paths = np.empty((2, _MOST_PATHS), np.int64)
    for first in range(0 if count else len(tokens)):
        term, paths[first % 2, 0], width = words[rows[first], TERM], 0, 1
        for i in range(first, len(tokens)):
            now, then, reached = paths[i % 2], paths[1 - i % 2], 0
            for n in range(width * MOST_KEYS):
                key = words[rows[i], KEYS + n % MOST_KEYS]
                slot = _slot(phrases, mix(now[n // MOST_KEYS], key)) if key else -1
                if key and phrases[slot, HASH] and reached < _MOST_PATHS:
                    then[reached], reached = phrases[slot, HASH], reached + 1
                    term = term or phrases[slot, TERM]
            if term and count < len(found):
                found[count, 0], found[count, 1], found[count, 2], count = first, i + 1, term, count + 1
            term, width = NO_TERM, reached
            if not width:
                break
    return found[:count]
