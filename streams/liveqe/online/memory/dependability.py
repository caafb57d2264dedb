"""How dependably each word meets its usual translation in what editors deliver.

A word that always does, and here does not, has been lost or has no place. Most articles never do.
"""

import numpy as np

from liveqe.compiled import Array, inner, kernel, nested
from liveqe.online.memory.aligner import BAND, Alignment, band_start
from liveqe.online.memory.table import put_in
from liveqe.online.signals import at
from liveqe.text.scanner import STEM, WORD, mix

COUNT, USUAL, SQUARES, MISSING = range(4)  # the sums under a key
KEEP = np.full(4, 0.97, np.float32)
KEYS = 4  # for each word: itself, its stem, and its pair with the word before and after
NEW_RECORDS = 2  # that a word is likely to add
TELLING = 0.1  # a partner that is seldom for this word, such as a quotation mark, says little about it
RARELY = 0.1  # below this share of its past translations, a word has met none of the usual ones


@kernel
def word_keys(source: Array, target: Array) -> Array:
    keys = np.empty((len(source) + len(target)) * KEYS, np.int64)
    for n in range(len(source) + len(target)):
        side = n >= len(source)
        tokens, j = (target if side else source), n - side * len(source)
        word = mix(tokens[j, WORD], side)
        keys[n * KEYS], keys[n * KEYS + 1] = word, mix(tokens[j, STEM], 2 + side)
        keys[n * KEYS + 2], keys[n * KEYS + 3] = (
            mix(word, at(tokens, j - 1, WORD)),
            mix(at(tokens, j + 1, WORD), word),
        )
    return keys


@inner
def _repeats(tokens: Array, j: int) -> int:
    count = 0
    for other in range(max(0, j - BAND // 2), min(len(tokens), j + BAND // 2)):
        count += tokens[other, STEM] == tokens[j, STEM]
    return count


@kernel
def usual_shares(source: Array, target: Array, seen: Array, pairs: Array) -> Array:
    """For each word of both sides: how often its stem stands here, and then, as a word and as a stem, the
    share of its past translations that the other side has.
    """
    words = len(source)
    shares = np.zeros((3, words + len(target)), np.float32)
    for n in range(shares.shape[1]):
        shares[0, n] = _repeats(source, n) if n < words else _repeats(target, n - words)
    for level in range(2):
        for j in range(len(target)):
            start, part, total = (
                band_start(words, len(target), j),
                np.float32(1) / shares[0, words + j],
                np.float32(0),
            )
            for k in range(pairs.shape[2]):
                count, i = pairs[level, j, k], start + k
                if count > 0:
                    shares[1 + level, i] += (
                        count * part * min(1.0, count / (TELLING * seen[level, words + j] + 1e-3))
                    )
                    total += count / shares[0, i] * min(1.0, count / (TELLING * seen[level, i] + 1e-3))
            shares[1 + level, words + j] = total
        for n in range(shares.shape[1]):
            shares[1 + level, n] = min(1.0, shares[1 + level, n] / (seen[level, n] + 0.5))
    return shares


@nested
def count_dependability(table: Array, source: Array, target: Array, alignment: Alignment) -> None:
    """The aligner has not yet learned this pair. A word that is new has no usual translation to miss."""
    seen, pairs = alignment.seen, alignment.pairs
    keys, shares = word_keys(source, target), usual_shares(source, target, seen, pairs)
    amounts = np.zeros((shares.shape[1] * KEYS, len(KEEP)), np.float32)
    for n in range(shares.shape[1]):
        for k in range(KEYS if seen[0, n] > 1 else 0):
            usual, row = shares[2 if k == 1 else 1, n], amounts[n * KEYS + k]
            row[COUNT], row[USUAL], row[SQUARES], row[MISSING] = 1, usual, usual * usual, usual < RARELY
    put_in(table, KEEP, keys, amounts)
