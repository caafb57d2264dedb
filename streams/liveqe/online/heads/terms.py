"""The flag `terms`, where the MT goes against the customer's glossary, and the fixes for it."""

from typing import ClassVar

from liveqe.events import Prediction
from liveqe.online.evidence import Evidence, Head
from liveqe.settings import Policy
lazy from liveqe.glossary.matching import check_terms


class Terms(Head):
    name: ClassVar = "terms"

    def answer(self, evidence: Evidence, policy: Policy, prediction: Prediction) -> None:
        example, segment = evidence.example, evidence.example.segment
        if example.glossaries:
            texts = segment.source, example.source, segment.mt, example.mt
            aligned = evidence.aligned[:-1] if len(example.source) else None
            reasons, fixes = check_terms(
                example.glossaries, *texts, segment.source_lang, segment.target_lang, aligned
            )
            prediction.reasons += reasons
            prediction.flags += ["terms"] * bool(reasons)
            prediction.suggestions += fixes
