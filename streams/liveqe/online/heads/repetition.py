"""Bars an MT that says something twice running, or loops, where the source does not."""

from typing import ClassVar

from liveqe.compiled import Array, kernel
from liveqe.events import Prediction, Reason
from liveqe.online.evidence import Evidence, Head
from liveqe.settings import Policy
from liveqe.text.scanner import END, PUNCTUATION, SHAPE, START, WORD

MIN_WORDS = 2  # one word may well stand twice, as in "die die", unless it is all that there is
MAX_GAP = 1  # tokens between a phrase and its repeat


class Repetition(Head):
    name: ClassVar = "repetition"

    def answer(self, evidence: Evidence, policy: Policy, prediction: Prediction) -> None:
        if not evidence.worth_reading:
            return
        mt = evidence.example.mt
        words, first, end = _longest_repeat(mt)
        enough = words >= MIN_WORDS or (words and 3 * (end - first) >= len(mt))
        if enough and words >= 2 * _longest_repeat(evidence.example.source)[0]:
            span = mt.item(first, START), mt.item(end - 1, END)
            prediction.reasons.append(Reason("repetition", "The translation repeats itself.", "mt", *span))


@kernel
def _longest_repeat(tokens: Array) -> tuple[int, int, int]:
    """The stretch with the most words that repeats what stands just before it: its words, start and end.

    Punctuation counts from its third time on.
    """
    most = first = end = 0
    for period in range(1, len(tokens) // 2 + 1 + MAX_GAP):
        run = words = 0
        for j in range(period, len(tokens)):
            same = tokens[j, WORD] == tokens[j - period, WORD]
            run = same * (run + 1)
            words = same * (words + (tokens[j, SHAPE] != PUNCTUATION or run >= 2 * period))
            if words > most and run + MAX_GAP >= period:
                most, first, end = words, j + 1 - run, j + 1
    return most, first, end
