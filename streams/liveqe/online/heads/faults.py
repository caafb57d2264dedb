"""The flags: faults that need no model to see, unless an editor has approved this very translation."""

from typing import ClassVar

from liveqe.events import Prediction
from liveqe.online.evidence import Evidence, Head
from liveqe.settings import Policy


class Faults(Head):
    name: ClassVar = "faults"

    def answer(self, evidence: Evidence, policy: Policy, prediction: Prediction) -> None:
        if (faults := evidence.example.faults) and not evidence.approved:
            prediction.reasons += faults
            prediction.flags += [fault.kind for fault in faults]
