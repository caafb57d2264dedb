"""N-gram counts of one language, and the language model that they give."""

import numpy as np

from liveqe.compiled import Array, inner, kernel
from liveqe.online.memory.table import add, read
from liveqe.text.scanner import WORD, mix

ORDER = 3
VOCABULARY, SENTENCE_LENGTH = 10_000, 20
COUNTS = np.ones(1, np.float32)  # what a table of plain counts keeps
EDGE = 1  # the word before and after a sentence


@inner
def at(tokens: Array, i: int, column: int) -> int:
    """A column of token i, which may lie outside the sentence."""
    return tokens[i, column] if 0 <= i < len(tokens) else EDGE


@inner
def squash(count: float) -> float:
    """A count on a scale from 0 to 1, roughly logarithmic between 1 and 1,000."""
    return np.float32(1.0) - np.float32(1.0) / np.sqrt(np.sqrt(np.float32(1.0) + np.float32(count)))


@kernel
def _keys(tokens: Array) -> Array:
    """The n-grams that end at each word, and at the sentence's two edges."""
    keys = np.empty((len(tokens) + 2) * ORDER, np.int64)
    for i in range(len(tokens) + 2):
        key = 0
        for n in range(ORDER):
            keys[i * ORDER + n] = key = mix(key, at(tokens, i - 1 - n, WORD))
    return keys


@kernel
def read_ngrams(table: Array, tokens: Array) -> Array:
    """Row i + 1 is about word i: the counts of the n-grams that end there, then its surprise."""
    counts = read(table, _keys(tokens))
    rows = np.zeros((len(tokens) + 2, ORDER + 1), np.float32)
    words = counts[0, 0] / 2 * SENTENCE_LENGTH  # each sentence has two edges
    for i in range(len(rows)):
        for n in range(ORDER):
            rows[i, n] = counts[i * ORDER + n, 0]
        if i > 0:
            p = (rows[i, 0] + 1) / (words + VOCABULARY)
            for n in range(1, ORDER):
                history = max(rows[i - 1, n - 1], rows[i, n])
                reserve = 1.0 + 1.5 * np.sqrt(history)  # stands for the number of distinct continuations
                p = (rows[i, n] + reserve * p) / (history + reserve)
            rows[i, ORDER] = -np.log(np.float32(p))
    return rows


@kernel
def learn_ngrams(table: Array, tokens: Array, weight: float) -> None:
    keys = _keys(tokens)
    add(table, COUNTS, keys, np.full((len(keys), 1), weight, np.float32))
