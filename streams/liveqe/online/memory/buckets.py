"""How a hash table lies in its array.

A bucket has a row of keys, 31 bits each, a row of counts, and a row for each further sum. The last bucket
holds no entries: its sums are 0, and its keys are the table's header. A *place* counts the array's items
as if it were flat.

A large table grows where it lies, and its entries follow a few at a time, from the last bucket to the first.
"""

from typing import Any

import numpy as np

from liveqe.compiled import Array, inner, kernel
from liveqe.compiled.vectors import first_equal, first_least

BUCKET = 8
KEYS, COUNTS = range(2)
# The header: the number of entries, the most buckets allowed, and, while the table grows, the number that it
# had and how many of those have yet to move.
FILLED, LIMIT, FORMER, UNMOVED = range(4)
SMALL = 2**13  # a table of no more buckets fits the cache, so it can be kept fuller and grow in small steps
REACH = 8  # the buckets that a key of a small table may lie in


@kernel
def header(table: Array) -> Array:
    return table.view(np.int32)[-1, KEYS]


@inner
def stored(key: int) -> Any:
    return np.int32(key | 1 << 31)  # never 0, which is a free slot


@inner
def home(ids: Array, key: int) -> int:
    """The place of a key's bucket. `ids` is the table, seen as integers."""
    short = key & 0x7FFFFFFF
    former = short * ids[-1, KEYS, FORMER] >> 31
    return (
        (former if former < ids[-1, KEYS, UNMOVED] else short * (len(ids) - 1) >> 31) * ids.shape[1] * BUCKET
    )


@inner
def search(ids: Array, place: int, key: int) -> tuple[int, int]:
    """From a key's home: the bucket that has it or is to take it, and its slot there, or else `BUCKET`.

    In a small table, a full bucket passes keys to the next.
    """
    slot, width = first_equal(ids, place, stored(key)), ids.shape[1] * BUCKET
    if len(ids) - 1 <= SMALL:
        other, end = place, min(place + REACH * width, (len(ids) - 1) * width)
        while (slot == BUCKET) & (first_equal(ids, other, 0) == BUCKET):
            other += width
            if other == end:
                return place, slot
            slot = first_equal(ids, other, stored(key))
        return other, slot
    return place, slot


@inner
def rarest(ids: Array, place: int) -> Any:
    """The place of a bucket's rarest entry. Counts are not negative, so their bits sort as they do."""
    return np.uint64(place + first_least(ids, place + COUNTS * BUCKET))


@kernel
def move(source: Array, table: Array) -> None:
    """Puts the entries of some buckets into a table. Where a bucket overflows, the most frequent stay."""
    old, ids = source.view(np.int32), table.view(np.int32)
    flat, filled = ids.ravel(), 0
    for bucket in range(len(old)):
        for slot in range(BUCKET):
            if old[bucket, COUNTS, slot] > 0:
                key: Any = np.int64(old[bucket, KEYS, slot])  # the type that other callers have
                place = rarest(ids, search(ids, home(ids, key), key)[0])
                if old[bucket, COUNTS, slot] > flat[place + np.uint64(COUNTS * BUCKET)]:
                    filled += flat[place] == 0
                    for k in range(old.shape[1]):
                        flat[place + np.uint64(k * BUCKET)] = old[bucket, k, slot]
    ids[-1, KEYS, FILLED] += filled


@kernel
def move_on(table: Array, buckets: int) -> None:
    """Moves so many more of a growing table's buckets. An entry's new bucket is never before its old one."""
    head = header(table)
    first = max(0, head[UNMOVED] - buckets)
    moving = table[first : head[UNMOVED]]
    taken, flat = moving.copy(), moving.view(np.int32).ravel()
    for start in range(0, len(flat), table.shape[1] * BUCKET):
        for slot in range(BUCKET):
            head[FILLED] -= flat[start + slot] != 0
    for k in range(len(flat)):
        flat[k] = 0
    head[UNMOVED] = first
    move(taken, table)
