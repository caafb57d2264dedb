"""How well `seconds` ranks and sums the real editing times, and how well `expected_hter` sums."""

import numpy as np
from scipy.stats import spearmanr

from benchmarks.common import LOGS, QT21, row, table
from benchmarks.suggestions import played
from liveqe.labels.ter import ter
from liveqe.online.times import cap
from liveqe.text.scanner import PUNCTUATION, SHAPE
from liveqe.text.tokens import tokenize

JOB = 500  # segments


def figures(pairs, tokenized):
    words = np.array([(tokenize(r.source, tokenized)[:, SHAPE] < PUNCTUATION).sum() for r, _ in pairs])
    real, predicted = np.array([(r.seconds, p.seconds) for r, p in pairs]).T
    capped = np.minimum(real, cap(words))
    jobs = [slice(start, start + JOB) for start in range(0, len(pairs) - JOB + 1, JOB)]
    errors = np.array([abs(predicted[job].sum() / capped[job].sum() - 1) for job in jobs])
    hter = np.mean([ter(r.mt, r.post_edit, tokenized).hter for r, _ in pairs])
    expected, median = np.mean([(p.expected_hter, p.hter) for _, p in pairs], axis=0) / hter - 1
    ranks = (float(spearmanr(each, real)[0]) for each in (predicted, words))
    return (
        *ranks,
        f"{(errors <= 0.1).sum()} of {len(jobs)}",
        f"{errors.max():.1%}",
        f"{expected:+.1%}",
        f"{median:+.1%}",
    )


def main():
    table(
        "Log", "Spearman", "by length", "Jobs within 10%", "Worst job", "Mean of `expected_hter`", "of `hter`"
    )
    for name in LOGS:
        row(name, *figures(played(name), name in QT21))


if __name__ == "__main__":
    main()
