"""Finds text around the translation that is no part of it, such as an LLM's preamble or its closing note."""

import re

import numpy as np

from liveqe.compiled import Array
from liveqe.online.example import Example
from liveqe.text.scanner import END, LENGTH, PUNCTUATION, SHAPE, START

# The marks that set such text apart, by kind. Each must have more text after it.
_MARKS = [
    re.compile(rf"{mark}(?=\W*\w)") for mark in ("[:：]", r"(?:[!?！？。]|\.(?=\s))", r"[(\[（]", r"\n")
]
MAX_FIT = 0.22  # the mean `fit`, by letters, of words that translate nothing in the source


def framing(example: Example, fit: Array) -> tuple[int, int] | None:
    """The span before the first or after the last of some mark, if the MT has more of it than the source.

    `fit` says for each word of the MT how well it translates its source word, from 0 to 1.
    """
    source, text, tokens = example.segment.source, example.segment.mt, example.mt
    for pattern in _MARKS:
        places = [match.start() for match in pattern.finditer(text)]
        if places and len(places) > len(pattern.findall(source)):
            words = tokens[:, SHAPE] != PUNCTUATION
            for piece in (words & (tokens[:, END] <= places[0]), words & (tokens[:, START] > places[-1])):
                if piece.any() and np.average(fit[piece], weights=tokens[piece, LENGTH]) < MAX_FIT:
                    first, last = np.flatnonzero(piece)[[0, -1]]
                    return tokens.item(first, START), tokens.item(last, END)
    return None
