"""A hash table of decaying sums that grows to a limit, and then evicts its rarest entries."""

import numpy as np

from liveqe.compiled import Array, inner, kernel
from liveqe.compiled.vectors import prefetch
from liveqe.online.memory.buckets import (
    BUCKET,
    COUNTS,
    FILLED,
    FORMER,
    KEYS,
    LIMIT,
    SMALL,
    UNMOVED,
    header,
    home,
    move,
    move_on,
    rarest,
    search,
    stored,
)
from liveqe.online.memory.housing import blank, extended

MAX_LOAD, SMALL_MAX_LOAD = 0.7, 0.92
GROWTH, SMALL_GROWTH = 2, 1.15
STEP = 4_096  # the buckets of a growing table that move before each addition
AGEING = 0.97  # at the limit, an eviction fades the rest of its bucket, so that the past can be displaced
AHEAD = 24  # keys, for prefetching: look-ups are bound by the latency of memory


def new_table(columns: int, buckets: int = 32) -> Array:
    """
    >>> table = new_table(2)
    >>> table = add(table, np.array([1, 0.5], np.float32), np.array([7, 7]), np.ones((2, 2), np.float32), 1)
    >>> read(table, np.array([7, 8])).tolist()
    [[2.0, 1.5], [0.0, 0.0]]
    """
    return blank(columns + 1, buckets, buckets)


def limited(table: Array, max_bytes: int) -> Array:
    """The table with a new limit, shrunk if it is over that. It takes the place of the one given."""
    limit = header(table)[LIMIT] = max_bytes // table.strides[0] - 1
    return _resized(table, limit) if len(table) - 1 > limit else extended(table, len(table) - 1)


def add(table: Array, keep: Array, keys: Array, amounts: Array, new: int) -> Array:
    """`put_in` for Python. Returns the table, or the one that has taken its place to hold `new` more keys."""
    table = grown(table, new)
    put_in(table, np.broadcast_to(keep, len(keep)), keys, amounts)  # read-only, as a kernel's constants are
    return table


def grown(table: Array, new: int) -> Array:
    """The table, or a larger one in its place if it lacks room for `new` more keys."""
    while not has_room(table, new):
        buckets, head = len(table) - 1, header(table)
        growth = GROWTH if buckets > SMALL else SMALL_GROWTH
        wanted = min(int(head[LIMIT]), int((buckets + 2 * new / BUCKET) * growth))
        if buckets <= SMALL:
            table = _resized(table, wanted)
        else:
            while head[UNMOVED]:  # only if a few additions have doubled the table
                move_on(table, STEP)
            head[FORMER] = head[UNMOVED] = buckets
            table = extended(table, wanted)
    return table


def _resized(table: Array, buckets: int) -> Array:
    resized = blank(table.shape[1], buckets, int(header(table)[LIMIT]))
    move(table[:-1], resized)
    return resized


@kernel
def read(table: Array, keys: Array) -> Array:
    """A row for each key; zeros for an unknown one."""
    ids, flat, rows = table.view(np.int32), table.ravel(), table.shape[1]
    places, nowhere = np.empty(len(keys) + AHEAD, np.int64), (len(table) - 1) * rows * BUCKET
    beyond = rows * BUCKET * (len(table) - 1 <= SMALL)  # where a search may go on
    for i in range(len(keys)):
        places[i] = home(ids, keys[i])
    for i in range(AHEAD):
        places[len(keys) + i] = nowhere
        prefetch(ids, places[i])
    for i in range(len(keys)):
        prefetch(ids, places[i + AHEAD])
        prefetch(ids, places[i + AHEAD] + beyond)
        place, slot = search(ids, places[i], keys[i])
        places[i] = place = place + slot if slot < BUCKET else nowhere
        for row in range(2, rows, 2):  # a line of the cache holds two
            prefetch(ids, place + row * BUCKET)
    values = np.empty((len(keys), rows - 1), np.float32)
    for k in range(rows - 1):
        for i in range(len(keys)):
            values[i, k] = flat[np.uint64(places[i] + (k + 1) * BUCKET)]
    return values


@kernel
def has_room(table: Array, new: int) -> bool:
    """A table at its limit always has, by evicting."""
    head, buckets = header(table), len(table) - 1
    load = MAX_LOAD if buckets > SMALL else SMALL_MAX_LOAD
    return head[LIMIT] == buckets or head[FILLED] + new <= load * BUCKET * buckets


@kernel
def put_in(table: Array, keep: Array, keys: Array, amounts: Array) -> None:
    """Multiplies each key's row by `keep`, and adds to it. An amount whose count is 0 is skipped.

    A kernel cannot make a table larger. So it first asks whether each `has_room`, and if not, returns to
    Python with nothing changed, to have them `grown`.
    """
    if header(table)[UNMOVED]:
        move_on(table, STEP)
    ids, count = table.view(np.int32), 0
    sums, slots = table.ravel(), ids.ravel()
    chosen, homes = np.empty(len(keys), np.uint64), np.empty(len(keys), np.int64)
    for i in range(len(keys)):
        chosen[np.uint64(count)] = i
        count += amounts[i, 0] != 0
    for n in range(count + AHEAD):
        if n < count:
            homes[n] = place = home(ids, keys[chosen[n]])
            for row in range(0, table.shape[1], 2):
                prefetch(ids, place + row * BUCKET)
        if n >= AHEAD:
            i = chosen[n - AHEAD]
            _add(sums, slots, ids, keep, homes[n - AHEAD], keys[i], amounts[i])


@inner
def _add(sums: Array, slots: Array, ids: Array, keep: Array, start: int, key: int, amount: Array) -> None:
    bucket, slot = search(ids, start, key)
    place, old = np.uint64(bucket + slot), np.float32(slot < BUCKET)
    if slot == BUCKET:
        if amount[0] < 0:
            return
        place = rarest(ids, bucket)
        if slots[place] == 0:
            ids[-1, KEYS, FILLED] += 1
        elif ids[-1, KEYS, LIMIT] == len(ids) - 1:
            for k in range(len(keep)):
                for other in range(BUCKET if keep[k] else 0):
                    sums[np.uint64(bucket + (k + 1) * BUCKET + other)] *= np.float32(AGEING)
        slots[place] = stored(key)
    place += np.uint64(COUNTS * BUCKET)
    sums[place] = max(np.float32(0), sums[place] * (old * keep[0]) + amount[0])
    for k in range(1, len(keep)):
        place += np.uint64(BUCKET)
        sums[place] = sums[place] * (old * keep[k]) + amount[k]
