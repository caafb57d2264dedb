"""How often each word, phrase and pattern was changed, with a hashed weight for each."""

from functools import partial
from typing import ClassVar

import msgspec
import numpy as np

from liveqe.compiled import Array, kernel, nested
from liveqe.labels.ter import BAD_GAP, BAD_WORD
from liveqe.online.evidence import NOTHING, Block, Evidence, Note
from liveqe.online.example import Lesson
from liveqe.online.memory.contexts import DOMAIN, ENGINE, SHARD, USER
from liveqe.online.memory.table import grown, has_room, limited, new_table, put_in, read
from liveqe.online.signals import at, each, squash
from liveqe.online.targets import LOST_PAIR, LOST_WORD
from liveqe.text.scanner import FORM, SHAPE, STEM, SUFFIX, WORD, mix

# What each key of `_keys` is made of. The first few also count the words that are lost from the post-edit.
_PHRASES = "any word before after around translation source user_word"
_WORDS = (
    f"{_PHRASES} translation_next next_source previous_source pattern word_jump source_jump stem "
    "domain_word engine_word user_before user_shapes opening user_opening"
)
_GAPS = "gap_word gap_left gap_pair gap_pattern"
PHRASE_KEYS, WORD_KEYS, KEYS = (len(names.split()) for names in (_PHRASES, _WORDS, f"{_WORDS} {_GAPS}"))
COUNT, CHANGED, LOST, WEIGHT = range(4)
KEEP = np.full(4, 0.999, np.float32)  # what a key's sums keep each time that it is seen
NEW_KEYS = 16  # that a word is likely to add
PRIOR_WORD, PRIOR_GAP = 0.2, 0.05  # the shares that are changed, before any is seen
RATE, WORD_PACE, GAP_PACE = 0.035, 2.0, 6.0  # of the hashed weights; a gap has fewer keys to share the step
LONG = 60  # words; a longer segment repeats its keys, and takes smaller steps
_FOUND = Note[tuple[Array, Array]]()  # the keys and their sums


class Lexicon(Block):
    name: ClassVar = "lexicon"
    share: ClassVar = 0.53
    word_signals: ClassVar = (
        *each("weight", "word gap"),
        *each(f"{_WORDS} {_GAPS}", "changed seen"),
        *each(_PHRASES, "lost"),
    )

    sums: Array = msgspec.field(default_factory=partial(new_table, len(KEEP)))

    def recall(self, evidence: Evidence) -> tuple[Array, Array]:
        example = evidence.example
        keys, sums, rows = _recall(self.sums, example.source, example.mt, evidence.aligned, evidence.contexts)
        evidence.notes[_FOUND] = keys, sums
        return rows, NOTHING

    def learn(self, evidence: Evidence, lesson: Lesson, weight: float = 1.0) -> None:
        keys, sums = evidence.notes[_FOUND]
        while lesson.trusted and not _try_learn(self.sums, keys, sums, lesson.targets, evidence.p, weight):
            self.sums = grown(self.sums, NEW_KEYS * len(evidence.p))

    def revise(self, evidence: Evidence, old: Lesson, new: Lesson) -> None:
        self.learn(evidence, old, -1.0)
        self.learn(evidence, new)

    def limit(self, max_bytes: int) -> None:
        self.sums = limited(self.sums, max_bytes)


