"""Turns words' probabilities into tags, at the threshold that has lately been best."""

import numpy as np

from liveqe.compiled import Array, kernel
from liveqe.events import Word
from liveqe.labels.ter import BAD_WORD, TAGS
from liveqe.online.evidence import SCALE
from liveqe.text.scanner import END, START

BINS = 100
FIRST_THRESHOLD = 0.3
BY_LABEL = 0.2  # how far a word counts by its label; by labels alone, the best threshold would jump about
KEEP = 0.9997  # the weight that a word keeps with each later post-edit
MIN_WORDS = 50  # of either tag, before the threshold moves
SMOOTHING = 20  # words added to each side of a threshold, so that an extreme one cannot win by chance


def tagged(text: str, tokens: Array, p: Array, threshold: float) -> tuple[list[Word], list[list[float]]]:
    """The words, and the first two columns of `p` as they are published."""
    (ok, bad), (spans, rounded) = TAGS, _published(tokens, p)
    chances = rounded.tolist()
    found = zip(*spans.tolist(), chances[BAD_WORD], strict=False)
    return [Word(text[a:b], a, b, each, ok if each < threshold else bad) for a, b, each in found], chances


@kernel
def _published(tokens: Array, p: Array) -> tuple[Array, Array]:
    spans, chances = np.empty((2, len(tokens)), np.int64), np.empty((min(2, p.shape[1]), len(p)))
    for j in range(len(tokens)):
        spans[0, j], spans[1, j] = tokens[j, START], tokens[j, END]
    for j in range(len(p)):
        for k in range(len(chances)):
            chances[k, j] = int(p[j, k] * SCALE + 0.5) / SCALE
    return spans, chances


@kernel
def next_threshold(counts: Array, p: Array, bad: Array) -> float:
    """Counts a segment's words, and finds the threshold with the best recent Matthews correlation."""
    for j in range(len(p) - 1):
        k = min(BINS - 1, int(p[j, BAD_WORD] * BINS))
        wrong = (1 - BY_LABEL) * p[j, BAD_WORD] + BY_LABEL * bad[j, BAD_WORD]
        counts[k, 0], counts[k, 1] = counts[k, 0] + 1 - wrong, counts[k, 1] + wrong
    ok = wrong = 0.0
    for k in range(BINS):
        counts[k, 0], counts[k, 1] = KEEP * counts[k, 0] + 1e-9, KEEP * counts[k, 1] + 1e-9
        ok, wrong = ok + counts[k, 0], wrong + counts[k, 1]
    best, threshold, false, true = 0.0, FIRST_THRESHOLD, 0.0, 0.0
    for k in range(BINS - 1, 0, -1):
        false, true = false + counts[k, 0], true + counts[k, 1]
        mcc = (true * ok - false * wrong) / np.sqrt(
            (true + false + SMOOTHING) * (ok + wrong - true - false + SMOOTHING)
        )
        if mcc > best and min(ok, wrong) > MIN_WORDS:
            best, threshold = mcc, k / BINS
    return threshold
