"""A hash table of decaying sums that grows to a limit, and then evicts its rarest entries.

A table is one array of buckets. A bucket has a row of keys, 31 bits each, a row of counts, and a row for each
further sum. The last bucket holds no entries: its keys are the number of entries and the most buckets
allowed.
"""

import mmap
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from liveqe.compiled import Array, inner, kernel

BUCKET = 8
KEYS, COUNTS = range(2)
FILLED, LIMIT = range(2)
SMALL = 2**13  # a table of no more buckets fits the cache, so it can be kept fuller and grow in small steps
MAX_LOAD, SMALL_MAX_LOAD = 0.7, 0.92
GROWTH, SMALL_GROWTH = 2, 1.15
REACH = 8  # the buckets that a key of a small table may lie in
MAPPED_BYTES = range(2**14, 2**22)  # numpy maps larger arrays itself
AGEING = 0.97  # at the limit, an eviction fades the rest of its bucket, so that the past can be displaced
AHEAD = 16  # keys, for prefetching
MAX_COLUMNS = 7  # a known bound lets the compiler unroll


@intrinsic
def _prefetch(typing: Any, address: Any) -> Any:
    """Starts loading an address into the cache: look-ups are bound by the latency of memory."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(
            function, [builder.inttoptr(arguments[0], cgutils.voidptr_t), *map(cgutils.int32_t, (0, 3, 1))]
        )

    return types.void(types.int64), emit


def new_table(columns: int, buckets: int = 32) -> Array:
    """
    >>> table = new_table(2)
    >>> table = add(table, np.array([1, 0.5], np.float32), np.array([7, 7]), np.ones((2, 2), np.float32), 1)
    >>> read(table, np.array([7, 8])).tolist()
    [[2.0, 1.5], [0.0, 0.0]]
    """
    size = (buckets + 1) * (columns + 1) * BUCKET * 4
    # On the heap, each outgrown table would leave a hole too small for the next.
    data = mmap.mmap(-1, size, access=mmap.ACCESS_COPY) if size in MAPPED_BYTES else np.zeros(size, np.uint8)
    table = np.ndarray((buckets + 1, columns + 1, BUCKET), np.float32, data)
    table.view(np.int32)[-1, KEYS, LIMIT] = buckets
    return table


def limited(table: Array, max_bytes: int) -> Array:
    """The table with a new limit, shrunk if it is over that."""
    limit = table.view(np.int32)[-1, KEYS, LIMIT] = max_bytes // table.strides[0] - 1
    return _resized(table, limit) if len(table) - 1 > limit else table


def add(table: Array, keep: Array, keys: Array, amounts: Array, new: int) -> Array:
    """Multiplies each key's row by `keep`, and adds to it. An amount whose count is 0 is skipped.

    Returns the table, which is another if it had to grow to take about `new` more keys.
    """
    while not try_add(table, keep, keys, amounts, new):
        table = grown(table, new)
    return table


def grown(table: Array, new: int) -> Array:
    """The table, or a larger one if it lacks room for `new` more keys."""
    if has_room(table, new):
        return table
    buckets = len(table) - 1
    return _resized(table, int((buckets + 2 * new / BUCKET) * (GROWTH if buckets > SMALL else SMALL_GROWTH)))


def _resized(table: Array, buckets: int) -> Array:
    limit = int(table.view(np.int32)[-1, KEYS, LIMIT])
    resized = new_table(table.shape[1] - 1, min(buckets, limit))
    _move(table, resized)
    resized.view(np.int32)[-1, KEYS, LIMIT] = limit
    return resized


@inner
def _bucket(table: Array, key: int) -> Any:
    return np.uint64(((key & 0x7FFFFFFF) * (len(table) - 1)) >> 31)


@inner
def _stored(key: int) -> Any:
    return np.int32(key | 1 << 31)  # never 0, which is a free slot


@inner
def _slot(ids: Array, bucket: int, wanted: int) -> int:
    """The slot that holds a key, or -1."""
    found = np.int32(0)
    for k in range(BUCKET):
        found = np.int32(found | (np.int32(k + 1) if ids[bucket, KEYS, k] == wanted else np.int32(0)))
    return found - 1  # type: ignore[return-value]


@inner
def _place(ids: Array, key: int) -> Any:
    """The bucket that has a key, or is to take it. In a small table, a full one passes keys to the next."""
    home, buckets = _bucket(ids, key), len(ids) - 1
    for step in range(REACH if buckets <= SMALL else 0):
        bucket = home + np.uint64(step)
        if bucket < buckets and (ids[bucket, KEYS, -1] == 0 or _slot(ids, bucket, _stored(key)) >= 0):
            return bucket
    return home


@inner
def _rarest(table: Array, bucket: int) -> Any:
    slot, least = 0, table[bucket, COUNTS, 0]
    for k in range(1, BUCKET):
        slot, least = k if table[bucket, COUNTS, k] < least else slot, min(least, table[bucket, COUNTS, k])
    return np.uint64(slot)


@kernel
def read(table: Array, keys: Array) -> Array:
    """A row for each key; zeros for an unknown one."""
    ids, values = table.view(np.int32), np.empty((len(keys), table.shape[1] - 1), np.float32)
    address, size = np.int64(table.ctypes.data), table.strides[0]
    for i in range(min(AHEAD, len(keys))):
        _prefetch(address + np.int64(_bucket(table, keys[i])) * size)
    for i in range(len(keys)):
        later = address + np.int64(_bucket(table, keys[np.uint64(min(i + AHEAD, len(keys) - 1))])) * size
        _prefetch(later)
        _prefetch(later + size // 2)
        _prefetch(later + size - 1)
        bucket = _place(ids, keys[i])
        slot = _slot(ids, bucket, _stored(keys[i]))
        known = np.float32(slot >= 0)
        for k in range(min(MAX_COLUMNS, values.shape[1])):
            values[i, k] = known * table[bucket, k + 1, np.uint64(slot & (BUCKET - 1))]
    return values


@kernel
def has_room(table: Array, new: int) -> bool:
    """A table at its limit always has, by evicting."""
    ids, buckets = table.view(np.int32), len(table) - 1
    load = MAX_LOAD if buckets > SMALL else SMALL_MAX_LOAD
    return ids[-1, KEYS, LIMIT] == buckets or ids[-1, KEYS, FILLED] + new <= load * BUCKET * buckets


@kernel
def try_add(table: Array, keep: Array, keys: Array, amounts: Array, new: int) -> bool:
    """`add` for kernels. It returns False, with nothing added, if the table must be `grown` first."""
    if not has_room(table, new):
        return False
    ids, filled = table.view(np.int32), 0
    at_limit = ids[-1, KEYS, LIMIT] == len(table) - 1
    for i in range(len(keys)):
        if amounts[i, 0] == 0:
            continue
        bucket = _place(ids, keys[i])
        found = _slot(ids, bucket, _stored(keys[i]))
        slot, old = np.uint64(found), np.float32(found >= 0)
        if found < 0:
            if amounts[i, 0] < 0:
                continue
            slot = _rarest(table, bucket)
            filled += ids[bucket, KEYS, slot] == 0
            for k in range(len(keep) if at_limit and ids[bucket, KEYS, slot] else 0):
                for other in range(BUCKET if keep[k] else 0):
                    table[bucket, k + 1, other] *= np.float32(AGEING)
            ids[bucket, KEYS, slot] = _stored(keys[i])
        for k in range(min(MAX_COLUMNS, len(keep))):
            table[bucket, k + 1, slot] = table[bucket, k + 1, slot] * (old * keep[k]) + amounts[i, k]
        table[bucket, COUNTS, slot] = max(table[bucket, COUNTS, slot], np.float32(0))
    ids[-1, KEYS, FILLED] += filled
    return True


@kernel
def _move(old: Array, table: Array) -> None:
    """Where a bucket overflows, the most frequent stay."""
    source, target = old.view(np.int32), table.view(np.int32)
    used, filled = np.zeros(len(table), np.uint8), 0
    for origin in range(len(old) - 1):
        for place in range(BUCKET):
            if old[origin, COUNTS, place] > 0:
                bucket = _place(target, source[origin, KEYS, place])
                slot = np.uint64(used[bucket])
                if slot < BUCKET:
                    used[bucket], filled = slot + 1, filled + 1
                else:
                    slot = _rarest(table, bucket)
                    if old[origin, COUNTS, place] <= table[bucket, COUNTS, slot]:
                        continue
                for k in range(min(MAX_COLUMNS + 1, old.shape[1])):
                    target[bucket, k, slot] = source[origin, k, place]
    target[-1, KEYS, FILLED] = filled
