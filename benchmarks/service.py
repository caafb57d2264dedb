"""A worker on real Kafka: rate, latency, failover, and a million waiting segments."""

import asyncio
import gc
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import msgspec
import numpy as np
import psutil
import uvloop
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition

from benchmarks import reference
from benchmarks.common import QT21, log_path, row, rows_of, table
from liveqe_services.kafka.cluster import Cluster
from tests.support.events import changed, reply
from tests.support.processes import Broker, Server, wait_for
from tests.support.topics import flags, records

encode = msgspec.json.encode


@contextmanager
def workers(folder, broker, count=1, *options):
    cluster = Cluster(broker.hosts, f"bench{time.time_ns()}")
    servers = [Server(folder, *flags(cluster), *options) for _ in range(count)]
    try:
        yield cluster, *(server.ready() for server in servers)
    finally:
        for server in servers:
            server.kill()


def counter(server, name):
    return sum(value for _, value in server.metric(name))


def cpu(server):
    return sum(psutil.Process(server.process.pid).cpu_times()[:2])


async def _send(cluster, rows, rate=None, post_edits=True):
    """Each segment carries the time of its sending. A post-edit follows 50 rows after its segment."""
    async with AIOKafkaProducer(**cluster.client_options(), max_batch_size=2**18) as producer:
        started = time.monotonic()
        for n in range(len(rows) + 50):
            if rate and (ahead := started + n / rate - time.monotonic()) > 0:
                await asyncio.sleep(ahead)
            if n < len(rows):
                await producer.send(
                    cluster.topic("segments"),
                    encode(changed(rows[n].segment(), metadata=time.time())),
                    partition=n % 8,
                )
            if post_edits and n >= 50:
                await producer.send(cluster.topic("post-edits"), encode(reply(rows[n - 50])), partition=n % 8)


def send(*arguments, **options):
    uvloop.run(_send(*arguments, **options))


async def _latencies(cluster, rows, rate):
    class Sent(msgspec.Struct):
        metadata: float

    async with AIOKafkaConsumer(**cluster.client_options(), check_crcs=False) as consumer:
        consumer.assign([TopicPartition(cluster.topic("predictions"), n) for n in range(8)])
        await consumer.seek_to_end()
        sender, found = asyncio.create_task(_send(cluster, rows, rate)), []
        while len(found) < len(rows):
            batches, now = await consumer.getmany(timeout_ms=1_000), time.time()
            found += [
                (now, now - msgspec.json.decode(r.value, type=Sent).metadata)
                for batch in batches.values()
                for r in batch
            ]
        await sender
    return np.array(found)


def delays(cluster, rows, rate):
    """From the producer's call to the consumer's receipt: of all, and while a checkpoint is written."""
    times, seconds = uvloop.run(_latencies(cluster, rows, rate)).T
    ends = [
        r.timestamp()[1] / 1_000
        for r in records(cluster, "checkpoints", 0)
        if r.value() and r.key().startswith(b"head")
    ]
    during = np.any([(end - 2 < times) & (times < end) for end in [0, *ends]], axis=0)
    cells = [
        f"{1_000 * np.median(part):.1f} / {1_000 * np.percentile(part, 99):.0f} ms"
        for part in (seconds, seconds[during])
        if len(part)
    ]
    return "; in the 2 s that end a checkpoint ".join(cells)


def rows_per_cpu_second(cluster, server, rows):
    before = cpu(server)
    send(cluster, rows)
    while counter(server, "liveqe_labels_total") < len(rows):
        time.sleep(0.5)
    return len(rows) / (cpu(server) - before)


def throughput(folder, broker):
    rows, plain = rows_of(QT21[0]), reference.plain_loop(reference.read(log_path(QT21[0])))
    with workers(folder, broker) as (cluster, server):
        rate = rows_per_cpu_second(cluster, server, rows)
        row("Rows per CPU-second", f"{rate:,.0f}, or {rate / plain:.1f} times the plain loop's {plain:.0f}")
        for name in ("segments", "post-edits", "journal", "predictions", "labels"):
            size = sum(f.stat().st_size for f in (folder / "log").glob(f"{cluster.topic(name)}-*/*.log"))
            row(f"Bytes a row in `{name}`", f"{size / len(rows):,.0f}")


def latency(folder, broker):
    """It needs an idle machine. The shard has learned the whole log by the time the clock runs."""
    rows = rows_of(QT21[0])
    with workers(folder, broker) as (cluster, server):
        rate = rows_per_cpu_second(cluster, server, rows)
        for load, pace, count in (
            ("half load", rate / 2, None),
            ("a quarter", rate / 4, 5_000),
            ("light load", 50, 500),
        ):
            again = [changed(r, segment_id=f"{load}-{r.segment_id}") for r in rows[:count]]
            gc.freeze()  # or this process's own collections would count as latency
            row(f"Latency at {load}, {pace:.0f} rows a second: median / p99", delays(cluster, again, pace))


def failover(folder, broker):
    """The worst case: the dead worker's large shard has almost a checkpoint's worth of journal to replay."""
    rows = rows_of(QT21[0])
    with workers(folder, broker, 2) as (cluster, *servers):
        wait_for(
            lambda: all(len(s.metric("liveqe_waiting_post_edits")) == 4 for s in servers), "an even split"
        )
        send(cluster, rows[:15_100])
        wait_for(lambda: sum(counter(s, "liveqe_labels_total") for s in servers) == 15_100, "the first part")
        time.sleep(3)
        send(cluster, rows[15_100:] + [changed(r, document="more") for r in rows[:2_400]])
        wait_for(
            lambda: sum(counter(s, "liveqe_labels_total") for s in servers) == len(rows) + 2_400, "the rest"
        )
        survivor, victim = sorted(servers, key=lambda server: counter(server, "liveqe_labels_total"))
        victim.kill()
        started = time.monotonic()
        survivor.post("segments", rows[0].segment())
        row("From `kill -9` to the shard's next prediction", f"{time.monotonic() - started:.1f} s")


def waiting(folder, broker, total=1_000_000):
    rows = rows_of(QT21[0])
    with workers(folder, broker) as (cluster, server):
        rates = []
        for start in range(0, total, total // 10):
            before = cpu(server)
            send(
                cluster,
                [changed(rows[n % len(rows)], segment_id=str(n)) for n in range(start, start + total // 10)],
                post_edits=False,
            )
            while counter(server, "liveqe_predictions_total") < start + total // 10:
                time.sleep(0.5)
            rates.append(1 / (cpu(server) - before))
        peak = (
            int(Path(f"/proc/{server.process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
        )
        row(
            f"{total:,} segments waiting",
            f"peak {peak:.0f} MiB; the last tenth at {rates[-1] / rates[0]:.2f} of the first's rate",
        )
        assert "hter" in server.post("post-edits", changed(reply(rows[0]), segment_id="0"))[0]


def main(names=()):
    table("Measure", "Result")
    for case in (throughput, latency, failover, waiting):
        if not names or case.__name__ in names:
            with tempfile.TemporaryDirectory() as folder:
                broker = Broker(Path(folder))
                try:
                    case(Path(folder), broker)
                finally:
                    broker.kill()


if __name__ == "__main__":
    main(sys.argv[1:])
