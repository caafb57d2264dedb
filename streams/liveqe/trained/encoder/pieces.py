"""A sample as the encoder reads it: subword pieces, in as many windows as they need."""

from collections.abc import Sequence
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from liveqe.compiled import Array
from liveqe.text.scanner import END, START
from liveqe.trained.samples import Sample

WINDOW = 384  # pieces of the MT and the source together
OVERLAP = 16  # pieces of context on each side of a window's own part


class Pieces(NamedTuple):
    """The outputs at `kept` of each window, joined, are those of the MT between its two marks.

    Among them, word j has the pieces from `starts[j]` up to `stops[j]`.
    """

    windows: list[list[int]]
    kept: list[slice]
    starts: Array
    stops: Array

    @property
    def size(self) -> int:
        return sum(map(len, self.windows))


def cut(tokeniser: Any, samples: Sequence[Sample]) -> list[Pieces]:
    texts = [text.raw for sample in samples for text in (sample.mt, sample.source)]
    if not texts:
        return []
    found = tokeniser(texts, add_special_tokens=False, split_special_tokens=True).encodings
    marks = tokeniser.cls_token_id, tokeniser.sep_token_id
    return [
        Pieces(*_windows(mt.ids, source.ids, *marks), *_spans(mt.offsets, sample.mt.tokens))
        for sample, mt, source in zip(samples, found[::2], found[1::2], strict=True)
    ]


def _windows(
    mt: list[int], source: list[int], opening: int, closing: int
) -> tuple[list[list[int]], list[slice]]:
    """Each window has the same share of the MT as of the source."""
    total = len(mt) + len(source)
    count = 1 if total <= WINDOW else ceil(total / (WINDOW - 4 * OVERLAP))
    windows, kept = [], []
    for n in range(count):
        (a, b), (c, d) = ((n * len(side) // count, (n + 1) * len(side) // count) for side in (mt, source))
        before = min(a, OVERLAP)
        parts = mt[a - before : b + OVERLAP], source[max(0, c - OVERLAP) : d + OVERLAP]
        windows.append([opening, *parts[0], closing, closing, *parts[1], closing])
        kept.append(slice(before + (n > 0), before + 1 + b - a + (n == count - 1)))
    return windows, kept


def _spans(offsets: list[tuple[int, int]], tokens: Array) -> tuple[Array, Array]:
    """A word that the tokeniser drops takes the piece after it."""
    begins, ends = np.array(offsets, np.int64).reshape(-1, 2).T
    starts = np.searchsorted(ends, tokens[:, START], side="right") + 1
    return starts, np.maximum(np.searchsorted(begins, tokens[:, END]) + 1, starts + 1)
