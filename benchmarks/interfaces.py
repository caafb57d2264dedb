"""CPU seconds through each interface, for few and many rows and for each kind of text.

Commands include their start. For HTTP and Kafka it is a running server's time, and `send`'s own.
"""

import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from benchmarks.common import LIVEQE, cpu_seconds, data, distinct, row, rows_of, table
from benchmarks.service import counter, cpu, workers
from liveqe.engine.engine import Engine
from liveqe.logs.log import Log
from liveqe.logs.reading import Reading, Row
from liveqe.settings import Settings
from tests.support.events import changed, reply, write_log
from tests.support.processes import Broker, Server
from tests.support.topics import flags

TEXTS = ("source", "mt", "post_edit")
PARAGRAPH = 10  # sentences
DEV_ROWS = 200


def rewritten(rows, rewrite):
    return [changed(rows[n], **{f: rewrite(n, f) for f in TEXTS}) for n in range(len(rows) - PARAGRAPH)]


def cases():
    """A name, the rows, how many of them, and whether they are tokenised."""
    latin = rows_of("qt21_de-en_smt")
    chinese = [r for _, r in Log([data() / "mlqe-pe/en-zh/train"], Row, Reading("en-zh"))]
    unspaced = rewritten(chinese, lambda n, f: getattr(chinese[n], f).replace(" ", " " * (f == "source")))
    long = rewritten(latin, lambda n, f: " ".join(getattr(r, f) for r in latin[n : n + PARAGRAPH]))
    yield from ((f"{count:,}", latin, count, False) for count in (1, 1_000))
    yield "100,000", distinct(latin, 4), 100_000, False
    yield "1,000 tokenised", latin, 1_000, True
    yield "1,000 Chinese", unspaced, 1_000, False
    yield "1,000 paragraphs", long[::PARAGRAPH], 1_000, False


def python(rows, tokenized):
    engine, events = Engine(Settings(tokenized)), [(r.segment(), reply(r)) for r in rows]
    started = time.process_time()
    for segment, edit in events:
        engine.predict(segment)
        engine.learn(edit)
    return time.process_time() - started


def served(server, log, count, *where):
    before, sender = cpu(server), cpu_seconds(LIVEQE, "send", log, *where)
    while counter(server, "liveqe_labels_total") < count:
        time.sleep(0.5)
    return f"{cpu(server) - before:.2f} + {sender:.2f}"


def commands(folder, log, count, split):
    """Each command's name and arguments. A later one reads what an earlier one wrote."""
    state, place, model = folder / "state", ("--data", folder / "imported"), folder / "model"
    yield "ter", (folder / "mt", folder / "post_edit", *split)
    yield "score", (log, *split)
    yield "replay --out", ("-", log, *split)
    yield "replay --report", (folder / "report.html", log, *split)
    yield "replay --state", (state, log, *split)
    yield "state show", (state,)
    yield "state import", (state, *place)
    yield "state export", (folder / "exported", *place)
    yield "forget", ("editor", *place)
    if count > 1:
        yield "train linear", ("--train", log, "--dev", folder / "dev.jsonl", "--out", model, *split)
        yield "evaluate", (model, log, *split)
        yield "experiment", (log, "--shuffles", "1", *split)


def measure(folder, broker, rows, tokenized):
    log, split = write_log(folder / "log.jsonl", rows), ["--tokenized"] * tokenized
    write_log(folder / "dev.jsonl", rows[:DEV_ROWS])
    for name in TEXTS:
        (folder / name).write_text("\n".join(getattr(r, name) for r in rows))
    for name, arguments in commands(folder, log, len(rows), split):
        yield f"`{name}`", f"{cpu_seconds(LIVEQE, *name.split(), *arguments):.2f}"
    yield "Python", f"{python(rows, tokenized):.2f}"
    server = Server(folder, "--data", folder / "served", *split).ready()
    try:
        yield "HTTP", served(server, log, len(rows), "--url", server.url)
    finally:
        server.kill()
    with workers(folder, broker, 1, *split) as (cluster, worker):
        yield "Kafka", served(worker, log, len(rows), *flags(cluster))


def main(names=()):
    python(rows_of("qt21_de-en_smt")[:50], False)
    print(f"\n`liveqe --help`: {cpu_seconds(LIVEQE, '--help'):.2f}")
    columns = {}
    with tempfile.TemporaryDirectory() as folder:
        broker = Broker(Path(folder))
        try:
            for name, rows, count, tokenized in cases():
                if not names or name in names:
                    rows = [changed(r, segment_id=str(n)) for n, r in enumerate(islice(rows, count))]
                    columns[name] = dict(measure(Path(tempfile.mkdtemp(dir=folder)), broker, rows, tokenized))
        finally:
            broker.kill()
    table("Rows", *columns)
    for interface in max(columns.values(), key=len):
        row(interface, *(column.get(interface, "") for column in columns.values()))


if __name__ == "__main__":
    main(sys.argv[1:])
