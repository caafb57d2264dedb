"""The TER edits that `suggested` saves, and whether `p` is calibrated.

Each row is predicted before it is learned.
"""

import random

import numpy as np
from sacrebleu.metrics import TER

from benchmarks.common import LOGS, QT21, row, rows_of, table
from liveqe.engine.engine import Engine
from liveqe.labels.ter import ter
from liveqe.settings import Settings
from liveqe.simulation.replay import replay

BINS = (0.25, 0.4, 0.55, 0.7, 0.85, 1.01)
SAMPLE = 300  # changed segments that sacrebleu counts too


def played(name, delay=0, rows=None):
    """Each row with its prediction."""
    rows = rows or rows_of(name)
    engine = Engine(Settings(tokenized=name in QT21))
    return [(r, prediction) for r, (prediction, _) in zip(rows, replay(engine, rows, delay), strict=True)]


def saved(r, text, tokenized):
    return ter(r.mt, r.post_edit, tokenized).edits - ter(text, r.post_edit, tokenized).edits


def savings(pairs, tokenized):
    gains = np.array([saved(r, p.suggested, tokenized) for r, p in pairs if p.suggested is not None])
    edits = sum(ter(r.mt, r.post_edit, tokenized).edits for r, _ in pairs)
    better, worse = int((gains > 0).sum()), int((gains < 0).sum())
    return (
        f"{gains.sum() / edits:.2%}",
        f"{len(gains) / len(pairs):.1%}",
        better,
        worse,
        f"{better / max(1, worse):.1f}",
    )


def calibration(pairs, tokenized):
    """In each bin: the mean `p`, the share of fixes that saved an edit by themselves, and their number."""
    fixes = [(r, fix) for r, prediction in pairs for fix in prediction.suggestions]
    p = np.array([fix.p for _, fix in fixes])
    helped = np.array([saved(r, r.mt[: f.start] + f.text + r.mt[f.end :], tokenized) > 0 for r, f in fixes])
    bins = [np.digitize(p, BINS) == k for k in range(1, len(BINS))]
    return [f"{p[b].mean():.2f} / {helped[b].mean():.2f} ({b.sum()})" if b.any() else "" for b in bins]


def independent(pairs, tokenized):
    """The edits saved on a sample, by our count and by sacrebleu's."""
    changed = [(r, p.suggested) for r, p in pairs if p.suggested is not None]
    sample, metric = (
        random.Random(0).sample(changed, min(SAMPLE, len(changed))),
        TER(normalized=not tokenized),
    )
    before, after = (
        metric.corpus_score(texts, [[r.post_edit for r, _ in sample]]).num_edits
        for texts in ([r.mt for r, _ in sample], [text for _, text in sample])
    )
    return sum(saved(r, text, tokenized) for r, text in sample), int(before - after)


def main():
    runs = {name: played(name) for name in LOGS}
    table(
        "Log", "Edits saved", "Segments changed", "Better", "Worse", "Ratio", "Sample: saved", "by sacrebleu"
    )
    for name, pairs in runs.items():
        row(name, *savings(pairs, name in QT21), *independent(pairs, name in QT21))
    table("Log, 50 rows late", "Edits saved", "Segments changed", "Better", "Worse", "Ratio")
    for name in LOGS:
        row(name, *savings(played(name, 50), name in QT21))
    table("Mean p / helped (fixes)", *(f"from {low}" for low in BINS[:-1]))
    for name, pairs in runs.items():
        row(name, *calibration(pairs, name in QT21))


if __name__ == "__main__":
    main()
