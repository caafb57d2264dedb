"""Fixes from the post-edits of the same source and of like ones. Each difference from the MT is weighed by
itself, so a near match gives what fits and keeps the rest.
"""

import numpy as np

from liveqe.compiled import Array, inner, nested
from liveqe.labels.alignment import align
from liveqe.online.heads.suggestions.candidates import (
    AT,
    END,
    FIRST,
    ORIGIN,
    SAME_SOURCE,
    SIZE,
    START,
    SUPPORT,
    TEXT,
    fix_key,
    offer,
    wrongness,
)
from liveqe.online.heads.suggestions.pieces import BITS, occurrences, phrase, pieces, word_at
from liveqe.online.memory.sentences import OWNER, PAIR_KEY, parts, record_size, short
from liveqe.online.signals import at, put, squash
from liveqe.text.scanner import MARKUP, SHAPE, WORD, mix

VOTES, WEIGHT, MADE, MADE_HERE = (
    ORIGIN.index(f"match.{name}") for name in ("votes", "weight", "made", "made_here")
)
KEPT, GAP_KEPT, LEFT, GAP_LEFT = range(4)  # by any match, and by those whose own MT had the word
MIN_CHANCE = 0.1  # the squared likeness times P(BAD), below which a difference is not weighed
MIN_ALIKE = 0.35
MIN_IN_SOURCE = 0.3  # the share of the replaced words whose source words the match must have
ANCHOR = 3  # equal words that are counted on each side


@inner
def text_key(owner: int, pair: int, edited: Array) -> int:
    """What a post-edit is filed under, from what the neighbours' ring knows of it."""
    return mix(mix(short(owner), short(pair)), phrase(edited, 0, len(edited))) & BITS


@nested
def _cut(words: Array) -> Array:
    cut = np.empty(len(words), np.int64)
    for j in range(len(words)):
        cut[j] = words[j] & BITS
    return cut


@inner
def _same(mt: Array, other: Array, partner: Array, j: int) -> bool:
    """Whether a word is matched in the other sentence. The sentence's edges always are."""
    return not 0 <= j < len(mt) or (partner[j] >= 0 and other[partner[j]] == mt[j])


@inner
def _share_same(mt: Array, other: Array, partner: Array, start: int, end: int) -> float:
    count = 0
    for j in range(start, end):
        count += _same(mt, other, partner, j)
    return count / (end - start)


@inner
def _anchor(mt: Array, j: int, edited: Array, i: int, step: int) -> float:
    count = 0
    while count < ANCHOR and word_at(mt, j + step * count) == word_at(edited, i + step * count):
        count += 1
    return count / ANCHOR


@inner
def _sum_up(rows: Array, origins: Array, count: int, kept: Array, total: float) -> None:
    """Sets the votes for each candidate against those for the MT as it is."""
    for row in range(1, count + 1):
        start, end, signals = rows[row, START], rows[row, END], origins[row]
        against, left = (
            (0.0, total * 9 + 9) if end > start else (kept[start, GAP_KEPT], kept[start, GAP_LEFT])
        )
        for j in range(start, end):
            against, left = against + kept[j, KEPT] / (end - start), min(left, kept[j, LEFT])
        votes, made = 1.0 * signals[VOTES], 1.0 * signals[MADE]
        signals[VOTES] = 2 * squash(10 * votes)
        k = put(signals, MADE, (3.0 * squash(3 * made), 3.0 * squash(3.0 * signals[MADE_HERE])))
        k = put(signals, k, (2 * votes / (total + 0.1), 2 * against / (total + 0.1)))
        put(signals, k, (3.0 * squash(3 * left), 2 * (made - left) / (made + left + 0.7)))


@nested
def offer_matches(
    rows: Array, origins: Array, newest: Array, ring: Array, places: Array, alike: Array, editor: int,
    source: Array, tokens: Array, mt: Array, folded: Array, aligned: Array, p: Array,
) -> None:  # fmt: skip
    """A translation memory's units have no editor and no text here, so they offer nothing."""
    kept, total, tagged = np.zeros((len(mt) + 1, 4)), 0.0, False
    for j in range(len(mt)):
        tagged |= tokens[j, SHAPE] == MARKUP  # a tag can only be moved by one fix that spans both its places
    for n in range(len(places)):
        place, square = places[n], alike[n] ** 2
        if alike[n] < MIN_ALIKE or ring[place + OWNER] == 0:
            continue
        their_source, their_words, _, their_edit = parts(ring, place)
        theirs, edited = _cut(their_words), _cut(their_edit)
        mt_edits, offered, _ = align(mt, theirs)
        edits, partner, missing = align(mt, edited)
        mt_close, close = max(0, 1 - mt_edits / max(1, len(mt))), max(0, 1 - edits / max(1, len(mt)))
        own = 1.0 * (ring[place + OWNER] == short(editor))
        weight = square * alike[n] * (0.2 + max(mt_close, close)) ** 2 * (1 + own)
        total += weight
        for j in range(len(mt) + 1):
            stays, had = _same(mt, edited, partner, j), _same(mt, theirs, offered, j)
            kept[j, KEPT] += weight * stays
            kept[j, LEFT] += square * (stays and had)
            if missing[j] == 0:
                kept[j, GAP_KEPT] += weight * (stays and _same(mt, edited, partner, j - 1))
                kept[j, GAP_LEFT] += square * (had and _same(mt, theirs, offered, j - 1))
        text = text_key(ring[place + OWNER], ring[place + PAIR_KEY], edited)
        edited_at = place + record_size(len(their_source), len(theirs), 0)
        found = pieces(mt, edited, partner, tagged and alike[n] == 1)
        for k in range(len(found)):
            start, end, first, last = found[k, 0], found[k, 1], found[k, 2], found[k, 3]
            low, high = (start, end) if end > start else (start - 1, end + 1)
            in_source = new_in_mt = 0.0
            for j in range(low, high):
                i = aligned[j]  # the gap at either edge has the sentence's end for a neighbour
                around = i * len(their_source) // max(1, len(source))
                known = occurrences(their_source, at(source, i, WORD) & BITS, around) > 0
                in_source += (known or i >= len(source)) / (high - low)
            if in_source < MIN_IN_SOURCE or square * wrongness(p, start, end) < MIN_CHANCE * (alike[n] < 1):
                continue
            row = offer(rows, newest, start, end, fix_key(folded, start, end, phrase(edited, first, last)))
            signals, in_mt = origins[row], _share_same(mt, theirs, offered, low, high)
            signals[VOTES] += weight
            signals[MADE] += square * (in_mt == 1)
            signals[MADE_HERE] += square * (_share_same(mt, theirs, offered, start - 1, end + 1) == 1)
            rows[row, SUPPORT] += 1
            if np.sqrt(weight) > signals[WEIGHT]:
                rows[row, TEXT], rows[row, FIRST], rows[row, SIZE] = text, first, last - first
                rows[row, AT], rows[row, SAME_SOURCE] = edited_at + first, alike[n] == 1
                for i in range(first, last):
                    new_in_mt += (occurrences(theirs, edited[i], i) > 0) / (last - first)
                m = put(signals, WEIGHT, (np.sqrt(weight), 2 * alike[n], 1.0 * (alike[n] == 1), own))
                m = put(
                    signals, m, (in_source, in_mt, new_in_mt, _anchor(mt, start - 1, edited, first - 1, -1))
                )
                put(signals, m, (_anchor(mt, end, edited, last, 1), mt_close, close, 1.0 * (mt_edits == 0)))
    _sum_up(rows, origins, newest[-1], kept, total)
