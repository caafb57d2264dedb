"""Segments as lists of words, in parts short enough for a translator."""

from math import ceil

from liveqe.labels.ter import Edits, compare
from liveqe.text.tokens import MAX_CHARACTERS, MAX_TOKENS, tokenize
from liveqe.trained.ape.translator import Words

MAX_WORDS = 80

Triple = tuple[Words, Words, Words]  # the source, the MT and the post-edit


def parts(*sides: Words) -> list[tuple[Words, ...]]:
    """Each part has the same share of every side."""
    count = max(1, ceil(max(map(len, sides)) / MAX_WORDS))
    return [
        tuple(side[n * len(side) // count : (n + 1) * len(side) // count] for side in sides)
        for n in range(count)
    ]


def edits_between(mt: Words, post_edit: Words) -> Edits:
    """The limits only ever bite on a translator's runaway output."""
    width = MAX_CHARACTERS // max(1, len(mt), min(len(post_edit), MAX_TOKENS)) - 1
    return compare(
        *(tokenize(" ".join(word[:width] for word in side[:MAX_TOKENS]), True) for side in (mt, post_edit))
    )
