"""From `kill -9` to the next prediction, with few and with a million kept segments."""

import sys
import tempfile
import time
from itertools import batched
from pathlib import Path

from msgspec.structs import replace

from benchmarks.common import QT21, row, rows_of, table
from liveqe.engine import archive, keys
from liveqe.engine.engine import Engine
from liveqe.engine.join.segments import row_of
from liveqe.engine.stored.rows import Kept
from liveqe.engine.stored.units import Rows
from liveqe.engine.transfer import units_of
from liveqe_services.kafka.cluster import Cluster
from tests.support.events import reply
from tests.support.processes import Broker, Server, liveqe, wait_for
from tests.support.topics import flags

LEARNED, TAIL = 2_000, 1_000  # rows in the model; post-edits of old segments just before the kill


def kept(rows, number):
    return replace(rows[number % len(rows)], segment_id=f"kept-{number}")


def write_state(path, rows, count):
    """Scoring a million segments would take minutes, so these all get one made-up score."""
    engine = Engine()
    for each in rows[:LEARNED]:
        engine.learn(each)
    (stream, *_) = engine.streams()
    segments = (kept(rows, number).segment() for number in range(count))
    stored = (
        Kept(keys.prediction_id(each, 1), each, [0.2] * len(stream.learners), None, None, None)
        for each in segments
    )
    with path.open("wb") as file:
        writer = archive.Writer(file)
        writer.write(units_of(engine))
        writer.write(
            Rows([row_of(each, 0) for each in page]) for page in batched(stored, 1_000, strict=False)
        )
        writer.close()


def after_kill(victim, successor, rows, count):
    """The post-edits go to segments from all over the ledger, which is the worst case for the successor."""
    time.sleep(5)
    victim.post("post-edits", *(reply(kept(rows, number)) for number in range(0, count, count // TAIL)))
    started = time.monotonic()
    victim.kill()
    if successor is victim:
        victim.start()
    successor.ready().post("segments", rows[0].segment())
    seconds = time.monotonic() - started
    assert "hter" in successor.post("post-edits", reply(kept(rows, 1)))[0]
    successor.kill()
    return f"{seconds:.1f} s"


def in_a_folder(folder, rows, count):
    liveqe("state", "import", folder / "state", "--data", folder / "data")
    server = Server(folder, "--data", folder / "data").ready()
    return after_kill(server, server, rows, count)


def on_kafka(folder, rows, count):
    broker, servers = Broker(folder), []
    try:
        place = flags(Cluster(broker.hosts, "restart"))
        servers.append(Server(folder, *place, "--partitions", 1).ready())
        liveqe("state", "import", folder / "state", *place)
        time.sleep(5)
        servers.append(Server(folder, *place).ready())
        (owner,) = wait_for(lambda: [s for s in servers if s.metric("liveqe_waiting_post_edits")], "an owner")
        return after_kill(owner, servers[owner is servers[0]], rows, count)
    finally:
        for process in (*servers, broker):
            process.kill()


def main(counts):
    rows = rows_of(QT21[0])
    table("Kept segments", "Restart on a folder", "Takeover on Kafka")
    for count in counts:
        with tempfile.TemporaryDirectory() as name:
            write_state(Path(name, "state"), rows, count)
            row(f"{count:,}", *(case(Path(name), rows, count) for case in (in_a_folder, on_kafka)))


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or (10_000, 1_000_000))
