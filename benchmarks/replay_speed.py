"""`liveqe replay --out` beside the plain loop of river and sacrebleu, and memory over long and wide logs."""

import multiprocessing
import resource
import statistics
import tempfile
import time
from itertools import chain, islice, repeat
from pathlib import Path

from msgspec.structs import replace

from benchmarks import reference
from benchmarks.common import LIVEQE, QT21, cpu_seconds, distinct, log_path, row, rows_of, table
from liveqe.engine.engine import Engine
from liveqe.engine.stored.shard import dump_shard
from liveqe.logs.log import Log
from liveqe.logs.reading import Row
from liveqe.settings import Settings
from liveqe.simulation.replay import replay


def rates(log, out):
    """One round: the plain loop's rows per CPU-second, then ours without and with a delay."""
    plain = reference.plain_loop(reference.read(log_path(log)))
    return plain, *(
        len(rows_of(log)) / cpu_seconds(LIVEQE, "replay", log_path(log), "--out", out, "--delay", d)
        for d in ("0", "50")
    )


def speed(rounds=3):
    table("Log", "Plain loop, rows per CPU-second", "`replay --out`", "Times", "Times with `--delay 50`")
    with tempfile.TemporaryDirectory() as folder:
        for log in (QT21[0], QT21[2]):
            found = [rates(log, Path(folder, "out")) for _ in range(rounds)]
            ratios = (statistics.median(each[k] / each[0] for each in found) for k in (1, 2))
            row(
                log,
                *(f"{statistics.median(each[k] for each in found):,.0f}" for k in (0, 1)),
                *(f"{r:.1f}" for r in ratios),
            )


def long_log():
    rows, engine, seconds = rows_of(QT21[0]), Engine(Settings()), []
    stream = distinct(rows, 10)
    for _ in range(10):
        part = [next(stream) for _ in rows]
        started = time.process_time()
        for _ in replay(engine, part):
            pass
        seconds.append(time.process_time() - started)
    (shard,) = engine.shards.values()
    size = sum(map(len, dump_shard(shard))) / 2**20
    return f"last tenth at {seconds[0] / seconds[-1]:.2f} of the first's rate; state {size:.0f} MiB; "


def pauses():
    """A table's growth would show in the longest row. The first 2,000 load kernels and languages."""
    engine, seconds = Engine(Settings()), []
    for each in distinct(rows_of(QT21[0]), 3):
        started = time.thread_time()
        engine.learn(each)
        seconds.append(time.thread_time() - started)
    return f"median {1e3 * statistics.median(seconds):.1f} ms, longest {1e3 * max(seconds[2_000:]):.0f} ms; "


def wide_log(field, count, each):
    rows = enumerate(islice(chain.from_iterable(repeat(Log([log_path(QT21[2])], Row))), count * each))
    spread = (replace(r, segment_id=str(n), **{field: f"n{n % count}"}) for n, (_, r) in rows)
    for _ in replay(Engine(), spread):
        pass
    return ""


def peak(work, *arguments):
    return work(*arguments) + f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MiB"


def memory():
    table("Replay", "Result")
    cases = {
        "272,990 distinct rows in one shard": (long_log,),
        "CPU time of one row, among 81,897": (pauses,),
        "1,000 shards of 50 post-edits": (wide_log, "tenant", 1_000, 50),
        "10,000 streams of 20 post-edits in one shard": (wide_log, "user", 10_000, 20),
    }
    for name, case in cases.items():
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            row(name, pool.apply(peak, case))


if __name__ == "__main__":
    speed()
    memory()
