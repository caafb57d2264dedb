"""How much is edited in each context: by this editor, in this domain or document, of this very source."""

import numpy as np

from liveqe.compiled import Array, inner, kernel
from liveqe.online.memory.ngrams import squash
from liveqe.online.memory.signals import put
from liveqe.online.memory.table import add, read
from liveqe.text.scanner import FORM, WORD, mix

SHARD, DOMAIN, ENGINE, DOCUMENT, SOURCE, PAIR, USER, STREAM, USER_PAIR = range(9)
CONTEXTS, PER_CONTEXT = 9, 5
USER_HTER = USER * PER_CONTEXT + 1  # the feature that has the editor's mean
SLOW, MEDIUM, FAST = 0.997, 0.96, 0.7
KEEP = np.array([SLOW, SLOW, SLOW, MEDIUM, MEDIUM, FAST, FAST], np.float32)
PRIOR_HTER, PRIOR_UNTOUCHED = 0.3, 0.15


@inner
def user_key(user: int) -> int:
    return mix(USER, user)


@kernel
def context_keys(names: tuple[int, int, int, int, int], source: Array, mt: Array) -> Array:
    """A hash for each context, given those of the user, domain, engine, document and region. 0 is none."""
    user, domain, engine, document, region = names
    keys = np.zeros(CONTEXTS, np.int64)
    for i in range(len(source)):
        keys[SOURCE] = mix(keys[SOURCE], source[i, WORD])
    keys[SOURCE] = keys[PAIR] = mix(keys[SOURCE], region)
    for j in range(len(mt)):
        keys[PAIR] = mix(keys[PAIR], mt[j, FORM])
    keys[SHARD], keys[DOMAIN], keys[ENGINE] = 2**30, mix(mix(DOMAIN, domain), region), mix(ENGINE, engine)
    keys[PAIR], keys[DOCUMENT] = mix(keys[PAIR], PAIR), document and mix(DOCUMENT, document)
    if user:
        keys[USER], keys[STREAM], keys[USER_PAIR] = user_key(user), mix(user, domain), mix(user, keys[PAIR])
    return keys


@kernel
def read_habits(table: Array, keys: Array) -> Array:
    """Each context's means, shrunk towards the shard's, as differences from them."""
    sums, row = read(table, keys), np.empty(CONTEXTS * PER_CONTEXT, np.float32)
    hter, untouched = PRIOR_HTER, PRIOR_UNTOUCHED
    for c in range(CONTEXTS):
        slow, slow_hter, slow_untouched, medium, medium_hter, fast, fast_hter = sums[c]
        prior = 1.0 if c in (SOURCE, PAIR, USER_PAIR) else 5.0
        mean = (slow_hter + prior * hter) / (slow + prior)
        share = (slow_untouched + prior * untouched) / (slow + prior)
        recent = (medium_hter + prior * mean) / (medium + prior)
        latest = (fast_hter + recent) / (fast + 1)
        known = 2.0 * squash(min(slow, 30.0) ** 2) - (1.6 if prior > 1 else 0.0)
        put(
            row,
            c * PER_CONTEXT,
            (known, 6 * (mean - hter), 4 * (share - untouched), 6 * (recent - mean), 3 * (latest - recent)),
        )
        if c == SHARD:
            hter, untouched = mean, share
    return row.reshape(1, -1)


@kernel
def _amounts(keys: Array, hter: float, first: int) -> Array:
    amounts = np.zeros((CONTEXTS, 7), np.float32)
    for c in range(first, CONTEXTS):
        if keys[c]:
            put(amounts[c], 0, (1.0, hter, 1.0 * (hter == 0), 1.0, hter, 1.0, hter))
    return amounts


@kernel
def learn_habits(table: Array, keys: Array, hter: float, shared: bool) -> None:
    """Unless `shared`, only the editor's own contexts learn."""
    add(table, KEEP, keys, _amounts(keys, hter, SHARD if shared else USER))


def revise_habits(table: Array, keys: Array, old: float, new: float, shared: bool) -> None:
    """Puts a label right in the contexts of its own sentence. In the wider ones it fades by itself."""
    contexts = [SOURCE, PAIR, USER_PAIR] if shared else [USER_PAIR]
    sums = read(table, keys[contexts])
    change = (_amounts(keys, new, SHARD) - _amounts(keys, old, SHARD))[contexts]
    counts = sums[:, [0, 0, 0, 3, 3, 5, 5]]
    add(table, KEEP, keys[contexts], np.clip(sums + change, 0, counts) - sums * KEEP)
