"""A hash table of decaying sums that grows to a limit, and then evicts its rarest entries.

A table is one array. A row is 32 bits of a key, a count, and further sums. The last two rows hold, in the
key's place, the number of entries and the most slots that the table may have.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from liveqe.compiled import Array, inner, kernel

BUCKET = 8
MAX_LOAD = 0.7
AGEING = 0.97  # at the limit, an eviction fades the rest of its bucket, so the past cannot hold it for ever
AHEAD = 24
SMALL = 2**16  # a table of fewer slots grows in small steps
MAX_COLUMNS = 7
FILLED, LIMIT = -2, -1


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


def new_table(columns: int, slots: int = 32 * BUCKET) -> Array:
    """
    >>> table = new_table(2)
    >>> add(table, np.array([1, 0.5], np.float32), np.array([7, 7]), np.ones((2, 2), np.float32))
    >>> read(table, np.array([7, 8])).tolist()
    [[2.0, 1.5], [0.0, 0.0]]
    """
    table = np.zeros((slots + 2, columns + 1), np.float32)
    table.view(np.int32)[LIMIT, 0] = slots
    return table


def fitted(table: Array, max_bytes: int, keys: int) -> Array:
    """The table with a new limit, resized if it is over that or too full for `keys` more."""
    limit, slots = (max_bytes // table.strides[0] - 2) // BUCKET * BUCKET, len(table) - 2
    table.view(np.int32)[LIMIT, 0] = limit
    if is_crowded(table, keys):
        slots = int((slots + 2 * keys) * (2 if slots > SMALL else 1.2) / BUCKET) * BUCKET
    if min(slots, limit) == len(table) - 2:
        return table
    resized = new_table(table.shape[1] - 1, min(slots, limit))
    _move(table, resized)
    resized.view(np.int32)[LIMIT, 0] = limit
    return resized


@kernel
def is_crowded(table: Array, keys: int) -> bool:
    ids, slots = table.view(np.int32), len(table) - 2
    return slots < ids[LIMIT, 0] and ids[FILLED, 0] + keys > MAX_LOAD * slots


@inner
def _bucket(table: Array, key: int) -> int:
    return np.uint64((((key & 0x7FFFFFFF) * (len(table) // BUCKET)) >> 31) * BUCKET)  # type: ignore[return-value]


@inner
def _warm(ids: Array, key: int) -> None:
    start = np.int64(ids.ctypes.data) + np.int64(_bucket(ids, key)) * ids.strides[0]
    _prefetch(start)
    _prefetch(start + 63)
    _prefetch(start + (BUCKET - 2) * ids.strides[0])


@inner
def _find(ids: Array, key: int) -> int:
    """The key's slot, or -1."""
    bucket, slot, wanted = _bucket(ids, key), -1, np.int32(key | 1 << 31)
    for k in range(BUCKET):
        slot = np.int64(bucket) + k if ids[bucket + np.uint64(k), 0] == wanted else slot
    return slot


@inner
def _rarest(table: Array, bucket: int) -> int:
    slot, least = bucket, table[bucket, 1]
    for k in range(1, BUCKET):
        other = bucket + np.uint64(k)
        slot, least = other if table[other, 1] < least else slot, min(least, table[other, 1])
    return np.int64(slot)  # type: ignore[return-value]


@kernel
def read(table: Array, keys: Array) -> Array:
    """A row for each key; zeros for an unknown one."""
    ids, values = table.view(np.int32), np.empty((len(keys), table.shape[1] - 1), np.float32)
    for i in range(-AHEAD, len(keys)):
        if i + AHEAD < len(keys):
            _warm(ids, keys[i + AHEAD])
        if i >= 0:
            slot = _find(ids, keys[i])  # the last row's values are zeros
            for k in range(min(MAX_COLUMNS, values.shape[1])):
                values[i, k] = table[slot, k + 1]
    return values


@kernel
def add(table: Array, keep: Array, keys: Array, amounts: Array) -> None:
    """Multiplies each key's row by `keep`, and adds to it. An amount whose count is 0 is skipped."""
    ids = table.view(np.int32)
    ageing = AGEING if ids[LIMIT, 0] == len(table) - 2 else 1.0
    for i in range(len(keys)):
        if amounts[i, 0] == 0:
            continue
        slot = _find(ids, keys[i])
        if slot < 0:
            if amounts[i, 0] < 0:
                continue
            bucket = np.int64(_bucket(ids, keys[i]))
            slot = _rarest(table, np.uint64(bucket))
            if ids[slot, 0] == 0:
                ids[FILLED, 0] += 1
            else:
                for k in range(len(keep)):
                    for other in range(bucket, bucket + BUCKET):
                        table[other, k + 1] *= 0 if other == slot else ageing if keep[k] else 1
            ids[slot, 0] = np.int32(keys[i] | 1 << 31)
        for k in range(min(MAX_COLUMNS, len(keep))):
            table[slot, k + 1] = table[slot, k + 1] * keep[k] + amounts[i, k]
        table[slot, 1] = max(table[slot, 1], np.float32(0))


@kernel
def _move(old: Array, table: Array) -> None:
    """Where a bucket overflows, the most frequent stay."""
    source, target = old.view(np.int32), table.view(np.int32)
    used = np.zeros(len(table) // BUCKET, np.uint8)
    for i in range(len(old) - 2):
        if old[i, 1] > 0:
            bucket = np.int64(_bucket(table, source[i, 0]))
            slot = bucket + used[bucket // BUCKET]
            if slot < bucket + BUCKET:
                used[bucket // BUCKET] += 1
                target[FILLED, 0] += 1
            else:
                slot = _rarest(table, np.uint64(bucket))
            if old[i, 1] > table[slot, 1]:
                for k in range(min(MAX_COLUMNS + 1, old.shape[1])):
                    target[slot, k] = source[i, k]
