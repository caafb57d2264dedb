"""N-gram counts of one language, and the language model that they give."""

import numpy as np

from liveqe.compiled import Array, kernel, nested
from liveqe.online.memory.table import grown, has_room, put_in, read
from liveqe.online.signals import at
from liveqe.text.scanner import WORD, mix

ORDER = 3
VOCABULARY, SENTENCE_LENGTH = 10_000, 20  # guesses, which only smooth the chance of a single word
NEW_KEYS = 2  # that a word is likely to add
COUNTS = np.ones(1, np.float32)  # what a table of plain counts keeps


@nested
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
    rows = np.zeros((len(counts) // ORDER, ORDER + 1), np.float32)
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


def learn_ngrams(table: Array, tokens: Array, weight: float) -> Array:
    """Returns the table, which may have grown. A weight of -1 takes a sentence back."""
    while not _try_learn(table, tokens, weight):
        table = grown(table, NEW_KEYS * len(tokens))
    return table


@kernel
def _try_learn(table: Array, tokens: Array, weight: float) -> bool:
    if not has_room(table, NEW_KEYS * len(tokens)):
        return False
    keys = _keys(tokens)
    amounts = np.empty((len(keys), 1), np.float32)
    for k in range(len(keys)):
        amounts[k, 0] = weight
    put_in(table, COUNTS, keys, amounts)
    return True
