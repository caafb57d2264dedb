"""What the kernels that compute signals have in common."""

from itertools import product

import numpy as np

from liveqe.compiled import Array, inner, kernel

EDGE = 1  # the word before and after a sentence


@inner
def at(tokens: Array, i: int, column: int) -> int:
    """A column of token i, which may lie outside the sentence."""
    return tokens[i, column] if 0 <= i < len(tokens) else EDGE


@inner
def squash(count: float) -> float:
    """A count on a scale from 0 to 1, roughly logarithmic between 1 and 1,000."""
    return np.float32(1.0) - np.float32(1.0) / np.sqrt(np.sqrt(np.float32(1.0) + np.float32(count)))


@inner
def put(row: Array, start: int, values: tuple[float, ...] | Array) -> int:
    """Writes features into a row, and returns where the next ones go."""
    for k in range(len(values)):
        row[start + k] = values[k]
    return start + len(values)


@kernel
def joined(words: tuple[Array, ...], sentence: tuple[Array, ...]) -> tuple[Array, Array]:
    """All blocks' word signals side by side, and their sentence signals end to end."""
    width = length = 0
    for rows in words:
        width += rows.shape[1]
        if len(rows) != len(words[0]):
            raise ValueError("a block must recall a row for each word, and one for the end")
    for row in sentence:
        length += len(row)
    matrix, whole = np.empty((len(words[0]), width), np.float32), np.empty(length, np.float32)
    for j in range(len(matrix)):
        width = 0
        for rows in words:
            width += put(matrix[j, width:], 0, rows[j])
    length = 0
    for row in sentence:
        length += put(whole[length:], 0, row)
    return matrix, whole


def each(*groups: str) -> tuple[str, ...]:
    """Names every pairing of the groups' words.

    >>> each("word stem", "seen lost")
    ('word.seen', 'word.lost', 'stem.seen', 'stem.lost')
    """
    return tuple(map(".".join, product(*map(str.split, groups))))
