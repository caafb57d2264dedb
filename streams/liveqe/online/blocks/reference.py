"""How each word fares against a pseudo-reference: a second translation that came with the segment."""

from typing import ClassVar

import numpy as np

from liveqe.compiled import Array, kernel
from liveqe.online.evidence import NOTHING, Block, Evidence
from liveqe.online.memory.agreement import MISSING, agreement, forms_of
from liveqe.online.signals import each


class Reference(Block):
    name: ClassVar = "reference"
    word_signals: ClassVar = each("given distance matched present paired missing")

    def recall(self, evidence: Evidence) -> tuple[Array, Array]:
        return _signals(evidence.example.mt, evidence.example.reference), NOTHING


COLUMNS = len(Reference.word_signals)


@kernel
def _signals(mt: Array, reference: Array) -> Array:
    rows = np.zeros((len(mt) + 1, COLUMNS), np.float32)
    if len(reference):
        rate, _, fates = agreement(forms_of(mt), forms_of(reference))
        for j in range(len(rows)):
            rows[j, 0], rows[j, 1] = 0.5, 2 * rate - 1
            for k in range(fates.shape[1]):
                rows[j, 2 + k] = fates[j, k] - 0.5 * (k != MISSING)
    return rows
