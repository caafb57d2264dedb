"""Word-level edit distance by Myers' bit-vector method, with tercom's way of breaking ties.

Words are small integers from `encode`. One machine word holds a block of 64 reference positions.
"""

import numpy as np

from liveqe.compiled import Array, inner, kernel, nested

BLOCK = 64
ONE = np.uint64(1)
SAME_AS_DIAGONAL, GROWS_WITH_HYPOTHESIS = range(2)


@nested
def encode(hypothesis: Array, reference: Array) -> tuple[Array, Array, Array]:
    """Numbers the words by their first place in the reference, and maps each to a bit set of its places."""
    size = 16
    while size < 4 * len(reference):
        size *= 2
    first = np.full(size, len(reference), np.int64)
    places = np.zeros((len(reference) + 1, len(reference) // BLOCK + 1), np.uint64)
    hyp, ref = np.empty(len(hypothesis), np.int64), np.empty(len(reference), np.int64)
    for i in range(len(reference)):
        slot = _slot(first, reference, reference[i])
        ref[i] = first[slot] = min(first[slot], i)
        places[ref[i], i // BLOCK] |= ONE << np.uint64(i % BLOCK)
    for i in range(len(hypothesis)):
        hyp[i] = first[_slot(first, reference, hypothesis[i])]
    return hyp, ref, places


@inner
def _slot(first: Array, reference: Array, word: int) -> int:
    slot = word & (len(first) - 1)
    while first[slot] < len(reference) and reference[first[slot]] != word:
        slot = (slot + 1) & (len(first) - 1)
    return slot


@nested
def workspace(hyp: Array, places: Array) -> tuple[Array, Array]:
    """The scratch arrays of `distance`."""
    return np.empty(len(hyp), np.int64), np.empty((places.shape[1], len(hyp), 2), np.uint64)


@inner
def distance(hyp: Array, places: Array, start: int, stop: int, carry: Array, trace: Array) -> int:
    """The edit distance to reference[start:stop]. `start` is a multiple of BLOCK."""
    for j in range(len(hyp)):
        carry[j] = 1
    for block in range(start // BLOCK, (stop + BLOCK - 1) // BLOCK):
        last = np.uint64(min(BLOCK, stop - block * BLOCK) - 1)
        up, down = ~np.uint64(0), np.uint64(0)
        for j in range(len(hyp)):
            rose, fell = np.uint64(carry[j] > 0), np.uint64(carry[j] < 0)
            equal = places[hyp[j], block] | fell
            diagonal = (((equal & up) + up) ^ up) | equal | down
            right, left = down | ~(diagonal | up), up & diagonal
            trace[block, j, SAME_AS_DIAGONAL], trace[block, j, GROWS_WITH_HYPOTHESIS] = diagonal, right
            carry[j] = np.int64((right >> last) & ONE) - np.int64((left >> last) & ONE)
            right, left = (right << ONE) | rose, (left << ONE) | fell
            up, down = left | ~(diagonal | right), right & diagonal
    total = stop - start
    for j in range(len(hyp)):
        total += carry[j]
    return total


@inner
def follow(hyp: Array, ref: Array, trace: Array, partner: Array, anchor: Array) -> None:
    """Reads the alignment out of a whole-sentence `trace`.

    `partner[j]` is the reference word that hypothesis word j stands for, or -1.
    `anchor[i]` is the last hypothesis word at or before reference word i, or -1.
    """
    i, j = len(ref) - 1, len(hyp) - 1
    while i >= 0 or j >= 0:
        takes_hyp, takes_ref = j >= 0, i >= 0
        if takes_hyp and takes_ref and hyp[j] != ref[i]:
            bit = ONE << np.uint64(i % BLOCK)
            if trace[i // BLOCK, j, SAME_AS_DIAGONAL] & bit:
                takes_hyp = trace[i // BLOCK, j, GROWS_WITH_HYPOTHESIS] & bit != 0
                takes_ref = not takes_hyp
        if takes_ref:
            anchor[i] = j
        if takes_hyp:
            partner[j] = i if takes_ref else -1
        i, j = i - takes_ref, j - takes_hyp


@kernel
def align(hypothesis: Array, reference: Array) -> tuple[int, Array, Array]:
    """The edit distance, each word's partner in the reference or -1, and the words missing in each gap."""
    hyp, ref, places = encode(hypothesis, reference)
    carry, trace = workspace(hyp, places)
    edits = distance(hyp, places, 0, len(ref), carry, trace)
    partner, anchor = np.empty_like(hyp), np.empty_like(ref)
    follow(hyp, ref, trace, partner, anchor)
    missing = np.zeros(len(hyp) + 1, np.int64)
    for i in range(len(ref)):
        if anchor[i] < 0 or partner[anchor[i]] != i:
            missing[anchor[i] + 1] += 1
    return edits, partner, missing
