"""An online word aligner: a hidden Markov model over words and stems, trained by one EM step a sentence.

Each target word sees a band of source words around the diagonal, which in most sentences is all of them.
"""

from typing import NamedTuple

import numpy as np

from liveqe.compiled import Array, inner, kernel, nested
from liveqe.online.memory.ngrams import COUNTS
from liveqe.online.memory.table import grown, put_in, read
from liveqe.text.scanner import STEM, WORD, mix

BAND = 48
LEVELS = (WORD, STEM)
MIN_POSTERIOR = 0.04  # less is not stored
NEW_PAIRS = 4  # that a word of either side is likely to add
ONE = np.float32(1)
UNALIGNED = np.float32(0.004)
BY_PLACE = np.float32(0.4)  # how far a pair counts by its posterior
UNSEEN, UNPAIRED = np.float32(0.15), np.float32(0.001)  # the count of a new pair; the affinity of no partner
# The chance of going back one source word, staying, going on by one or by two, and of any other jump.
BACK, STAY, NEXT, SKIP, ANY = np.array([0.08, 0.12, 0.44, 0.12, 0.24], np.float32)


class Alignment(NamedTuple):
    seen: Array  # for each level: how often each source word, and then each target word, was seen
    pairs: Array  # for each level, target word and source word of its band: how often they were aligned
    posterior: Array  # of each such pair
    keys: Array  # of `seen` and then `pairs`, in the table


