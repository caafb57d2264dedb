"""Products of small matrices. BLAS spends as long on repacking them as on the arithmetic."""

import numpy as np

from liveqe.compiled import Array, inner, kernel, nested
from liveqe.compiled.vectors import LANES, TILE_ROWS, TILE_VECTORS, multiply_tile


@kernel
def multiply(left: Array, right: Array, out: Array) -> None:
    """Of 32-bit floats. `left` may be transposed."""
    if out.shape[1] >= LANES:
        for row in range(0, len(out), TILE_ROWS):
            for column in range(0, out.shape[1], TILE_VECTORS * LANES):
                multiply_tile(left, right, out, row, column)
    else:
        wide, result = np.zeros((len(right), LANES), np.float32), np.empty((len(out), LANES), np.float32)
        _copy(right, wide)
        for row in range(0, len(out), TILE_ROWS):
            multiply_tile(left, wide, result, row, 0)
        _copy(result, out)


@nested
def product(left: Array, right: Array) -> Array:
    out = np.empty((len(left), right.shape[1]), np.float32)
    multiply(left, right, out)
    return out


@nested
def transposed(matrix: Array) -> Array:
    out = np.empty((matrix.shape[1], len(matrix)), np.float32)
    _copy(matrix.T, out)
    return out


@inner
def _copy(source: Array, target: Array) -> None:
    """The columns that both have."""
    for k in range(min(source.shape[1], target.shape[1])):
        for i in range(len(source)):
            target[i, k] = source[i, k]
