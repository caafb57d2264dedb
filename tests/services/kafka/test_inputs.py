"""Whatever producers and operators do to the input topics."""

import asyncio
import subprocess
import time
from collections import Counter

import msgspec
import pytest
from aiokafka import TopicPartition
from confluent_kafka import Producer

from liveqe_services.kafka.configs import INPUTS
from liveqe_services.kafka.inputs import open_inputs
from liveqe_services.kafka.topics import open_topics
from tests.support.events import FIXED, MT, post_edit, rows, segment
from tests.support.processes import FAULTY, wait_for
from tests.support.topics import administer, create, flags, move_group, produce, records, size, values, widen

pytestmark = pytest.mark.kafka
encode = msgspec.json.encode
FRAME = b"\0\0\0\0\7"
LONG_AGO = 1_000_000_000_000


def send(cluster, *names, **options):
    produce(cluster, "segments", [encode(segment(segment_id=name)) for name in names], **options)


def predicted(cluster, last):
    """The ids of all predictions, once that of `last` is among them."""

    def found():
        names = [prediction["segment_id"] for prediction in values(cluster, "predictions")]
        return last in names and sorted(names)

    return wait_for(found, f"the prediction of {last}")


def test_bad_messages_are_rejected_and_the_worker_carries_on(serve, cluster, needs):
    needs("kcat", "kcat")
    worker = serve(*flags(cluster), program=FAULTY).ready()
    bad = [
        b"secret, not JSON",
        b"\xff\xfe",
        b"[]",
        b"",
        b'{"segment_id": "secret"}',
        None,
        b"x" * 1_500_000,
        FRAME + b"\x0cAvro",
        encode(segment(mt="secret " * 2_001)),
    ]
    produce(cluster, "segments", bad)
    produce(cluster, "segments", [b" " * 101_000_000], "zstd")
    kcat = "kcat", "-P", "-b", cluster.hosts, "-t", cluster.topic("segments"), "-k", "any"
    subprocess.run([*kcat, "-H", b"\xff=a"], input=encode(segment()), check=True)
    produce(cluster, "segments", [FRAME + encode(segment())])
    produce(cluster, "post-edits", [encode(post_edit("POISON secret")), FRAME + encode(post_edit())])
    wait_for(lambda: values(cluster, "labels"), "the label")
    wait_for(lambda: size(cluster, "rejected") >= len(bad) + 3, "the rejections")
    assert worker.end() == 0
    assert serve(*flags(cluster), program=FAULTY).ready().learned() == 1
    rejected = values(cluster, "rejected")
    assert Counter((r["cause"], r["origin"]["topic"]) for r in rejected) == {
        ("invalid", cluster.topic("segments")): len(bad) + 2,
        ("failed", cluster.topic("post-edits")): 1,
    }
    for reason in ("Avro", "over the limit of 400,000", "unpacks to more", "header's name"):
        assert any(reason in r["reason"] for r in rejected), reason
    assert "secret, not JSON" in [r["first_bytes"] for r in rejected]
    assert "secret" not in worker.log.read_text()


def test_aborted_transactions_are_not_read(serve, cluster):
    serve(*flags(cluster)).ready()
    producer = Producer({"bootstrap.servers": cluster.hosts, "transactional.id": cluster.prefix})
    producer.init_transactions(60)
    for n, row in enumerate(rows(6)):
        producer.begin_transaction()
        producer.produce(cluster.topic("post-edits"), encode(row), partition=0)
        producer.flush()
        producer.commit_transaction() if n % 2 else producer.abort_transaction()
    assert predicted(cluster, "6") == ["2", "4", "6"]


def test_a_redelivered_revision_does_not_come_back_after_a_reset(serve, cluster):
    worker = serve(*flags(cluster), "--partitions", 1).ready()
    produce(cluster, "segments", [encode(segment())])
    produce(cluster, "post-edits", [encode(post_edit(FIXED))])
    wait_for(lambda: worker.learned(), "the post-edit")
    worker.post("post-edits", post_edit(MT))
    assert worker.end() == 0
    move_group(cluster, "post-edits", 0)
    worker = serve(*flags(cluster)).ready()
    wait_for(
        lambda: sum(FIXED.encode() in record.value() for record in records(cluster, "journal")) == 2,
        "the redelivery",
    )
    worker.post("segments", segment(segment_id="after it"))
    assert worker.streams()[0]["mean_hter"] == 0


def test_no_new_event_vanishes_when_topics_and_offsets_change(serve, cluster):
    """The topic keeps the producer's timestamps, and they run backwards."""

    def recreate():
        administer(cluster, "delete_topics", [cluster.topic("segments")])
        create(cluster, "segments", configs={"retention.ms": "-1"})

    create(cluster, "segments", configs={"retention.ms": "-1"})
    send(cluster, "a0", "a1", "a2", timestamp=LONG_AGO)
    move_group(cluster, "segments", 2)
    worker = serve(*flags(cluster), "--partitions", 1).ready()
    assert (predicted(cluster, "a2"), worker.end()) == (["a2"], 0)

    move_group(cluster, "segments", 0)
    send(cluster, "a3", timestamp=LONG_AGO - 1)
    worker = serve(*flags(cluster)).ready()
    expected = ["a0", "a1", "a2", "a3"]
    assert predicted(cluster, "a3") == expected

    for names in (["b0"], ["c0", "c1", "c2"]):  # the new topic ends before, then after, the old position
        recreate()
        send(cluster, *names, timestamp=LONG_AGO - 2)
        expected += names
        assert predicted(cluster, names[-1]) == expected
    assert worker.end() == 0

    recreate()
    send(cluster, "d0", "d1", "d2", "d3", timestamp=LONG_AGO - 3)
    serve(*flags(cluster))
    assert predicted(cluster, "d3") == [*expected, "d0", "d1", "d2", "d3"]


def test_a_fetch_before_the_first_assignment_returns(cluster):
    async def fetched():
        async with open_topics(cluster) as topics:
            await topics.create(INPUTS, 1, 1)
            send(cluster, "1")
            async with open_inputs(cluster, topics) as inputs, asyncio.timeout(60):
                before = await inputs.fetch(10)
                inputs.assign({TopicPartition(cluster.topic("segments"), 0): None})
                while not (after := await inputs.fetch(10)):
                    pass
                return before, len(after)

    assert asyncio.run(fetched()) == ([], 1)


def test_a_new_partition_is_read_within_30_seconds(serve, cluster):
    """One of the two workers starts with no partition at all."""
    workers = [serve(*flags(cluster), "--partitions", 1).ready() for _ in range(2)]
    widen(cluster, "segments", 3)
    started = time.monotonic()
    send(cluster, "1", partition=1)
    send(cluster, "2", partition=2)
    assert predicted(cluster, "1") and predicted(cluster, "2") == ["1", "2"]
    assert time.monotonic() - started < 30
    assert [worker.end() for worker in workers] == [0, 0]
