"""What a translation memory is worth to a shard that has no post-edits, and what it costs to import."""

import sys
import time

from benchmarks.common import QT21, distinct, row, rows_of, table
from benchmarks.outcome import Outcome
from liveqe.engine.engine import Engine
from liveqe.engine.stored.records import Pair
from liveqe.engine.stored.shard import dump_shard

LAST = 2_000


def studied(rows):
    """An engine that has the rows' sources and post-edits as its memory."""
    engine = Engine()
    for each in rows:
        engine.study(Pair(each.source_lang, each.target_lang, each.source, each.post_edit))
    return engine


def worth():
    table("The last 2,000 rows", "MAE, cold", "With the earlier rows as a memory")
    for log in QT21:
        rows = rows_of(log)
        row(log, *(f"{Outcome(rows[-LAST:], each).mae:.2f}" for each in (Engine(), studied(rows[:-LAST]))))


def large(passes=37):
    rows, started = rows_of(QT21[2]), time.process_time()
    (shard,) = studied(distinct(rows, passes)).shards.values()
    table("Units", "CPU seconds", "The shard, MiB")
    size = sum(map(len, dump_shard(shard))) / 2**20
    row(f"{passes * len(rows):,}", f"{time.process_time() - started:.0f}", f"{size:.0f}")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("worth", "large"):
        globals()[name]()
