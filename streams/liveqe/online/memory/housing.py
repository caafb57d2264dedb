"""The memory that tables lie in."""

import mmap
from contextlib import suppress

import numpy as np

from liveqe.compiled import Array
from liveqe.online.memory.buckets import BUCKET, LIMIT, SMALL, header

MAPPED_FROM = 2**14  # bytes; on the heap, each outgrown table would leave a hole too small for the next
HUGE_PAGE = 2**21


def blank(rows: int, buckets: int, limit: int) -> Array:
    """An empty table. A large one takes the addresses that it needs at its limit, and memory as it grows."""
    size = ((limit if buckets > SMALL else buckets) + 1) * rows * BUCKET * 4
    data = _mapped(size, buckets > SMALL) if size >= MAPPED_FROM else np.zeros(size, np.uint8)
    table = np.ndarray((buckets + 1, rows, BUCKET), np.float32, data)
    header(table)[LIMIT] = limit
    return table


def extended(table: Array, buckets: int) -> Array:
    """The table with blank buckets after its own. It stays where it lies if it can, and is then used up."""
    head, memory, size = header(table).copy(), table.base, (buckets + 1) * table.strides[0]
    if isinstance(memory, mmap.mmap) and len(memory) >= size:
        longer = np.ndarray((buckets + 1, *table.shape[1:]), np.float32, memory)
        header(table).fill(0)
    else:
        longer = blank(table.shape[1], buckets, int(head[LIMIT]))
        longer[: len(table) - 1] = table[:-1]
    header(longer)[:] = head
    return longer


def _mapped(size: int, large: bool) -> mmap.mmap:
    """A bucket starts on a line of the cache, and huge pages spare most look-ups a walk of the page table."""
    memory = mmap.mmap(-1, size + -size % HUGE_PAGE * large, mmap.MAP_PRIVATE | mmap.MAP_NORESERVE)
    with suppress(AttributeError, OSError):  # only Linux has them
        if large:
            memory.madvise(mmap.MADV_HUGEPAGE)
    return memory