@nested
def _keys(source: Array, mt: Array, aligned: Array, editors: Array) -> Array:
    """For each word, the keys that are about it, then those about the gap before it; for each editor."""
    keys = np.empty(len(editors) * (len(mt) + 1) * KEYS, np.int64)
    for n in range(len(keys) // KEYS):
        j, contexts = n % (len(mt) + 1), editors[n // (len(mt) + 1)]
        word, left, right, i = at(mt, j, FORM), at(mt, j - 1, WORD), at(mt, j + 1, WORD), aligned[j]
        ending, left_ending = at(mt, j, SUFFIX), at(mt, j - 1, SUFFIX)
        origin = at(source, i, WORD)
        jump = max(-3, min(4, i - (aligned[j - 1] if j else -1)))
        before, after, translation = mix(left, word), mix(word, right), mix(word, origin)
        shapes = at(mt, j - 1, SHAPE) + 8 * at(mt, j, SHAPE) + 64 * at(mt, j + 1, SHAPE)
        pattern, user, opening = mix(mix(left_ending, ending), shapes), contexts[USER], at(source, 0, WORD)
        patterns = (
            contexts[SHARD], word, before, after, mix(before, right), translation, origin, mix(word, user),
            mix(translation, at(source, i + 1, WORD)), at(source, i + 1, WORD),
            mix(word, at(source, aligned[j - 1] if j else -1, WORD)),
            pattern, mix(word, jump), mix(origin, jump), at(mt, j, STEM),
            mix(word, contexts[DOMAIN]), mix(word, contexts[ENGINE]), mix(before, user), mix(shapes, user),
            mix(opening, min(j, 4)), mix(mix(opening, at(mt, 0, WORD)), mix(min(j, 8) // 3, user)),
            word, left, before, pattern,
        )  # fmt: skip
        for k in range(KEYS):
            keys[n * KEYS + k] = mix(patterns[k], k)
    return keys


@kernel
def _recall(
    table: Array, source: Array, mt: Array, aligned: Array, contexts: Array
) -> tuple[Array, Array, Array]:
    """The keys, their sums, and the signals, which are averaged over the editors."""
    keys, editors = _keys(source, mt, aligned, contexts), len(contexts)
    sums = read(table, keys)
    rows, part = (
        np.zeros((len(sums) // KEYS // editors, 2 + 2 * KEYS + PHRASE_KEYS), np.float32),
        np.float32(1 / editors),
    )
    for n in range(len(sums) // KEYS):
        rate, row = np.float32(PRIOR_WORD), rows[n % len(rows)]
        for k in range(KEYS):
            i = np.uint64(n * KEYS + k)
            count, share = sums[i, COUNT], np.float32(3) * part / (sums[i, COUNT] + np.float32(1))
            rate = np.float32(PRIOR_GAP) if k == WORD_KEYS else rate
            row[int(k >= WORD_KEYS)] += sums[i, WEIGHT] * part
            row[2 + 2 * k] += (sums[i, CHANGED] - rate * count) * share
            row[3 + 2 * k] += (np.float32(2) * squash(count) - np.float32(0.5)) * part
            if k < PHRASE_KEYS:
                row[2 + 2 * KEYS + k] += (sums[i, LOST] - rate * count) * share
            if k < 2 or k == WORD_KEYS:  # the rest are told as differences from the word's rate
                rate = (sums[i, CHANGED] + np.float32(3) * rate) / (count + np.float32(3))
    return keys, sums, rows


@kernel
def _try_learn(table: Array, keys: Array, sums: Array, targets: Array, p: Array, weight: float) -> bool:
    """The hashed weights follow the error of the word model's `p`. A `weight` of -1 takes the counts back."""
    if not has_room(table, NEW_KEYS * len(p)):
        return False
    amounts = np.empty((len(sums), 4), np.float32)
    step = max(weight, 0.0) * RATE * min(1.0, LONG / len(targets))
    for j in range(len(targets)):
        for target, first, stop, pace in (
            (BAD_WORD, 0, WORD_KEYS, WORD_PACE),
            (BAD_GAP, WORD_KEYS, KEYS, GAP_PACE),
        ):
            counted = weight if target == BAD_GAP or j < len(targets) - 1 else 0.0
            change = np.float32(pace * step * (targets[j, target] - p[j, target]))
            for i in range(j * KEYS + first, j * KEYS + stop):
                row = np.uint64(i)
                amounts[row, COUNT], amounts[row, CHANGED] = counted, weight * targets[j, target]
                amounts[row, LOST] = weight * targets[j, LOST_WORD]
                amounts[row, WEIGHT] = change / np.sqrt(np.float32(4) + sums[row, COUNT])
        left, right = targets[j, LOST_PAIR], targets[min(j + 1, len(targets) - 1), LOST_PAIR]
        for k, lost in ((2, left), (3, right), (4, max(left, right))):  # the keys that are phrases
            amounts[j * KEYS + k, LOST] = weight * lost
    put_in(table, KEEP, keys, amounts)
    return True
