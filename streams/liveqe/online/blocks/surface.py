"""Signals that need no memory: each word's shape, place and repeats, and the lengths of the sentences."""

from typing import ClassVar

import numpy as np

from liveqe.compiled import Array, kernel
from liveqe.online.evidence import NOTHING, Block, Evidence
from liveqe.online.signals import at, each, put, squash
from liveqe.text.scanner import FORM, LENGTH, MARKUP, SHAPE, WORD

NEAR = 48  # how far to look for repeats


class Surface(Block):
    name: ClassVar = "surface"
    word_signals: ClassVar = (
        *each("shape", "lowercase capitalised capitals number mixed punctuation markup"),
        *each("word", "earlier later pair_repeated length"),
        *each("place", "first last end share"),
        *each("sentence", "words word_ratio letter_ratio repeats"),
    )

    def recall(self, evidence: Evidence) -> tuple[Array, Array]:
        return surface(evidence.example.source, evidence.example.mt), NOTHING


COLUMNS = len(Surface.word_signals)


@kernel
def surface(source: Array, mt: Array) -> Array:
    words = len(mt)
    rows = np.zeros((words + 1, COLUMNS), np.float32)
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
