"""How often each word, phrase and pattern was changed, with a hashed weight for each."""

import numpy as np

from liveqe.compiled import Array, kernel
from liveqe.labels.ter import BAD_GAP, BAD_WORD
from liveqe.online.memory.habits import DOMAIN, ENGINE, SHARD, USER
from liveqe.online.memory.ngrams import at, squash
from liveqe.online.memory.table import add
from liveqe.text.scanner import FORM, SHAPE, STEM, SUFFIX, WORD, mix

LOST_WORD, LOST_PAIR, TARGETS = 2, 3, 4  # after BAD_WORD and BAD_GAP
WORD_KEYS, GAP_KEYS = 21, 4
KEYS = WORD_KEYS + GAP_KEYS
PHRASE_KEYS = 8
COUNT, CHANGED, LOST, WEIGHT = range(4)
KEEP = np.full(4, 0.999, np.float32)
RATE = 0.035


@kernel
def word_targets(mt: Array, post_edit: Array, bad: Array) -> Array:
    """The tags, and whether the word, or its pair with the word before, is nowhere in the post-edit.

    A tag also blames words that merely moved, so the two tell different things.
    """
    kept = np.zeros(4096 if len(post_edit) < 60 else 2**18, np.uint8)
    for j in range(len(post_edit) + 1):
        kept[at(post_edit, j, WORD) & (len(kept) - 1)] = kept[
            mix(at(post_edit, j - 1, WORD), at(post_edit, j, WORD)) & (len(kept) - 1)
        ] = 1
    targets = np.empty((len(bad), TARGETS), np.float32)
    for j in range(len(bad)):
        targets[j, BAD_WORD], targets[j, BAD_GAP] = bad[j, BAD_WORD], bad[j, BAD_GAP]
        targets[j, LOST_WORD] = 1 - kept[at(mt, j, WORD) & (len(kept) - 1)]
        targets[j, LOST_PAIR] = 1 - kept[mix(at(mt, j - 1, WORD), at(mt, j, WORD)) & (len(kept) - 1)]
    return targets


@kernel
def lexical_keys(source: Array, mt: Array, aligned: Array, contexts: Array) -> Array:
    """For each word, the keys that are about it, then those about the gap before it."""
    keys = np.empty((len(mt) + 1) * KEYS, np.int64)
    for j in range(len(mt) + 1):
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
            keys[j * KEYS + k] = mix(patterns[k], k)
    return keys


@kernel
def lexical_features(sums: Array) -> Array:
    """The summed weights for the word and for the gap, then each key's rates and count."""
    rows = np.zeros((len(sums) // KEYS, 2 + 2 * KEYS + PHRASE_KEYS), np.float32)
    for j in range(len(rows)):
        rate = np.float32(0.2)
        for k in range(KEYS):
            i = j * KEYS + k
            count, share = sums[i, COUNT], np.float32(3) / (sums[i, COUNT] + np.float32(1))
            rate = np.float32(0.05) if k == WORD_KEYS else rate
            rows[j, int(k >= WORD_KEYS)] += sums[i, WEIGHT]
            rows[j, 2 + 2 * k] = (sums[i, CHANGED] - rate * count) * share
            rows[j, 3 + 2 * k] = 2 * squash(count) - 0.5
            if k < PHRASE_KEYS:
                rows[j, 2 + 2 * KEYS + k] = (sums[i, LOST] - rate * count) * share
            if k < 2 or k == WORD_KEYS:  # the rest are told as differences from the word's rate
                rate = (sums[i, CHANGED] + 3 * rate) / (count + 3)
    return rows


@kernel
def learn_lexicon(table: Array, keys: Array, sums: Array, targets: Array, p: Array, weight: float) -> None:
    """The hashed weights follow the error of the word model's `p`. A `weight` of -1 takes the counts back."""
    amounts = np.empty((len(sums), 4), np.float32)
    step = max(weight, 0.0) * RATE * min(1.0, 60 / len(targets))  # a long segment repeats its keys
    for j in range(len(targets)):
        for target, first, stop, pace in ((BAD_WORD, 0, WORD_KEYS, 2.0), (BAD_GAP, WORD_KEYS, KEYS, 6.0)):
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
    add(table, KEEP, keys, amounts)
