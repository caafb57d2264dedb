"""CPU seconds through each interface, for few and many rows and for each kind of text.

Commands include their start. For HTTP and Kafka it is a running server's time, and `send`'s own.
"""

import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from benchmarks.common import LIVEQE, cpu_seconds, data, row, rows_of, table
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


def rewritten(rows, rewrite):
    return [changed(rows[n], **{f: rewrite(n, f) for f in TEXTS}) for n in range(len(rows) - PARAGRAPH)]


def cases():
    """A name, the rows to repeat, how many, and whether they are tokenised."""
    latin = rows_of("qt21_de-en_smt")
    chinese = [r for _, r in Log([data() / "mlqe-pe/en-zh/train"], Row, Reading("en-zh"))]
    unspaced = rewritten(chinese, lambda n, f: getattr(chinese[n], f).replace(" ", " " * (f == "source")))
    long = rewritten(latin, lambda n, f: " ".join(getattr(r, f) for r in latin[n : n + PARAGRAPH]))
    yield from ((f"{count:,}", latin, count, False) for count in (1, 1_000, 100_000))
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


def measure(folder, broker, rows, tokenized):
    log, split = write_log(folder / "log.jsonl", rows), ["--tokenized"] * tokenized
    for name in TEXTS:
        (folder / name).write_text("\n".join(getattr(r, name) for r in rows))
    commands = ("ter", folder / "mt", folder / "post_edit"), ("score", log), ("replay", log, "--out", "-")
    commands += (("replay", log, "--report", folder / "report.html"),)
    for seconds in (*(cpu_seconds(LIVEQE, *each, *split) for each in commands), python(rows, tokenized)):
        yield f"{seconds:.2f}"
    server = Server(folder, "--data", tempfile.mkdtemp(dir=folder), *split).ready()
    try:
        yield served(server, log, len(rows), "--url", server.url)
    finally:
        server.kill()
    with workers(folder, broker, 1, *split) as (cluster, worker):
        yield served(worker, log, len(rows), *flags(cluster))


def main(names=()):
    python(rows_of("qt21_de-en_smt")[:50], False)
    print(f"\n`liveqe --help`: {cpu_seconds(LIVEQE, '--help'):.2f}")
    table("Rows", "`ter`", "`score`", "`replay --out`", "`replay --report`", "Python", "HTTP", "Kafka")
    with tempfile.TemporaryDirectory() as folder:
        broker = Broker(Path(folder))
        try:
            for name, rows, count, tokenized in cases():
                if not names or name in names:
                    rows = [changed(r, segment_id=str(n)) for n, r in enumerate(islice(cycle(rows), count))]
                    row(name, *measure(Path(folder), broker, rows, tokenized))
        finally:
            broker.kill()


if __name__ == "__main__":
    main(sys.argv[1:])
