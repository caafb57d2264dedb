"""How far an MT agrees with another translation, word by word."""

import numpy as np

from liveqe.compiled import Array, nested
from liveqe.labels.alignment import align
from liveqe.online.memory.sentences import short
from liveqe.text.scanner import FORM

MATCHED, PRESENT, PAIRED, MISSING = range(4)
NEAR = 48  # how far from its own place a word is looked for


@nested
def forms_of(tokens: Array) -> Array:
    forms = np.empty(len(tokens), np.int32)
    for j in range(len(tokens)):
        forms[j] = short(tokens[j, FORM])
    return forms


@nested
def _wide(words: Array) -> Array:
    wide = np.empty(len(words), np.int64)
    for j in range(len(words)):
        wide[j] = words[j]
    return wide


@nested
def agreement(mt: Array, other: Array) -> tuple[float, Array, Array]:
    """The edit rate to another sentence, each word's equal partner there, and how it fares."""
    edits, partner, missing = align(_wide(mt), _wide(other))
    rows = np.zeros((len(mt) + 1, 4), np.float32)
    for j in range(len(mt)):
        if partner[j] >= 0 and other[partner[j]] != mt[j]:
            partner[j] = -1
        rows[j, MATCHED] = partner[j] >= 0
        middle = j * len(other) // len(mt)
        for i in range(max(0, middle - NEAR), min(len(other), middle + NEAR)):
            if other[i] == mt[j]:
                rows[j, PRESENT] = 1
                rows[j, PAIRED] = max(rows[j, PAIRED], (other[i - 1] == mt[j - 1]) if i and j else i == j)
    for j in range(len(mt) + 1):
        rows[j, MISSING] = missing[j] > 0
    return min(1.0, edits / max(1, len(other))), partner, rows
