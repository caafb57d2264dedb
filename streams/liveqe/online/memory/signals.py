"""Turns the corpus's evidence into features of each word: is it fluent, and does it translate the source?"""

import numpy as np

from liveqe.compiled import Array, inner, kernel
from liveqe.online.memory.aligner import BACKWARD, FORWARD, POSTERIOR, band_start
from liveqe.online.memory.ngrams import at, squash
from liveqe.text.scanner import FORM, LENGTH, MARKUP, SHAPE, STEM, WORD

NEAR = 48  # how far to look for repeats


@inner
def put(row: Array, start: int, values: tuple[float, ...]) -> int:
    """Writes features into a row, and returns where the next ones go."""
    for k in range(len(values)):
        row[start + k] = values[k]
    return start + len(values)


@kernel
def fluency(counts: Array) -> Array:
    """From `NGrams.read`: the counts of all n-grams that hold the word, and the surprise at it and after it."""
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
def adequacy(source: Array, mt: Array, source_counts: Array, links: Array) -> tuple[Array, Array]:
    """Features of each word's links to the source, and the source word that it is aligned to."""
    words, width = len(mt), links.shape[2]
    rows, aligned = np.zeros((words + 1, 19), np.float32), np.zeros(words + 1, np.int64)
    covered, found = np.zeros(len(source) + 1), np.zeros(len(source) + 1)
    aligned[words] = len(source)
    for j in range(words):
        start, best = band_start(len(source), words, j), 0
        forward = backward = mass = copies = cognate = 0.0
        for k in range(width):
            i = start + k
            best = k if links[POSTERIOR, j, k] > links[POSTERIOR, j, best] else best
            forward, backward = max(forward, links[FORWARD, j, k]), max(backward, links[BACKWARD, j, k])
            mass += links[BACKWARD, j, k]
            copies += source[i, WORD] == mt[j, WORD]
            cognate = max(cognate, source[i, STEM] == mt[j, STEM])
            covered[i] += links[POSTERIOR, j, k]
            found[i] += links[FORWARD, j, k]
        aligned[j] = start + best
        if width:
            strength = links[POSTERIOR, j, best] * 1.0, np.sqrt(links[FORWARD, j, best] * 1.0)
            k = put(
                rows[j],
                0,
                (np.sqrt(forward), np.sqrt(backward), min(mass, 1.5), min(copies, 1.0), cognate, *strength),
            )
    lost = 0.0
    for i in range(len(source)):
        found[i] = squash(source_counts[i + 1, 0]) * max(
            0.0, 1 - 2 * found[i]
        )  # familiar, yet not translated
        lost += found[i] / len(source)
    for j in range(words + 1):
        i, before, after = aligned[j], aligned[j - 1] if j else -1, aligned[min(j + 1, words)]
        jumps = (
            np.sign(i - before - 1) * squash(abs(i - before - 1)),
            np.sign(after - i - 1) * squash(abs(after - i - 1)),
        )
        k = put(
            rows[j], 7, (2.0 * jumps[0], 2.0 * jumps[1], 2 * abs(i / max(1, len(source)) - j / max(1, words)))
        )
        k = put(
            rows[j], k, (2.0 * squash(source_counts[i + 1, 0]) - 1, 2.0 * squash(source_counts[i + 1, 1]))
        )
        k = put(
            rows[j], k, (min(covered[i], 3.0) - 1, found[i], found[i - 1], found[min(i + 1, len(source))])
        )
        put(
            rows[j],
            k,
            (
                4 * lost,
                source_counts[i + 1, -1] / 4.0 - 1.2,
                1.0 * (at(source, i, SHAPE) == at(mt, j, SHAPE)),
            ),
        )
    return rows, aligned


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
