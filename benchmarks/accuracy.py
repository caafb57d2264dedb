"""The adaptive model and our baselines beside the reference implementation of the 2014 method; MLQE-PE."""

import json
import subprocess
import sys

import numpy as np

from benchmarks import reference
from benchmarks.common import LIVEQE, LOGS, PAIRS, data, log_path, row, rows_of, table
from benchmarks.outcome import Outcome
from liveqe.engine.engine import Engine


def frozen_pearson(pair, part="test20", *options):
    folder = data() / "mlqe-pe" / pair
    command = [LIVEQE, "score", folder / part, "--warm-up", folder / "train", "--pair", pair, "--tokenized"]
    predicted = [
        json.loads(line)["hter"] for line in subprocess.check_output([*command, *options]).splitlines()
    ]
    return np.corrcoef(predicted, np.loadtxt(folder / f"{part}.hter"))[0, 1]


def main(logs=LOGS):
    baselines = []
    table(
        "Log",
        "2014 MAE",
        "MAE",
        "Ratio",
        "With `--delay 50`",
        "Pearson",
        "Word MCC",
        "MAE, first / second half",
    )
    for log in logs:
        rows = rows_of(log)
        ours, late = Outcome(rows), Outcome(rows, delay=50)
        theirs = reference.errors(reference.read(log_path(log)), ours.hter)
        halves = " / ".join(f"{half.mean():.2f}" for half in np.array_split(ours.errors, 2))
        row(
            log,
            f"{theirs['paper']:.2f}",
            f"{ours.mae:.2f}",
            ours.mae / theirs["paper"],
            late.mae / theirs["paper"],
            ours.pearson,
            ours.mcc,
            halves,
        )
        names = (("mean", "mean"), ("pa", "pa"), ("osvr", "svr"))
        baselines.append(
            (
                log,
                *(
                    f"{Outcome(rows, Engine(model=a)).mae:.2f} / {theirs[f'{b}, per stream']:.2f}"
                    for a, b in names
                ),
            )
        )
        first_seen = np.unique([r.source for r in rows], return_index=True)[1]
        if len(first_seen) < len(rows) / 2:
            pa = Outcome(rows, Engine(model="pa")).errors[first_seen].mean()
            print(
                f"{log}, {len(first_seen)} first-seen sources: "
                f"MAE {ours.errors[first_seen].mean():.2f}, PA {pa:.2f}",
                file=sys.stderr,
            )
    table("MAE, ours / reference", "`mean`", "`pa`", "`osvr`")
    for cells in baselines:
        row(*cells)


def mlqe_pe():
    table(*PAIRS, "Mean")
    found = [frozen_pearson(pair) for pair in PAIRS]
    row(*found, float(np.mean(found)))


if __name__ == "__main__":
    main(sys.argv[1:] or LOGS)
    mlqe_pe()
