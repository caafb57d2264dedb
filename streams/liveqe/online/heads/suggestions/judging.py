"""Whether each candidate, by itself, would have brought the MT nearer to the post-edit or further from it."""

import numpy as np

from liveqe.compiled import Array, inner, kernel
from liveqe.labels.alignment import distance, encode, follow, workspace
from liveqe.labels.shifts import window_of
from liveqe.online.heads.suggestions.candidates import AT, END, SIZE, START
from liveqe.online.heads.suggestions.pieces import BITS, words_of
from liveqe.text.scanner import FORM, WORD

OUTPUTS = ("helps", "harms")


@inner
def _recount(lacking: Array, words: Array, change: int) -> int:
    """Puts words into the MT's bag, or takes them out. Returns how many more the post-edit's bag shares."""
    shared = 0
    for word in words:
        shared += max(0, lacking[word]) - max(0, lacking[word] - change)
        lacking[word] -= change
    return shared


@kernel
def judge(rows: Array, new: Array, tokens: Array, post_edit: Array) -> Array:
    """A row of `OUTPUTS` for each candidate.

    A full TER for each would be too slow. The edit distance takes a word that only moved for a wrong one,
    and bags of words see no order, so a fix harms if either says so.
    """
    mt, edited = words_of(tokens, FORM), words_of(post_edit, FORM)
    words = np.empty(len(mt) + len(new), np.int64)
    for j in range(len(words)):
        words[j] = mt[j] if j < len(mt) else new[j - len(mt)]
    for n in range(len(rows)):  # a fix takes over the capital that opens a segment
        opens = rows[n, START] == 0 and rows[n, SIZE] and len(mt) and tokens[0, FORM] != tokens[0, WORD]
        if opens and len(edited) and new[rows[n, AT]] == post_edit[0, WORD] & BITS:
            words[len(mt) + rows[n, AT]] = edited[0]
    numbered, reference, places = encode(words, edited)
    hyp, trial, (carry, trace) = numbered[: len(mt)], np.empty_like(words), workspace(words, places)
    partner, anchor = np.empty(len(mt), np.int64), np.empty(len(edited), np.int64)
    before, around = distance(hyp, places, 0, len(edited), carry, trace), (0, len(edited), 0, len(mt))
    follow(hyp, reference, trace, partner, anchor)
    lacking, targets = np.zeros(len(edited) + 1, np.int64), np.zeros((len(rows), 2), np.float32)
    _recount(lacking, reference, -1)
    _recount(lacking, hyp, 1)
    for n in range(len(rows)):
        start, end, size = rows[n, START], rows[n, END], rows[n, SIZE]
        fix, here = numbered[len(mt) + rows[n, AT] :][:size], window_of(anchor, len(mt), start, end)
        low, high, first, stop = here
        if here != around:
            around, before = here, distance(hyp[first:stop], places, low, high, carry, trace)
        length = len(mt) + size - end + start
        for j in range(first, stop + length - len(mt)):
            trial[j] = (
                hyp[j] if j < start else fix[j - start] if j < start + size else hyp[j - size + end - start]
            )
        gain = before - distance(trial[first : stop + length - len(mt)], places, low, high, carry, trace)
        shared = _recount(lacking, hyp[start:end], -1) + _recount(lacking, fix, 1)
        _recount(lacking, fix, -1)
        _recount(lacking, hyp[start:end], 1)
        bag_gain = shared + max(len(mt), len(edited)) - max(length, len(edited))
        targets[n, 0], targets[n, 1] = gain > 0 and bag_gain >= 0, min(gain, bag_gain) < 0
    return targets
