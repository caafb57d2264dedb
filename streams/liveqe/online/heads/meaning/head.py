"""Bars a segment in which a word has no counterpart on the other side, and names the word.

HTER measures effort, and one wrong word costs next to none. So this has its own network, which has learned
to tell what editors deliver from damaged copies of it. It does not learn online: its signals do.
"""

from collections.abc import Iterator
from typing import ClassVar, Literal

from liveqe.compiled import Array
from liveqe.events import Prediction, Reason
from liveqe.online.evidence import NOTHING, Evidence, Head
from liveqe.online.example import Example
from liveqe.online.heads.meaning.framing import framing
from liveqe.online.heads.meaning.support import fit_of, support
from liveqe.online.starting import shipped
from liveqe.settings import Policy
from liveqe.text.scanner import END, START

HIDDEN = (32, 16)
OUTPUTS = ("alone", "swapped")
MAX_ODDS = 3.0  # that a segment is damaged rather than whole, if both were as likely
WHOLE_ODDS = 30.0  # that a real segment, which looks fit to accept, is whole
MIN_BLAME = 0.2  # a word's share of those odds, for it to be named beside the worst


def harm(p: Array, source_words: int) -> tuple[float, Array]:
    """The odds that a segment is damaged, and each output's share in them.

    Either one word lacks its counterpart, or one on each side has been swapped for another.
    """
    odds = p / ((1 + 1e-6 - p) * len(p))
    source, mt = odds[:source_words, 1], odds[source_words:, 1]
    of_source, of_mt = source.sum(), mt.sum()
    total = float(odds[:, 0].sum() + of_source * of_mt)
    source *= of_mt
    mt *= of_source
    return total, odds / total


class Meaning(Head):
    name: ClassVar = "meaning"

    def answer(self, evidence: Evidence, policy: Policy, prediction: Prediction) -> None:
        example, evidence.harm = evidence.example, NOTHING
        if not (evidence.worth_reading and len(example.mt)):
            return
        rows, whole = support(evidence)
        odds, shares = harm(shipped()[self.name].forward(rows, whole)[0], len(example.source))
        blame = shares.sum(1)
        evidence.harm = blame[: len(example.source)] * (odds / (odds + WHOLE_ODDS))
        if span := framing(example, fit_of(rows[len(example.source) :])):
            prediction.reasons.append(
                Reason("extra_text", "This seems to be no part of the translation.", "mt", *span)
            )
        elif odds > MAX_ODDS:
            prediction.reasons += _blamed(example, blame)


def _blamed(example: Example, blame: Array) -> Iterator[Reason]:
    """The most doubtful word, and that of the other side if it is doubtful too."""
    words, segment = len(example.source), example.segment
    sides: tuple[tuple[Literal["source", "mt"], str, Array, Array, str], ...] = (
        ("source", segment.source, example.source, blame[:words], "translation"),
        ("mt", segment.mt, example.mt, blame[words:], "source"),
    )
    for side, text, tokens, own, other in sides:
        if len(own) and own.max() >= min(MIN_BLAME, blame.max()):
            start, end = tokens[own.argmax(), START : END + 1].tolist()
            yield Reason(
                "meaning",
                f"“{text[start:end]}” seems to have no counterpart in the {other}.",
                side,
                start,
                end,
            )
