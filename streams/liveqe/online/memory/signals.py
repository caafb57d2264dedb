"""Features of each word from the language model, and from its surface alone."""

import numpy as np

from liveqe.compiled import Array, inner, kernel
from liveqe.online.memory.ngrams import at, squash
from liveqe.text.scanner import FORM, LENGTH, MARKUP, SHAPE, WORD

NEAR = 48  # how far to look for repeats


@inner
def put(row: Array, start: int, values: tuple[float, ...]) -> int:
    """Writes features into a row, and returns where the next ones go."""
    for k in range(len(values)):
        row[start + k] = values[k]
    return start + len(values)


@kernel
def fluency(counts: Array) -> Array:
    """From `read_ngrams`: the counts of the n-grams that hold the word, and the surprise at and after it."""
    order, words = counts.shape[1] - 1, len(counts) - 2
    rows = np.zeros((words + 1, order * (order + 1) // 2 + 4), np.float32)
    for j in range(words + 1):
        k = 0
        for n in range(order):
            for ahead in range(n + 1):
                rows[j, k] = 2 * squash(counts[min(j + 1 + ahead, words + 1), n]) - 0.5
                k += 1
        for ahead in range(2):
            i = min(j + 1 + ahead, words + 1)
            expected = counts[i - 1, 0] * counts[i, 0] / (counts[0, 0] + 1)
            put(
                rows[j],
                k + 2 * ahead,
                (counts[i, order] / 4.0 - 1.2, 2.0 * squash(expected / (1 + 30 * counts[i, 1]))),
            )
    return rows


@kernel
def surface(source: Array, mt: Array) -> Array:
    """Features that need no memory: shape, place, repeats, and the lengths of the sentences."""
    words = len(mt)
    rows = np.zeros((words + 1, MARKUP + 13), np.float32)
    letters = source_letters = repeated = 1.0
    for i in range(len(source)):
        source_letters += source[i, LENGTH]
    for j in range(words):
        letters += mt[j, LENGTH]
        earlier = later = pairs = 0
        for other in range(max(0, j - NEAR), min(words, j + NEAR)):
            if other != j and mt[other, WORD] == mt[j, WORD]:
                earlier, later = earlier + (other < j), later + (other > j)
                pairs += at(mt, other - 1, FORM) == at(mt, j - 1, FORM) or at(mt, other + 1, FORM) == at(
                    mt, j + 1, FORM
                )
        repeated += pairs > 0
        rows[j, mt[j, SHAPE]] = 1.0
        put(
            rows[j],
            MARKUP + 1,
            (
                3.0 * squash(earlier),
                3.0 * squash(later),
                4.0 * squash(pairs),
                4.0 * squash(mt[j, LENGTH]) - 1.2,
            ),
        )
    sizes = (
        np.log(words + 1.0) - 2.8,
        3 * np.log((words + 2) / (len(source) + 2)),
        3 * np.log((letters + 9) / (source_letters + 9)),
    )
    for j in range(words + 1):
        k = put(
            rows[j],
            MARKUP + 5,
            (1.0 * (j == 0), 1.0 * (j == words - 1), 1.0 * (j == words), j / max(1, words) - 0.5),
        )
        put(
            rows[j],
            k,
            (
                sizes[0],
                max(-3.0, min(3.0, sizes[1])),
                max(-3.0, min(3.0, sizes[2])),
                3 * (repeated - 1) / (words + 1),
            ),
        )
    return rows
