"""100,000 events and 200 faults on each backend. It raises if anything is lost or learned twice."""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.common import QT21, row, rows_of, table
from tests.support import chaos

*QUICK, RESTART_BROKER = chaos.KAFKA_FAULTS
RUNS = {
    "embedded": (chaos.embedded, chaos.EMBEDDED_FAULTS * 40),
    "kafka": (chaos.on_kafka, [*(QUICK * 5)[1:], RESTART_BROKER] * 5),
}


def main(names=()):
    table("Backend", "Faults", "Result")
    for name in names or RUNS:
        run, faults = RUNS[name]
        with tempfile.TemporaryDirectory() as folder:
            done = run(Path(folder), chaos.spread(rows_of(QT21[0]), 50_000), faults, 1_500)
        kinds = ", ".join(f"{count} {fault}" for fault, count in Counter(faults).items())
        row(name, f"{len(faults)}: {kinds}", f"nothing lost; {done.own_exits} workers exited by themselves")


if __name__ == "__main__":
    main(sys.argv[1:])
