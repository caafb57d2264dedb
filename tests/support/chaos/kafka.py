"""Faults of several workers and their broker."""

import signal
import time
from collections import Counter

from confluent_kafka import ConsumerGroupTopicPartitions, KafkaException, TopicPartition

from liveqe_services.kafka.client import Client
from liveqe_services.kafka.cluster import Cluster
from tests.support.chaos.forks import command
from tests.support.chaos.run import Run
from tests.support.events import reply
from tests.support.processes import Broker, wait_for
from tests.support.topics import administer, flags, values

KAFKA_FAULTS = (
    *("kill", "erase", "join", "import state", "freeze"),
    *("redeliver", "kill in checkpoint", "leave", "restart broker"),
)
PARTITIONS = 8


def _owned(server):
    return len(server.metric("liveqe_journal_lag_records"))


class _Run(Run):
    def __init__(self, folder, broker, rows, faults, checkpoint_events):
        self.broker, self.cluster = broker, Cluster(broker.hosts, f"chaos{time.time_ns()}")
        super().__init__(folder, rows, faults, flags(self.cluster), checkpoint_events)

    def begin(self):
        self.settle()
        self.adopt()

    def send(self):
        with Client(self.cluster) as client:
            for batch in self.paced(20):
                for row in batch:
                    client.send(row.segment())
                    client.send(reply(row))

    def deliver(self, edits):
        """Through Kafka, so that a rewind brings them again."""
        with Client(self.cluster) as client:
            for edit in edits:
                client.send(edit)
        wait_for(lambda: self._learned_from(edits[0].user) == 2, "the post-edit beside the imported one")

    def _learned_from(self, user):
        return sum(
            stream["post_edits"] for stream in self.call("GET", "/v1/streams") if stream["user"] == user
        )

    def settle(self):
        def settled():
            for server in self.servers:
                if not server.alive:  # as a supervisor would
                    self.own_exits += 1
                    server.start()
            return all(server.is_ready() for server in self.servers)

        while len(self.servers) < 2:
            self.start()
        wait_for(settled, "the workers", 300)

    def _owner(self):
        return self.random.choice(wait_for(lambda: list(filter(_owned, self.servers)), "an owner"))

    def kill(self):
        (server := self._owner()).kill()
        server.start()

    def kill_in_checkpoint(self):
        self.die_in_checkpoint(server := self._owner())
        server.start()

    def join(self):
        self.start()

    def leave(self, server=None):
        server = server or self._owner()
        assert server.end() == 0, server.log.read_text()
        self.servers.remove(server)

    def freeze(self):
        frozen = self._owner()
        frozen.process.send_signal(signal.SIGSTOP)
        others = [server for server in self.servers if server is not frozen]
        wait_for(lambda: sum(map(_owned, others)) == PARTITIONS, "the group to drop it")
        time.sleep(0.5)
        frozen.process.send_signal(signal.SIGCONT)

    def restart_broker(self):
        self.broker.end()
        self.broker.start()

    def import_state(self):
        self.adopt()

    def redeliver(self):
        """An operator rewinds the group on both inputs, by up to 300 events a partition."""

        def rewound():
            try:
                administer(self.cluster, "alter_consumer_group_offsets", [group])
            except KafkaException:  # it still counts a dead worker
                return False
            return True

        for server in self.servers[:]:
            self.leave(server)
        group = ConsumerGroupTopicPartitions(self.cluster.prefix)
        (committed,) = administer(self.cluster, "list_consumer_group_offsets", [group])
        places = [
            TopicPartition(place.topic, place.partition, max(0, place.offset - self.random.randrange(300)))
            for place in committed.topic_partitions
            if place.topic != self.cluster.topic("journal")
        ]
        group = ConsumerGroupTopicPartitions(self.cluster.prefix, places)
        wait_for(rewound, "the group to be empty")

    def verify(self):
        self.check_streams()
        assert all(server.end() == 0 for server in self.servers)
        tenants = {row.tenant for row in self.rows}
        for name, field in (("predictions", "hter"), ("labels", "predicted_hter")):
            found = [value for value in values(self.cluster, name) if value["tenant"] in tenants]
            outputs = {(value["segment_id"], value["prediction_id"], value[field]) for value in found}
            assert Counter(output[0] for output in outputs) == Counter(row.segment_id for row in self.rows), (
                name
            )
        assert not values(self.cluster, "rejected")
        command(self.folder, "state", "export", self.folder / "served", *self.place)
        command(self.folder, "state", "export", self.folder / "replayed", "--from-journal", *self.place)
        assert (self.folder / "served").read_bytes() == (self.folder / "replayed").read_bytes()


def on_kafka(folder, rows, faults, checkpoint_events):
    broker = Broker(folder)
    try:
        return _Run(folder, broker, rows, faults, checkpoint_events)()
    finally:
        broker.kill()