@kernel
def band_start(source_words: int, target_words: int, j: int) -> int:
    return (
        0
        if source_words <= BAND
        else max(0, min(source_words - BAND, j * source_words // target_words - BAND // 2))
    )


@nested
def _keys(source: Array, target: Array) -> Array:
    """The words at both levels, then the pairs at both levels."""
    width, words = min(BAND, len(source)), len(source) + len(target)
    keys, n = np.empty(2 * (words + len(target) * width), np.int64), 2 * words
    for level, column in enumerate(LEVELS):
        singles = keys[level * words :]
        for i in range(len(source)):
            singles[i] = mix(source[i, column], level)
        for j in range(len(target)):
            singles[len(source) + j] = mix(target[j, column], level + 2)
            start = band_start(len(source), len(target), j)
            for k in range(width):
                keys[n + k] = mix(singles[start + k], target[j, column])
            n += width
    return keys


@inner
def _pass(emission: Array, messages: Array, around: Array, words: int, direction: int) -> None:
    """The forward (1) or backward (-1) messages.

    `around` is scratch for the source, padded by two on each side.
    """
    count, width = emission.shape
    for i in range(len(around)):
        around[i] = 0
    around[1 if direction > 0 else words + 2] = 1
    for step in range(count):
        j = step if direction > 0 else count - 1 - step
        start, total, message = band_start(words, count, j) + 2, np.float32(1e-30), messages[j]
        here = around[start:]
        behind = around[start - direction :]
        ahead = around[start + direction :]
        far = around[start - 2 * direction :]
        for k in range(width):
            message[k] = (
                ANY / np.float32(width) + STAY * here[k] + NEXT * behind[k] + BACK * ahead[k] + SKIP * far[k]
            )
        for k in range(width):
            total += message[k] * emission[j, k]
        around[start - 1] = around[start + width] = 0
        for k in range(width):
            here[k] = message[k] * emission[j, k] / total


@nested
def _posterior(source: Array, target: Array, seen: Array, pairs: Array) -> Array:
    words, (count, width) = len(source), pairs.shape[1:]
    emission, posterior = np.empty((count, width), np.float32), np.empty((count, width), np.float32)
    forward, backward = np.empty_like(emission), np.empty_like(emission)
    around = np.empty(words + 4, np.float32)
    claimed = np.zeros(words, np.float32)
    explained = np.empty(count, np.float32)
    weight = np.empty_like(seen)
    for level in range(2):
        for i in range(words + count):
            root = ONE / np.sqrt(np.sqrt(seen[level, i] + ONE))
            weight[level, i] = root * root * root / 2 if i < words else root
    for j in range(count):
        start, total = band_start(words, count, j), ONE - ONE
        for k in range(width):
            i = start + k
            affinity = np.float32(
                1.0
                if source[i, WORD] == target[j, WORD]
                else 0.3
                if source[i, STEM] == target[j, STEM]
                else 0.0
            )
            for level in range(2):
                affinity += (
                    (pairs[level, j, k] + np.float32(0.05)) * weight[level, i] * weight[level, words + j]
                )
            off_diagonal = ONE + np.float32(abs((i + 0.5) * count - (j + 0.5) * words)) / np.float32(
                words * count
            )
            emission[j, k] = affinity / (off_diagonal * off_diagonal)
            total += emission[j, k]
        explained[j] = total / (total + UNALIGNED)
    for _ in range(2):  # the second time, a source word that many claim is worth less to each
        _pass(emission, forward, around, words, 1)
        _pass(emission, backward, around, words, -1)
        for j in range(count):
            start, total, row = band_start(words, count, j), np.float32(1e-30), posterior[j]
            for k in range(width):
                row[k] = forward[j, k] * emission[j, k] * backward[j, k]
                total += row[k]
            for k in range(width):
                row[k] *= explained[j] / total
                claimed[start + k] += row[k]
        for j in range(count):
            own = claimed[band_start(words, count, j) :]
            for k in range(width):
                emission[j, k] /= np.float32(0.3) + own[k]
    return posterior


@kernel
def align(table: Array, source: Array, target: Array) -> Alignment:
    """Python gets a plain tuple from it."""
    keys = _keys(source, target)
    counts, words = read(table, keys).ravel(), len(source) + len(target)
    seen = counts[: 2 * words].reshape(2, words)
    pairs = counts[2 * words :].reshape(2, len(target), min(BAND, len(source)))
    return Alignment(seen, pairs, _posterior(source, target, seen, pairs), keys)


def read_alignment(table: Array, source: Array, target: Array) -> Alignment:
    return Alignment(*align(table, source, target))


@nested
def _amounts(seen: Array, pairs: Array, posterior: Array, weight: float) -> Array:
    """A pair counts in part by its posterior, and in part by how its words go together in any place.

    The latter lets a verb at the far end of a clause find its source, which the jumps alone would not.
    """
    count, width = posterior.shape
    words, size = seen.shape[1] - count, posterior.size
    amounts, affinity = np.empty((seen.size + 2 * size, 1), np.float32), np.empty((count, width), np.float32)
    scale = np.empty((3, words + count), np.float32)  # for each level, and then to balance the competition
    for n in range(words + count):
        amounts[n, 0] = amounts[words + count + n, 0] = weight
        scale[0, n], scale[1, n], scale[2, n] = (
            ONE / np.sqrt(seen[0, n] + ONE),
            ONE / np.sqrt(seen[1, n] + ONE),
            ONE,
        )
    for j in range(count):
        start = band_start(words, count, j)
        for k in range(width):
            as_words = (pairs[0, j, k] + UNSEEN) * scale[0, start + k] * scale[0, words + j]
            together = as_words + (pairs[1, j, k] + UNSEEN) * scale[1, start + k] * scale[1, words + j]
            affinity[j, k] = together * together
    for _ in range(2):  # Sinkhorn's scaling, so that each word on either side has about one partner
        for i in range(words):
            scale[0, i] = UNPAIRED
        for j in range(count):
            claims = scale[0, band_start(words, count, j) :]
            for k in range(width):
                claims[k] += affinity[j, k] * scale[2, words + j]
        for i in range(words):
            scale[2, i] = ONE / scale[0, i]
        for j in range(count):
            free, total = scale[2, band_start(words, count, j) :], UNPAIRED
            for k in range(width):
                total += affinity[j, k] * free[k]
            scale[2, words + j] = ONE / total
    for j in range(count):
        free, own = scale[2, band_start(words, count, j) :], (ONE - BY_PLACE) * scale[2, words + j]
        for k in range(width):
            n, expected = (
                seen.size + j * width + k,
                BY_PLACE * posterior[j, k] + own * affinity[j, k] * free[k],
            )
            amounts[n, 0] = amounts[n + size, 0] = weight * expected * (expected > MIN_POSTERIOR)
    return amounts


@kernel
def count_alignment(table: Array, alignment: Alignment, weight: float) -> None:
    """A weight of -1 takes a pair back."""
    put_in(
        table, COUNTS, alignment.keys, _amounts(alignment.seen, alignment.pairs, alignment.posterior, weight)
    )


def learn_alignment(table: Array, alignment: Alignment, weight: float = 1.0) -> Array:
    """Returns the table, which may have grown."""
    table = grown(table, NEW_PAIRS * alignment.seen.shape[1])
    count_alignment(table, alignment, weight)
    return table
