"""What production skips at each risk, and calibration."""

import sys

from benchmarks.common import LOGS, row, rows_of, table
from benchmarks.outcome import Outcome
from liveqe.engine.engine import Engine
from liveqe.settings import Policy, Settings


def main(logs=LOGS):
    """Hindsight and calibration are of a replay that learns from every row."""
    calibration = []
    table("Log", "Risk", "Segments skipped", "Real error rate", "Best in hindsight")
    for log in logs:
        full = Outcome(rows_of(log))
        for risk in (0.05, 0.1, 0.2):
            blind = Outcome(rows_of(log), Engine(Settings(policy=Policy(risk))), blind=True)
            shares = blind.accepted.mean(), blind.risk(), full.best_share(risk)
            row(log, f"{risk:.0%}", *(f"{share:.1%}" for share in shares))
        calibration.append((log, f"{full.coverage:.1%}", *full.calibration_errors))
    table("Log", "80% interval covers", "Calibration error of `p_no_edit`", "Of `p_bad`")
    for cells in calibration:
        row(*cells)


if __name__ == "__main__":
    main(sys.argv[1:] or LOGS)
