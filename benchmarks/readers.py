"""Each reader's rate beside the engine's on the same rows, and a million rows with their report."""

import csv
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from xml.sax.saxutils import escape

import msgspec
import openpyxl

from benchmarks.common import LIVEQE, QT21, distinct, row, rows_of, table
from liveqe.engine.engine import Engine
from liveqe.logs.log import Log
from liveqe.logs.reading import Reading, Row
from liveqe.simulation.replay import replay
from tests.support.events import write_log

FIELDS = ("segment_id", "source", "mt", "post_edit", "user", "seconds")
XLIFF_1 = (
    '<xliff><file source-language="en" target-language="de"><body>{}</body></file></xliff>',
    '<trans-unit id="{0}"><source>{1}</source><target state="final">{3}</target>'
    '<alt-trans origin="MT"><target>{2}</target></alt-trans></trans-unit>',
)
XLIFF_2 = (
    '<xliff srcLang="en" trgLang="de"><file>{}</file></xliff>',
    '<unit id="{0}"><matches><match ref="#s" type="mt"><target>{2}</target></match></matches>'
    '<segment id="s" state="final"><source>{1}</source><target>{3}</target></segment></unit>',
)
TMX = (
    '<tmx><header srclang="en"/><body>{}</body></tmx>',
    '<tu><tuv xml:lang="en"><seg>{1}</seg></tuv><tuv xml:lang="de"><seg>{2}</seg></tuv></tu>',
)


def files(folder, rows):
    """Each format's path, and its --before."""
    cells, book = [FIELDS, *([getattr(r, name) for name in FIELDS] for r in rows)], openpyxl.Workbook(True)
    with (folder / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows(cells)
    sheet = book.create_sheet()
    for each in cells:
        sheet.append(each)
    book.save(folder / "a.xlsx")
    for n, ending in enumerate(("src", "mt", "pe"), 1):
        (folder / f"a.{ending}").write_text("\n".join(each[n] for each in cells[1:]))
    for name, (whole, unit) in {"1.xlf": XLIFF_1, "2.xlf": XLIFF_2, "a.tmx": TMX}.items():
        (folder / name).write_text(
            whole.format("\n".join(unit.format(*map(escape, c[:4])) for c in cells[1:]))
        )
    write_log(folder / "a.jsonl", rows)
    names = {"JSON Lines": "a.jsonl", "CSV": "a.csv", "xlsx": "a.xlsx", "Parallel": "a", "XLIFF 1.2": "1.xlf"}
    found = {name: (folder / file, None) for name, file in (names | {"XLIFF 2": "2.xlf"}).items()}
    return found | {"XLIFF and a TMX `--before`": (folder / "1.xlf", folder / "a.tmx")}


def rate(items):
    started = time.process_time()
    return sum(1 for _ in items) / (time.process_time() - started)


def speed(folder):
    rows = rows_of(QT21[0])
    rate(replay(Engine(), rows[:100]))
    engine, found = rate(replay(Engine(), rows)), files(folder, rows)
    table("Times the engine's rate", *found)
    logs = (Log([path], Row, Reading("en-de", before=before)) for path, before in found.values())
    row(f"{engine:,.0f} rows a second", *(f"{max(rate(log), rate(log)) / engine:.1f}" for log in logs))


def long_report(folder):
    table("`replay --report` in one shard", "Peak memory", "Rows per CPU-second")
    for count in (100_000, 1_000_000):
        with (folder / "long.jsonl").open("wb") as file:
            rows = islice(distinct(rows_of(QT21[0]), 40), count)
            file.writelines(msgspec.json.encode(r) + b"\n" for r in rows)
        measured = (
            "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
            "used = resource.getrusage(resource.RUSAGE_CHILDREN); print(used.ru_maxrss, used[0] + used[1])"
        )  # from a small process, since a child's peak starts at its parent's size
        command = LIVEQE, "replay", folder / "long.jsonl", "--report", folder / "report.html"
        peak, seconds = map(
            float, subprocess.check_output([sys.executable, "-c", measured, *command]).split()
        )
        row(f"{count:,} rows", f"{peak / 1024:,.0f} MiB", f"{count / seconds:,.0f}")


if __name__ == "__main__":
    for case in (speed, long_report):
        if case.__name__ in (sys.argv[1:] or [case.__name__]):
            with tempfile.TemporaryDirectory() as scratch:
                case(Path(scratch))
