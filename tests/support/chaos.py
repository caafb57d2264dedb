"""Sends a log while servers are killed, frozen and replaced, and checks that nothing was lost or
learned twice.
"""

import random
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx

from liveqe_services.kafka.client import Client
from liveqe_services.kafka.cluster import Cluster
from tests.support.events import changed, reply
from tests.support.processes import FAULTY, Server, liveqe, wait_for
from tests.support.topics import flags, values

KAFKA_FAULTS = ("kill", "kill in checkpoint", "join", "leave", "freeze", "restart broker")
EMBEDDED_FAULTS = ("kill", "kill in checkpoint")
SHARDS = 6


def spread(rows, count):
    """`count` rows with ids of their own, over several tenants."""
    return [
        changed(rows[n % len(rows)], segment_id=str(n), tenant=f"tenant-{n % SHARDS}") for n in range(count)
    ]


class Chaos:
    def __init__(self, folder, rows, faults, place, checkpoint_events):
        self.folder, self.rows, self.faults, self.place = folder, rows, faults, place
        self.options = (
            *place,
            "--checkpoint-events",
            checkpoint_events,
            "--checkpoint-seconds",
            5,
            "--grace-seconds",
            20,
        )
        self.servers, self.random = [], random.Random(0)
        self.done = 0  # faults; the log is sent at their pace
        self.over = threading.Event()
        self.own_exits = 0

    def start(self):
        self.servers.append(
            Server(self.folder, *self.options, program=FAULTY, env={"FAULTS": str(self.folder)})
        )
        return self.servers[-1]

    def paced(self, size):
        """Slices of the log. Each fault has a share of its own, sent over a few seconds."""
        share = len(self.rows) / (len(self.faults) + 1)
        for start in range(0, len(self.rows), size):
            while start > share * (self.done + 1) and not self.over.is_set():
                time.sleep(0.05)
            if self.over.is_set():
                return
            time.sleep(4 * size / share)
            yield self.rows[start : start + size]

    def strike(self, fault, server):
        if fault == "kill in checkpoint":
            (self.folder / f"die-{server.process.pid}").touch()
            wait_for(lambda: self.stir() and not server.alive, "a checkpoint")
        else:
            server.kill()

    def stir(self):
        """Gives every partition something to checkpoint."""
        for server in self.servers:
            try:
                server.http.get("/v1/streams", timeout=1)
            except httpx.TransportError:
                continue
        return True

    def run(self, send, inflict, verify):
        try:
            with ThreadPoolExecutor(1) as pool:
                sender = pool.submit(send)
                try:
                    for fault in self.faults:
                        time.sleep(self.random.uniform(0.5, 3))
                        inflict(fault)
                        self.done += 1
                    sender.result()
                finally:
                    self.over.set()
            verify()
        finally:
            for server in self.servers:
                server.kill()

    def check_streams(self, server):
        expected = Counter((row.tenant, row.user) for row in self.rows)
        wait_for(
            lambda: server.http.get("/v1/streams").is_success and server.learned() >= len(self.rows),
            "all post-edits",
            600,
        )
        assert {(s["tenant"], s["user"]): s["post_edits"] for s in server.streams()} == expected


def on_kafka(folder, broker, rows, faults, checkpoint_events):
    cluster = Cluster(broker.hosts, f"chaos{time.time_ns()}")
    chaos = Chaos(folder, rows, faults, flags(cluster), checkpoint_events)

    def send():
        with Client(cluster) as client:
            for batch in chaos.paced(20):
                for row in batch:
                    client.send(row.segment())
                    client.send(reply(row))

    def inflict(fault):
        server = chaos.random.choice(
            [server for server in chaos.servers if server.metric("liveqe_journal_lag_records")]
        )
        if fault == "join":
            chaos.start()
        elif fault == "leave":
            assert server.end() == 0, server.log.read_text()
            chaos.servers.remove(server)
        elif fault == "freeze":
            server.process.send_signal(signal.SIGSTOP)
            others = [other for other in chaos.servers if other is not server]
            wait_for(
                lambda: sum(len(o.metric("liveqe_journal_lag_records")) for o in others) == 8,
                "the group to drop it",
            )
            time.sleep(2)
            server.process.send_signal(signal.SIGCONT)
        elif fault == "restart broker":
            broker.end()
            broker.start()
        else:
            chaos.strike(fault, server)
            server.start()
        if len(chaos.servers) < 2:
            chaos.start()
        wait_for(settled, "the workers", 300)

    def settled():
        for server in chaos.servers:
            if not server.alive:  # as a supervisor would
                chaos.own_exits += 1
                server.start()
        return all(server.is_ready() for server in chaos.servers)

    def verify():
        chaos.check_streams(chaos.servers[0])
        assert all(server.end() == 0 for server in chaos.servers)
        for name, field in (("predictions", "hter"), ("labels", "predicted_hter")):
            outputs = {(v["segment_id"], v["prediction_id"], v[field]) for v in values(cluster, name)}
            assert Counter(segment_id for segment_id, _, _ in outputs) == Counter(
                row.segment_id for row in rows
            ), name
        assert not values(cluster, "rejected")
        liveqe("state", "export", folder / "served", *chaos.place)
        liveqe("state", "export", folder / "replayed", "--from-journal", *chaos.place)
        assert (folder / "served").read_bytes() == (folder / "replayed").read_bytes()

    for server in (chaos.start(), chaos.start()):
        server.ready()
    chaos.run(send, inflict, verify)
    return chaos


def embedded(folder, rows, faults, checkpoint_events):
    """The client repeats a request that got no answer, as the docs tell it to."""
    chaos = Chaos(folder, rows, faults, ("--data", folder / "data"), checkpoint_events)
    server, labels = chaos.start().ready(), []

    def post(kind, events):
        while not chaos.over.is_set():
            try:
                return server.post(kind, *events)
            except httpx.TransportError:
                time.sleep(0.2)
        return []

    def send():
        for batch in chaos.paced(20):
            post("segments", [row.segment() for row in batch])
            labels.extend(post("post-edits", [reply(row) for row in batch]))

    def inflict(fault):
        chaos.strike(fault, server)
        server.start()
        server.ready()

    def verify():
        chaos.check_streams(server)
        assert [label["segment_id"] for label in labels] == [row.segment_id for row in rows]
        answered = sum(abs(label["hter"] - label["predicted_hter"]) for label in labels)
        assert abs(sum(s["mae"] * s["post_edits"] for s in server.streams()) - answered) < 1e-6

    chaos.run(send, inflict, verify)
    return chaos
