"""Each format's rates beside the engine's, large files, a job from a state, and a million rows' report."""

import subprocess
import sys
import tempfile
import time
import zipfile
from itertools import cycle, islice
from pathlib import Path

import msgspec
import xlsxwriter

from benchmarks.common import LIVEQE, QT21, distinct, row, rows_of, table
from liveqe.engine.engine import Engine
from liveqe.events import Segment
from liveqe.logs.log import Log
from liveqe.logs.marks import Mark
from liveqe.logs.reading import Pair, Reading, Row
from liveqe.logs.scored import Output, jobs_in
from liveqe.simulation.replay import replay
from tests.logs.jobs import job
from tests.support.events import write_log

ROWS = 5_000
LARGE_BYTES = 200_000_000
FORMATS = {
    "JSON Lines": "job.jsonl",
    "CSV": "job.csv",
    "xlsx": "job.xlsx",
    "XLIFF 1.2": "job.xlf",
    "XLIFF 2": "job.xliff",
    "SDLXLIFF": "job.sdlxliff",
    "MXLIFF": "job.mxliff",
    "memoQ": "job.mqxliff",
    "PO": "job.po",
    "TMX": "job.tmx",
}
READING = Reading("en-de")
PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
    "used = resource.getrusage(resource.RUSAGE_CHILDREN); print(used.ru_maxrss, used[0] + used[1])"
)  # from a small process, since a child's peak starts at its parent's size


def write_job(path, rows):
    if path.suffix == ".jsonl":
        return write_log(path, rows)
    if path.suffix == ".xlsx":
        with xlsxwriter.Workbook(path, {"strings_to_formulas": False, "strings_to_urls": False}) as book:
            sheet = book.add_worksheet()
            for number, cells in enumerate([("source", "mt"), *((r.source, r.mt) for r in rows)]):
                sheet.write_row(number, 0, cells)
    else:
        path.write_bytes(job(path.name, [(r.source, r.mt) for r in rows]))
    return path


def mark(path, marks):
    with (out := path.with_stem("scored")).open("wb") as file:
        Output(out, jobs_in([path]), READING, False).write(iter(marks), file)


def seconds(work, *arguments):
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def drain(items):
    for _ in items:
        pass


def measure(*command):
    """Peak MiB and CPU seconds."""
    peak, spent = map(float, subprocess.check_output([sys.executable, "-c", PEAK, *command]).split())
    return peak / 1024, spent


def speed(folder):
    rows, engine = rows_of(QT21[0])[: 2 * ROWS], Engine()
    drain(replay(engine, rows[:ROWS]))
    predictions, rows = [engine.score(each.segment()) for each in rows[ROWS:]], rows[ROWS:]
    spent = seconds(drain, replay(engine, rows))
    table(f"Times the engine's {ROWS / spent:,.0f} rows a second", "Reading", "Writing")

    def ratio(work, *arguments):
        return f"{spent / min(seconds(work, *arguments) for _ in range(3)):.1f}"

    for name, file in FORMATS.items():
        path = write_job(folder / file, rows)
        log = Log([path], Segment, READING)
        marks = [Mark(place.at, each, p) for (place, each), p in zip(log, predictions, strict=True)]
        row(name, ratio(drain, log), ratio(mark, path, marks))
    row("TMX as a memory", ratio(drain, Log([folder / "job.tmx"], Pair)), "")
    both = Log([folder / "job.xlf"], Row, Reading(before=folder / "job.tmx"))
    row("XLIFF 1.2 and a TMX as `--before`", ratio(drain, both), "")


def mark_alone(path):
    """Reads and writes a job, with one prediction for all its segments."""
    prediction = Engine().score(rows_of(QT21[0])[0].segment())
    mark(path, (Mark(place.at, each, prediction) for place, each in Log([path], Segment, READING)))


def large(folder):
    table("A file of 200 MB, read and written", "Segments", "Peak memory")
    rows = rows_of(QT21[0])
    for name, file in FORMATS.items():
        size = write_job(folder / file, rows).stat().st_size
        if name == "xlsx":  # its size when it is unpacked
            with zipfile.ZipFile(folder / file) as parts:
                size = sum(part.file_size for part in parts.infolist())
        count = len(rows) * LARGE_BYTES // size
        path = write_job(folder / file, islice(distinct(rows, 99) if name == "xlsx" else cycle(rows), count))
        code = f"from benchmarks.readers import *; mark_alone(Path({str(path)!r}))"
        row(name, f"{count:,}", f"{measure(sys.executable, '-c', code)[0]:,.0f} MiB")
        for each in folder.iterdir():
            each.unlink()


def daily_job(folder):
    rows, state = rows_of(QT21[0]), folder / "history.state"
    path = write_job(folder / "job.sdlxliff", rows[-2_000:])
    log = write_log(folder / "history.jsonl", islice(distinct(rows[:-2_000], 5), 100_000))
    measure(LIVEQE, "replay", log, "--state", state, "--engine", "Acme")
    table("2,000 segments of SDLXLIFF, from a state of 100,000 rows", "CPU seconds", "Peak memory")
    command = LIVEQE, "score", path, "--state", state, "--out", path.with_stem("scored")
    for name, more in {"`--out`": (), "`--out` and `--report`": ("--report", folder / "quote.html")}.items():
        peak, spent = min((measure(*command, *more) for _ in range(3)), key=lambda each: each[1])
        row(name, f"{spent:.1f}", f"{peak:,.0f} MiB")


def long_report(folder):
    table("`replay --report` in one shard", "Peak memory", "Rows per CPU-second")
    for count in (100_000, 1_000_000):
        with (folder / "long.jsonl").open("wb") as file:
            rows = islice(distinct(rows_of(QT21[0]), 40), count)
            file.writelines(msgspec.json.encode(r) + b"\n" for r in rows)
        peak, spent = measure(LIVEQE, "replay", folder / "long.jsonl", "--report", folder / "report.html")
        row(f"{count:,} rows", f"{peak:,.0f} MiB", f"{count / spent:,.0f}")


if __name__ == "__main__":
    for case in (speed, large, daily_job, long_report):
        if case.__name__ in (sys.argv[1:] or [case.__name__]):
            with tempfile.TemporaryDirectory() as scratch:
                case(Path(scratch))
