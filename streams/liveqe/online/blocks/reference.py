"""How each word fares against a pseudo-reference: a second translation that came with the segment."""

from typing import ClassVar

import numpy as np

from liveqe.compiled import Array
from liveqe.online.evidence import NOTHING, Block, Evidence
from liveqe.online.memory.agreement import agreement, forms_of
from liveqe.online.signals import each


class Reference(Block):
    name: ClassVar = "reference"
    word_signals: ClassVar = each("given distance matched present paired missing")

    def recall(self, evidence: Evidence) -> tuple[Array, Array]:
        mt, reference = evidence.example.mt, evidence.example.reference
        rows = np.zeros((len(mt) + 1, len(self.word_signals)), np.float32)
        if len(reference):
            rate, _, fates = agreement(forms_of(mt), forms_of(reference))
            rows[:, :2], rows[:, 2:] = (0.5, 2 * rate - 1), fates - (0.5, 0.5, 0.5, 0)
        return rows, NOTHING
