"""HTER, word tags and gap tags of a machine translation against its post-edit."""

import msgspec
import numpy as np

from liveqe.compiled import Array, kernel
from liveqe.labels.alignment import align
from liveqe.labels.shifts import edits_with_shifts
from liveqe.text.scanner import FORM, WORD
from liveqe.text.tokens import tokenize

TAGS = ("OK", "BAD")


class Ter(msgspec.Struct):
    """`tags` has an entry for each word of the MT, and `gaps` one for each place around them."""

    hter: float
    edits: int
    tags: list[str]
    gaps: list[str]


class Edits(msgspec.Struct):
    """What an editor did. Row i of `bad` is about word i and the gap before it; the last row has no word."""

    post_edit: Array
    hter: float
    count: int
    bad: Array

    def named(self) -> Ter:
        names = [TAGS[bad] for bad in self.bad.tobytes()]
        return Ter(self.hter, self.count, names[:-2:2], names[1::2])


BAD_WORD, BAD_GAP = range(2)


@kernel
def _compare(mt: Array, post_edit: Array) -> tuple[int, Array]:
    hypothesis, reference = mt[:, WORD].copy(), post_edit[:, WORD].copy()
    count, partner, missing = align(hypothesis, reference)
    bad = np.zeros((len(mt) + 1, 2), np.uint8)
    for j in range(len(mt) + 1):
        bad[j, BAD_WORD] = j < len(mt) and (partner[j] < 0 or mt[j, FORM] != post_edit[partner[j], FORM])
        bad[j, BAD_GAP] = missing[j] > 0
    return edits_with_shifts(hypothesis, reference) if count > 1 else count, bad


def compare(mt: Array, post_edit: Array) -> Edits:
    """The labels of two token arrays."""
    count, bad = _compare(mt, post_edit)
    return Edits(post_edit, min(1.0, count / (len(post_edit) or 1)), count, bad)


def ter(mt: str, post_edit: str, tokenized: bool = False) -> Ter:
    """The labels of two texts.

    >>> ter("the red car", "the blue car stops")
    Ter(hter=0.5, edits=2, tags=['OK', 'BAD', 'OK'], gaps=['OK', 'OK', 'OK', 'BAD'])
    """
    return compare(tokenize(mt, tokenized), tokenize(post_edit, tokenized)).named()
