"""The report's figures, as they go into its JSON and its page."""

from typing import Any, NamedTuple

import numpy as np

from liveqe.logs.log import Tally
from liveqe.online.adaptive import Adaptive
from liveqe.settings import Settings
from liveqe.simulation.report.findings import IDLE_ALLOWANCE, RISKS, Example, Findings, Totals

REPORT_VERSION = 1
CORRECTIONS = 15

Figures = dict[str, Any]


class Circumstances(NamedTuple):
    """How the replay was run, and what a post-edited word costs."""

    files: list[str]
    tally: Tally
    settings: Settings
    blind: bool
    timed: bool
    delay: int
    word_rate: float | None
    currency: str


def figures(findings: Findings, run: Circumstances) -> Figures:
    def group(kind: str) -> dict[str, Figures]:
        found = sorted((-sums[0], name) for (own, name), sums in findings.totals.items() if own == kind)
        return {
            name: _summary(Totals(*findings.totals[kind, name].tolist()), run.word_rate) for _, name in found
        }

    origins = group("origin")
    headline = origins.pop("mt", None) or _summary(Totals(*[0.0] * len(Totals._fields)), run.word_rate)
    return {
        "version": REPORT_VERSION,
        "run": run._asdict()
        | {"repeats": findings.repeats, "max_seconds": [IDLE_ALLOWANCE, findings.scope.max_seconds_per_word]},
        "headline": headline,
        "apart": origins,
        "by_risk": [
            {"risk": risk, "word_share": _share(words, headline["words"]), "risk_met": _share(over, accepted)}
            for risk, (accepted, words, over) in zip(RISKS, findings.by_risk.tolist(), strict=True)
        ],
        "learning_curves": _curves(findings),
        **{f"{kind}s": group(kind) for kind in ("editor", "domain", "engine")},
        "calibration": {
            name: [{"cases": int(n), "predicted": said / n, "real": real / n} for n, said, real in bins if n]
            for name, bins in zip(("hter", "p_no_edit", "p_bad"), findings.calibration.tolist(), strict=True)
        },
        "corrections": [
            {"mt": old, "post_edit": new, "times": times}
            for (old, new), times in findings.corrections.most_common(CORRECTIONS)
            if times > 1
        ],
        "samples": [
            _sample(example)
            for decision in ("accept", "light_edit", "full_edit")
            for example in findings.examples.get(decision, ())
        ],
    }


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _summary(totals: Totals, word_rate: float | None) -> Figures:
    return {
        **{
            name: int(getattr(totals, name))
            for name in ("rows", "words", "timed_rows", "accepted", "accepted_words")
        },
        "mean_hter": _share(totals.hter, totals.rows),
        "mae": _share(totals.error, totals.rows),
        "word_share": _share(totals.accepted_words, totals.words),
        "risk_met": _share(totals.over_limit, totals.accepted),
        "hours": totals.seconds / 3_600 if totals.timed_rows else None,
        "hours_saved": totals.accepted_seconds / 3_600 if totals.timed_rows else None,
        "money_saved": None if word_rate is None else word_rate * totals.accepted_words,
    }


def _curves(findings: Findings) -> list[Figures]:
    steps = zip(np.cumsum(findings.curves[:, 0]).tolist(), findings.curves.tolist(), strict=True)
    return [
        {
            "rows": int(seen),
            "mae": {name: error / rows for name, error in zip(Adaptive.learners, errors, strict=True)},
        }
        for seen, (rows, *errors) in steps
        if rows
    ]


def _sample(example: Example) -> Figures:
    """`pieces` is the MT cut into its words and what lies between them."""
    _, row, prediction, label = example
    mt, pieces, end = row.mt or "", [], 0
    for word, tag in zip(prediction.words or (), label.tags, strict=True):
        pieces += [
            {"text": mt[end : word.start], "predicted": False, "edited": False},
            {"text": word.text, "predicted": word.tag == "BAD", "edited": tag == "BAD"},
        ]
        end = word.end
    return {
        **{
            name: getattr(row, name)
            for name in ("segment_id", "source_lang", "target_lang", "source", "post_edit")
        },
        "decision": prediction.decision,
        "predicted_hter": prediction.hter,
        "hter": label.hter,
        "pieces": [piece for piece in pieces if piece["text"]],
    }
