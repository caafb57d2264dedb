"""Raw access to a test's topics, through librdkafka, which the workers do not use."""

import json
from contextlib import closing

from confluent_kafka import Consumer, ConsumerGroupTopicPartitions, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewPartitions, NewTopic, OffsetSpec

from tests.support.processes import wait_for


def flags(cluster):
    return "--kafka", cluster.hosts, "--topic-prefix", cluster.prefix


def _options(cluster):
    return {"bootstrap.servers": cluster.hosts, "log_level": 0}


def administer(cluster, method, *arguments):
    """Calls a method of the admin client, and returns its results."""
    admin = AdminClient(_options(cluster))
    return [future.result(30) for future in getattr(admin, method)(*arguments).values()]


def partitions(cluster, name):
    topic = cluster.topic(name)
    return list(AdminClient(_options(cluster)).list_topics(topic, 30).topics[topic].partitions)


def create(cluster, name, count=1, configs=None):
    administer(cluster, "create_topics", [NewTopic(cluster.topic(name), count, config=configs or {})])
    wait_for(lambda: partitions(cluster, name), "the topic")


def widen(cluster, name, count):
    administer(cluster, "create_partitions", [NewPartitions(cluster.topic(name), count)])
    wait_for(lambda: len(partitions(cluster, name)) == count, "the partitions")


def move_group(cluster, name, offset):
    """As an operator does, while the workers are stopped."""
    places = [TopicPartition(cluster.topic(name), 0, offset)]
    administer(
        cluster, "alter_consumer_group_offsets", [ConsumerGroupTopicPartitions(cluster.prefix, places)]
    )


def records(cluster, name, *numbers):
    """All that a topic holds now."""
    places = [TopicPartition(cluster.topic(name), n, -2) for n in numbers or partitions(cluster, name)]
    options = {"group.id": "unused", "enable.auto.commit": False, "enable.partition.eof": True}
    with closing(Consumer(_options(cluster) | options | {"fetch.wait.max.ms": 10})) as consumer:
        consumer.assign(places)
        found, ended = [], set()
        while len(ended) < len(places):
            for record in consumer.consume(10_000, 0.02):
                if record.error():
                    ended.add(record.partition())
                else:
                    found.append(record)
        return found


def size(cluster, name):
    ends = {TopicPartition(cluster.topic(name), n): OffsetSpec.latest() for n in partitions(cluster, name)}
    return sum(end.offset for end in administer(cluster, "list_offsets", ends))


def values(cluster, name):
    return [json.loads(record.value()) for record in records(cluster, name)]


def produce(cluster, name, raw_values, codec="none", **options):
    failures = []
    settings = {"compression.type": codec, "enable.idempotence": True, "message.max.bytes": 2**28}
    producer = Producer(_options(cluster) | settings | {"batch.size": 900_000})
    for value in raw_values:
        producer.produce(
            cluster.topic(name),
            value,
            **{"key": b"any"} | options,
            on_delivery=lambda error, _: error and failures.append(error),
        )
    assert (producer.flush(60), failures) == (0, [])
