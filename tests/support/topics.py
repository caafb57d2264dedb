"""Raw access to a test's topics, through a client that the workers do not use."""

import json

from kafka import KafkaConsumer, KafkaProducer, TopicPartition


def flags(cluster):
    return "--kafka", cluster.hosts, "--topic-prefix", cluster.prefix


def records(cluster, name, *partitions):
    """All that a topic holds now."""
    consumer = KafkaConsumer(
        **cluster.client_options(),
        enable_auto_commit=False,
        auto_offset_reset="earliest",
        check_crcs=False,
        fetch_max_wait_ms=20,
    )
    try:
        topic = cluster.topic(name)
        places = [
            TopicPartition(topic, number) for number in partitions or consumer.partitions_for_topic(topic)
        ]
        consumer.assign(places)
        ends, found = consumer.end_offsets(places), []
        while any(consumer.position(place) < end for place, end in ends.items()):
            found += [record for batch in consumer.poll(200, 10_000).values() for record in batch]
        return found
    finally:
        consumer.close()


def values(cluster, name):
    return [json.loads(record.value) for record in records(cluster, name)]


def produce(cluster, name, raw_values, **options):
    producer = KafkaProducer(**cluster.client_options(), max_request_size=2**21)
    sent = [
        producer.send(cluster.topic(name), value=value, **{"key": b"any"} | options) for value in raw_values
    ]
    for delivery in sent:
        delivery.get(30)
    producer.close()
