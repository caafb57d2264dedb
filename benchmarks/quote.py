"""How often a quote's range holds the hours that the job really took.

A log is replayed blind, a stretch at a time. Each stretch is first cut into jobs, and these are quoted from
what was learned before it.
"""

import sys
from collections import defaultdict
from itertools import batched, groupby
from statistics import fmean, median

from msgspec.structs import replace

from benchmarks.common import LOGS, row, rows_of, table
from liveqe.engine.engine import Engine
from liveqe.logs.log import Tally
from liveqe.online.times import cap
from liveqe.quote.job import Job
from liveqe.quote.rates import HOUR, Rates, count_words
from liveqe.simulation.replay import replay
from liveqe.text.tokens import tokenize

MAX_ROWS = 8_000
STRETCHES, SIZES = 10, (25, 200)
KINDS = "One editor, named", "One editor, not named", "Several editors, not named"


def stretches(rows):
    """Each stretch but the first, as its rows with their predictions for a named and an unnamed editor."""
    engine = Engine()
    for n, stretch in enumerate(batched(rows, -(-len(rows) // STRETCHES), strict=False)):
        if n:
            yield [
                (each, engine.score(each.segment()), engine.score(replace(each.segment(), user=None)))
                for each in stretch
            ]
        for _ in replay(engine, stretch, blind=True):
            pass


def jobs(stretch, size):
    by_editor = sorted(stretch, key=lambda each: each[0].user)
    for _, own in groupby(by_editor, lambda each: each[0].user):
        for job in batched(own, size, strict=False):
            if 2 * len(job) >= size:
                yield KINDS[0], [(each, named) for each, named, _ in job]
                yield KINDS[1], [(each, unnamed) for each, _, unnamed in job]
    for job in batched(stretch, size, strict=False):
        if 2 * len(job) >= size:
            yield KINDS[2], [(each, unnamed) for each, _, unnamed in job]


def outcome(scored):
    """Whether the range held the real hours, and how far it reached to each side."""
    job, seconds = Job(Rates()), {}
    for each, prediction in scored:
        job.add("job", each.segment(), prediction)
        most = cap(count_words(tokenize(each.source)))
        seconds.setdefault(
            (each.source, each.mt), min(each.seconds, most) * (prediction.decision != "accept")
        )
    total = job.quote(Tally()).total
    low, high = total["hours_range"]
    return low <= sum(seconds.values()) / HOUR <= high, (high - low) / 2 / (total["hours"] or 1)


def main(logs=LOGS):
    table("Log", "Segments a job", *KINDS)
    for log in logs:
        found = defaultdict(list)
        for stretch in stretches(rows_of(log)[:MAX_ROWS]):
            for size in SIZES:
                for kind, job in jobs(stretch, size):
                    found[size, kind].append(outcome(job))
        for size in SIZES:
            row(log, size, *(summary(found[size, kind]) for kind in KINDS))


def summary(outcomes):
    if not outcomes:
        return "–"
    held, reach = zip(*outcomes, strict=True)
    return f"{fmean(held):.0%} of {len(held)}, ±{median(reach):.0%}"


if __name__ == "__main__":
    main(sys.argv[1:] or LOGS)
