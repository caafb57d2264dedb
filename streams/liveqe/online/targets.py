"""What the word network learns to predict."""

import numpy as np

from liveqe.compiled import Array, kernel
from liveqe.labels.ter import BAD_GAP, BAD_WORD
from liveqe.online.signals import at
from liveqe.text.scanner import WORD, mix

NAMES = ("bad_word", "bad_gap", "lost_word", "lost_pair")
LOST_WORD, LOST_PAIR, TARGETS = 2, 3, len(NAMES)  # after BAD_WORD and BAD_GAP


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
