"""`liveqe experiment`: Table 1 of Turchi et al. on its own data, and Tables 2 and 3 on other editors."""

import json
import subprocess

from benchmarks.common import LIVEQE, LOGS, data, log_path, row, table
from liveqe.simulation.experiment.models import MODELS


def experiment(*arguments):
    return json.loads(subprocess.check_output([LIVEQE, "experiment", *arguments, "--json"]))


def cells(results):
    """The mean over the results."""
    values = [[each["delta_hter"], *(each["mae"][name] for name in MODELS)] for each in results]
    return [f"{100 * sum(column) / len(column):.1f}" for column in zip(*values, strict=True)]


def main():
    table("Training rows", *MODELS)
    for result in experiment(data() / "wmt12_en-es", "--pair", "en-es")["results"]:
        row(result["train"], *cells([result])[1:])
    table("Log", "Change", "ΔHTER", *MODELS)
    related = {}
    for log in LOGS:
        found, groups = experiment(log_path(log), "--shuffles", "0"), {}
        for each in found["results"]:
            kind = "alike editors" if " sim" in each["train"] else "radical and conservative"
            groups.setdefault(kind if each["table"] == "user change" else "editor and domain", []).append(
                each
            )
        for name, results in groups.items():
            row(log, name, *cells(results))
        related[log] = found["delta_hter_correlations"]
    table("Correlation of ΔHTER with MAE", *MODELS)
    for log, values in related.items():
        row(log, *(f"{values[name]:.2f}" for name in MODELS))


if __name__ == "__main__":
    main()
