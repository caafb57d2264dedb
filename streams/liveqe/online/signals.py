"""What the kernels that compute signals have in common."""

from itertools import product

import numpy as np

from liveqe.compiled import Array, inner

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
def put(row: Array, start: int, values: tuple[float, ...]) -> int:
    """Writes features into a row, and returns where the next ones go."""
    for k in range(len(values)):
        row[start + k] = values[k]
    return start + len(values)


def each(*groups: str) -> tuple[str, ...]:
    """Names every pairing of the groups' words.

    >>> each("word stem", "seen lost")
    ('word.seen', 'word.lost', 'stem.seen', 'stem.lost')
    """
    return tuple(map(".".join, product(*map(str.split, groups))))
