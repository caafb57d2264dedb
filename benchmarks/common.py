"""What the benchmarks share: the public data, timing of commands, and Markdown tables."""

import os
import random
import resource
import subprocess
import sys
from functools import cache
from pathlib import Path

from msgspec.structs import replace

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

QT21 = ("qt21_en-de_smt", "qt21_en-de_nmt", "qt21_de-en_smt")
LOGS = (*QT21, "zouhar2021_en-cs")
PAIRS = ("en-de", "en-zh", "et-en", "ne-en", "ro-en", "ru-en", "si-en")
LIVEQE = str(Path(sys.executable).with_name("liveqe"))


def data():
    if "LIVEQE_DATA" not in os.environ:
        raise SystemExit("set LIVEQE_DATA to the public data's folder; docs/benchmarks.md says what it holds")
    return Path(os.environ["LIVEQE_DATA"])


def log_path(name):
    return data() / "logs" / f"{name}.jsonl.gz"


@cache
def rows_of(name):
    from liveqe.logs.log import Log
    from liveqe.logs.reading import Row

    return [row for _, row in Log([log_path(name)], Row)]


def distinct(rows, passes):
    """The rows again and again, with a fifth of the words renamed each time."""
    for turn in range(passes):
        rng = random.Random(turn)
        for n, r in enumerate(rows):
            renamed = {word: f"{turn}{word}" for word in f"{r.source} {r.mt}".split() if rng.random() < 0.2}
            texts = {
                f: " ".join(renamed.get(w, w) for w in getattr(r, f).split())
                for f in ("source", "mt", "post_edit")
            }
            yield replace(r, segment_id=f"{turn}-{n}", **texts)


def cpu_seconds(*command):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def table(*header):
    print("\n| " + " | ".join(header) + " |\n|" + "---|" * len(header))


def row(*cells):
    print(
        "| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |",
        flush=True,
    )
