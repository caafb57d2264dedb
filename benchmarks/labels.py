"""TER: agreement with MLQE-PE's gold labels, and speed beside sacrebleu. OSVR: an update beside a refit."""

import random
import tempfile
import time
from pathlib import Path

from benchmarks.common import LIVEQE, cpu_seconds, data, row, table
from liveqe.labels.ter import ter
from liveqe.logs.lines import read_together


def gold_rows():
    prefixes = sorted((data() / "mlqe-pe").glob("*/*.mt"))
    return [
        line
        for mt in prefixes
        for line in read_together(*(mt.with_suffix(s) for s in (".mt", ".pe", ".hter", ".tags")))
    ]


def disagreements(rows):
    """(row, whether HTER differs, whether a tag does)."""
    found = []
    for mt, post_edit, hter, tags in rows:
        ours, gold = ter(mt, post_edit, tokenized=True), tags.split()
        differences = abs(ours.hter - float(hter)) > 1e-5, (ours.tags, ours.gaps) != (gold[1::2], gold[::2])
        if any(differences):
            found.append(((mt, post_edit, hter, tags), *differences))
    return found


def seconds(work, items):
    started = time.process_time()
    for item in items:
        work(*item)
    return time.process_time() - started


def worst_segment():
    rng, words = random.Random(0), [str(n) for n in range(2_000)]
    pairs = [
        (words, words[::-1]),
        (["a", "b"] * 1_000, sorted(["a", "b"] * 1_000)),
        (words, [words[n ^ 1] for n in range(2_000)]),
    ]
    pairs += [
        (rng.choices(words[:size], k=2_000), rng.choices(words[:size], k=2_000))
        for size in (2, 3, 10, 50, 300)
    ]
    return max(seconds(ter, [(" ".join(a), " ".join(b))]) for a, b in pairs)


def osvr_speed_up():
    import numpy as np
    from sklearn.svm import SVR

    from liveqe.online.learners.osvr import OnlineSVR

    rng = np.random.default_rng(0)
    x = rng.normal(size=(2_000, 17))
    y = np.clip(0.3 + 0.1 * x[:, 0] + 0.15 * rng.normal(size=2_000), 0, 1)
    online, batch = OnlineSVR(0.1, 0.05, 0.02, budget=1_000), SVR(C=0.1, epsilon=0.05, gamma=0.02)
    seconds(online.learn_one, zip(x[:1_000], y[:1_000], strict=True))
    update = seconds(online.learn_one, zip(x[1_000:], y[1_000:], strict=True)) / 1_000
    return (
        seconds(batch.fit, [(x[n : n + 1_000], y[n : n + 1_000]) for n in range(0, 1_000, 50)]) / 20 / update
    )


def main():
    from sacrebleu.metrics import TER

    rows = gold_rows()
    pairs, found, peer = [line[:2] for line in rows], disagreements(rows), TER()
    table("Measure", "Result")
    row(
        "Rows that differ from gold: any, HTER, tags",
        f"{len(found)}, {sum(f[1] for f in found)}, {sum(f[2] for f in found)} of {len(rows):,}",
    )
    theirs = 7 * seconds(lambda mt, post_edit: peer.sentence_score(mt, [post_edit]), pairs[::7])
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("mt", "pe")]
        for file, lines in zip(files, zip(*pairs, strict=True), strict=True):
            file.write_text("\n".join(lines))
        for tokenized in (True, False):
            ours = seconds(ter, [(*pair, tokenized) for pair in pairs])
            command = cpu_seconds(LIVEQE, "ter", *files, *["--tokenized"] * tokenized)
            row(
                f"Times sacrebleu's rate, {'tokenised' if tokenized else 'raw'}: library, command",
                f"{theirs / ours:.0f}, {theirs / command:.0f}",
            )
    row("Worst segment of 2,000 tokens, seconds", worst_segment())
    row("OSVR with 1,000 samples: times faster than a refit", f"{osvr_speed_up():.0f}")


if __name__ == "__main__":
    main()
