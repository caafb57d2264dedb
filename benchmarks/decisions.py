"""Calibration, and the share that is accepted at each risk."""

import sys

from benchmarks.common import LOGS, row, rows_of, table
from benchmarks.outcome import Outcome
from liveqe.engine.engine import Engine
from liveqe.settings import Policy, Settings


def main(logs=LOGS):
    calibration = []
    table("Log", "Risk", "Accepted", "Risk met", "Best in hindsight", "Blind: accepted", "Blind: risk met")
    for log in logs:
        for risk in (0.05, 0.1, 0.2):
            full, blind = (
                Outcome(rows_of(log), Engine(Settings(policy=Policy(risk))), blind=b) for b in (False, True)
            )
            shares = (
                full.acceptable.mean(),
                full.risk(),
                full.best_share(risk),
                blind.acceptable.mean(),
                blind.risk(),
            )
            row(log, f"{risk:.0%}", *(f"{share:.1%}" for share in shares))
        calibration.append((log, f"{full.coverage:.1%}", *full.calibration_errors))
    table("Log", "80% interval covers", "Calibration error of `p_no_edit`", "Of `p_bad`")
    for cells in calibration:
        row(*cells)


if __name__ == "__main__":
    main(sys.argv[1:] or LOGS)
