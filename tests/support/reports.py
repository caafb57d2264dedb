"""Runs `liveqe replay` on some rows."""

import json

from tests.support.events import write_log
from tests.support.processes import liveqe


def replayed(folder, log, *flags, report=("json",)):
    """The report's figures, and the lines of --out. The log is `log.jsonl`, and the report `report.*`."""
    files = [part for ending in report for part in ("--report", folder / f"report.{ending}")]
    done = liveqe("replay", write_log(folder / "log.jsonl", log), *files, "--out", "-", *flags)
    figures = json.loads((folder / "report.json").read_text()) if report else None
    return figures, list(map(json.loads, done.stdout.splitlines()))
