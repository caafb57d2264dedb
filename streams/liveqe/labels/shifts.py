"""The greedy search for phrase shifts of TER (Snover et al. 2006), in tercom's order."""

import numpy as np

from liveqe.compiled import Array, inner, nested
from liveqe.labels.alignment import BLOCK, distance, encode, follow, workspace

MAX_SHIFT_WORDS = 10
MAX_SHIFT_DISTANCE = 50
MARGIN = 64  # a shift is judged on this many reference words to each side, at least
MAX_STEPS = 80_000_000  # then the search ends, and the words still out of place count as edits


@inner
def _move(words: Array, start: int, length: int, after: int) -> None:
    """Moves a phrase in place to follow word `after`. Inside the phrase, that counts the words to hop."""
    if after < start:
        low, middle, high = after + 1, start, start + length
    else:
        stop = after + 1 if after >= start + length else min(after + length, len(words))
        low, middle, high = start, start + length, stop
    for left, right in ((low, middle), (middle, high), (low, high)):
        for k in range((right - left) // 2):
            words[left + k], words[right - 1 - k] = words[right - 1 - k], words[left + k]


@nested
def _candidates(hyp: Array, ref: Array, partner: Array, anchor: Array) -> list[tuple[int, int, int]]:
    """(start, length, after) of each phrase that is wrong where it stands and wanted elsewhere."""
    found = []
    near = 0
    for start in range(len(hyp)):
        while near < len(ref) and anchor[near] < start - MAX_SHIFT_DISTANCE - 1:
            near += 1
        for to in range(near, len(ref)):
            if anchor[to] > start + MAX_SHIFT_DISTANCE:
                break
            misplaced = wanted = False
            for k in range(min(MAX_SHIFT_WORDS, len(hyp) - start, len(ref) - to)):
                j, i = start + k, to + k
                if hyp[j] != ref[i] or anchor[to] == j:
                    break
                misplaced |= partner[j] < 0 or ref[partner[j]] != hyp[j]
                wanted |= anchor[i] < 0 or partner[anchor[i]] != i or hyp[anchor[i]] != ref[i]
                if misplaced and wanted:
                    previous = -2
                    for place in range(to - 1, i + 1):
                        after = anchor[place] if place >= 0 else -1
                        if after not in (start, previous):
                            found.append((start, k + 1, after))
                        previous = after
    return found


@inner
def window_of(anchor: Array, words: int, first: int, last: int) -> tuple[int, int, int, int]:
    """Whole blocks of the reference around hypothesis words first..last, and the words aligned to them."""
    low, high = 0, len(anchor)
    for edge in range(BLOCK, len(anchor), BLOCK):
        if edge + MARGIN < len(anchor) and anchor[edge + MARGIN] < first:
            low = edge
        if edge >= MARGIN and anchor[edge - MARGIN] > last:
            high = edge
            break
    return low, high, anchor[low - 1] + 1 if low else 0, anchor[high - 1] + 1 if high < len(anchor) else words


@nested
def _shift(
    hyp: Array, ref: Array, places: Array, carry: Array, trace: Array, edits: int, steps: int
) -> tuple[bool, int]:
    """Makes the best shift, if any gains. `trace` is the alignment so far. Also counts on the steps."""
    partner, anchor, trial = np.empty_like(hyp), np.empty_like(ref), np.empty_like(hyp)
    follow(hyp, ref, trace, partner, anchor)
    candidates = _candidates(hyp, ref, partner, anchor)
    steps += len(hyp) * (places.shape[1] + MAX_SHIFT_DISTANCE) + 4 * len(candidates)
    best, best_gain = (0, 0, 0), 0
    window, before = (0, len(ref), 0, len(hyp)), edits
    for start, length, after in candidates:
        needed = best_gain + (length <= best[1])  # on a tie, the longer phrase wins
        if 2 * length < needed or steps > MAX_STEPS:
            continue
        around = window_of(anchor, len(hyp), min(start, after), max(start, after) + length)
        low, high, first, stop = around
        if around != window:
            window, before = around, distance(hyp[first:stop], places, low, high, carry, trace)
            steps += (stop - first) * (1 + (high - low) // BLOCK)
        for j in range(first, stop):
            trial[j] = hyp[j]
        _move(trial, start, length, after)
        gain = before - distance(trial[first:stop], places, low, high, carry, trace)
        steps += (stop - first) * (1 + (high - low) // BLOCK)
        if gain >= max(needed, 1):
            best, best_gain = (start, length, after), gain
    if best_gain:
        _move(hyp, best[0], best[1], best[2])
    return best_gain > 0, steps


@nested
def edits_with_shifts(hypothesis: Array, reference: Array) -> int:
    """Insertions, deletions, substitutions and shifts that turn the hypothesis into the reference."""
    hyp, ref, places = encode(hypothesis, reference)
    carry, trace = workspace(hyp, places)
    shifts = steps = 0
    while True:
        edits = distance(hyp, places, 0, len(ref), carry, trace)
        if edits < 2 or steps > MAX_STEPS:
            return shifts + edits
        shifted, steps = _shift(hyp, ref, places, carry, trace, edits, steps)
        if not shifted:
            return shifts + edits
        shifts += 1
