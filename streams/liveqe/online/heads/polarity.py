"""Bars a segment that negates on one side only. That is one small edit, and the opposite meaning."""

from functools import partial
from typing import ClassVar

from liveqe.compiled import Array
from liveqe.events import Prediction, Reason
from liveqe.online.evidence import Evidence, Head
from liveqe.online.memory.aligner import read_alignment
from liveqe.online.memory.ngrams import read_ngrams
from liveqe.settings import Policy
from liveqe.text.languages import language
from liveqe.text.negation import negations
from liveqe.text.tokens import tokenize

FAMILIAR = 10  # times that a word has been met
RENDERS = 0.01  # the share of them in which it must have been aligned with the negation
_MESSAGES = {
    "source": "The source has a negation that the translation seems to lack.",
    "mt": "The translation has a negation that the source seems to lack.",
}


def _uses(vocabulary: Array, word: str) -> float:
    return read_ngrams(vocabulary, tokenize(word)).item(1, 0)


class Polarity(Head):
    name: ClassVar = "polarity"

    def answer(self, evidence: Evidence, policy: Policy, prediction: Prediction) -> None:
        if not evidence.worth_reading:
            return
        segment, (sources, targets) = evidence.example.segment, evidence.vocabularies
        source = negations(segment.source, language(segment.source_lang).name, partial(_uses, sources))
        mt = negations(segment.mt, language(segment.target_lang).name, partial(_uses, targets))
        if not (source and mt):
            return
        for side, (own, _), (sure, weak) in (("source", source, mt), ("mt", mt, source)):
            if len(own) > len(sure):
                negation = getattr(segment, side)[slice(*own[-1])]
                renderings = sum(_may_render(evidence, word, negation, side) for word in weak)
                if len(own) > len(sure) + renderings:
                    prediction.reasons.append(Reason("negation", _MESSAGES[side], side, *own[-1]))  # type: ignore[arg-type]


def _may_render(evidence: Evidence, word: str, negation: str, side: str) -> bool:
    """A familiar word does only if it has done so before: "unless" has, and "import" has not."""
    texts = tokenize(negation)[:1], tokenize(word)[:1]
    seen, pairs, *_ = read_alignment(evidence.translations[0], *(texts if side == "source" else texts[::-1]))
    count = seen.item(0, int(side == "source"))
    return count < FAMILIAR or pairs.item(0) > RENDERS * count
