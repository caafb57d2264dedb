"""How much is edited in each context: by this editor, in this domain or document, of this very source."""

from functools import partial
from typing import ClassVar

import msgspec
import numpy as np

from liveqe.compiled import Array, kernel
from liveqe.online.evidence import NOTHING, Block, Evidence
from liveqe.online.example import Lesson
from liveqe.online.memory.contexts import CONTEXTS, ENGINE, NAMES, PAIR, SHARD, SOURCE, USER, USER_PAIR
from liveqe.online.memory.table import add, grown, has_room, limited, new_table, put_in, read
from liveqe.online.signals import each, put, squash

SLOW, MEDIUM, FAST = 0.997, 0.96, 0.7  # what a sum keeps with each post-edit: it spans about 300, 25 or 3
KEEP = np.array([SLOW, SLOW, SLOW, MEDIUM, MEDIUM, FAST, FAST], np.float32)
PRIOR_HTER, PRIOR_UNTOUCHED = 0.3, 0.15  # of a blank shard: about those of MLQE-PE
PRIOR_WIDE, PRIOR_SENTENCE = 5.0, 1.0  # how many post-edits the shard's mean counts for, in a context


class Habits(Block):
    name: ClassVar = "habits"
    share: ClassVar = 0.06
    sentence_signals: ClassVar = each(NAMES, "seen hter untouched recent latest")

    sums: Array = msgspec.field(default_factory=partial(new_table, len(KEEP)))

    def recall(self, evidence: Evidence) -> tuple[Array, Array]:
        row, evidence.habit, evidence.engine_seen = _recall(self.sums, evidence.contexts)
        return NOTHING, row

    def learn(self, evidence: Evidence, lesson: Lesson) -> None:
        while not _try_learn(
            self.sums, evidence.contexts, lesson.edits.hter, SHARD if lesson.trusted else USER
        ):
            self.sums = grown(self.sums, CONTEXTS)

    def revise(self, evidence: Evidence, old: Lesson, new: Lesson) -> None:
        """Puts a label right in the contexts of its own sentence. In the wider ones it fades by itself."""
        keys, own = evidence.contexts[0], [SOURCE, PAIR, USER_PAIR] if old.trusted else [USER_PAIR]
        sums = read(self.sums, keys[own])
        change = (_amounts(keys, new.edits.hter, SHARD) - _amounts(keys, old.edits.hter, SHARD))[own]
        counts = sums[:, [0, 0, 0, 3, 3, 5, 5]]
        self.sums = add(self.sums, KEEP, keys[own], np.clip(sums + change, 0, counts) - sums * KEEP, 0)

    def limit(self, max_bytes: int) -> None:
        self.sums = limited(self.sums, max_bytes)


PER_CONTEXT = len(Habits.sentence_signals) // CONTEXTS
USER_HTER = Habits.sentence_signals.index("user.hter")


@kernel
def _recall(table: Array, contexts: Array) -> tuple[Array, float, float]:
    """Each context's means, shrunk towards the shard's, as differences from them; averaged over editors."""
    sums = read(table, contexts.ravel())
    row, total = np.empty(PER_CONTEXT, np.float32), np.zeros(CONTEXTS * PER_CONTEXT, np.float32)
    hter, untouched = PRIOR_HTER, PRIOR_UNTOUCHED
    for n in range(len(sums)):
        c = n % CONTEXTS
        if c == SHARD:
            hter, untouched = PRIOR_HTER, PRIOR_UNTOUCHED
        slow, medium, fast = sums[n, 0], sums[n, 3], sums[n, 5]
        prior = PRIOR_SENTENCE if c in (SOURCE, PAIR, USER_PAIR) else PRIOR_WIDE
        mean = (sums[n, 1] + prior * hter) / (slow + prior)
        share = (sums[n, 2] + prior * untouched) / (slow + prior)
        recent = (sums[n, 4] + prior * mean) / (medium + prior)
        latest = (sums[n, 6] + recent) / (fast + 1)
        known = 2.0 * squash(min(slow, 30.0) ** 2) - (1.6 if prior == PRIOR_WIDE else 0.0)
        put(
            row,
            0,
            (known, 6 * (mean - hter), 4 * (share - untouched), 6 * (recent - mean), 3 * (latest - recent)),
        )
        for k in range(PER_CONTEXT):
            total[c * PER_CONTEXT + k] += row[k] * CONTEXTS / len(sums)
        if c == SHARD:
            hter, untouched = mean, share
    return total, total[USER_HTER], sums[ENGINE, 0]


@kernel
def _try_learn(table: Array, contexts: Array, hter: float, first: int) -> bool:
    if not has_room(table, CONTEXTS):
        return False
    put_in(table, KEEP, contexts[0], _amounts(contexts[0], hter, first))
    return True


@kernel
def _amounts(keys: Array, hter: float, first: int) -> Array:
    amounts = np.zeros((CONTEXTS, 7), np.float32)
    for c in range(first, CONTEXTS):
        if keys[c]:
            put(amounts[c], 0, (1.0, hter, 1.0 * (hter == 0), 1.0, hter, 1.0, hter))
    return amounts
