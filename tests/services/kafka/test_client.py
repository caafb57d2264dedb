from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from liveqe import InvalidInput
from liveqe.errors import Unavailable
from liveqe.events import Rejected
from liveqe_services.kafka.client import Client
from tests.support.events import post_edit, rows, segment, write_log
from tests.support.processes import free_port, liveqe, wait_for
from tests.support.topics import create, flags, produce, size, values

pytestmark = pytest.mark.kafka


def rejection(reason):
    return msgspec.json.encode(Rejected(cause="invalid", reason=reason, origin=None, first_bytes="a" * 500))


def test_the_client_does_the_whole_loop(serve, cluster):
    serve(*flags(cluster)).ready()
    with Client(cluster) as client:
        client.send(post_edit())
        client.send(segment(metadata={"job": 7}))
        wait_for(lambda: size(cluster, "labels"), "the events to go out without a flush")
        (prediction,) = client.predictions("platform", idle_seconds=1)
        (label,) = client.labels("platform", idle_seconds=1)
        assert (prediction.metadata, label.prediction_id) == ({"job": 7}, prediction.prediction_id)
        assert list(client.predictions("platform", idle_seconds=1)) == []


def test_it_reads_all_four_codecs(cluster):
    create(cluster, "rejected")
    codecs = ["gzip", "snappy", "lz4", "zstd"]
    for codec in codecs:
        produce(cluster, "rejected", [rejection(codec)], codec)
    with Client(cluster) as client:
        assert [record.reason for record in client.rejected("platform", idle_seconds=1)] == codecs


@pytest.mark.timeout(60)
def test_idle_seconds_end_a_reader_that_has_no_partition(cluster):
    create(cluster, "rejected")
    with Client(cluster) as client, ThreadPoolExecutor(2) as pool:
        readers = [pool.submit(list, client.rejected("platform", idle_seconds=3)) for _ in range(2)]
        assert [reader.result() for reader in readers] == [[], []]


def test_a_record_that_the_caller_did_not_finish_comes_again(cluster):
    create(cluster, "rejected")
    produce(cluster, "rejected", [rejection("once more")])
    with Client(cluster) as client:
        assert [next(client.rejected("platform")).reason for _ in range(2)] == ["once more"] * 2


def test_what_cannot_be_sent_or_read_is_a_clear_error(cluster):
    with Client(cluster) as client:
        with pytest.raises(Unavailable, match="has a worker created it"):
            client.send(segment())
        with pytest.raises(Unavailable, match="has a worker created it"):
            next(client.labels("platform"))
        with pytest.raises(InvalidInput, match="surrogate"):
            client.send(segment(mt="\ud83d"))
        create(cluster, "segments", configs={"max.message.bytes": "1000"})
        client.send(segment(mt="a" * 2_000))
        with pytest.raises(Unavailable, match="not delivered"):
            client.flush()
        client.send(segment())
    assert len(values(cluster, "segments")) == 1


def test_no_broker_is_a_clear_error(tmp_path):
    done = liveqe(
        "send", write_log(tmp_path / "log.jsonl", rows(1)), "--kafka", f"127.0.0.1:{free_port()}", check=False
    )
    assert (done.returncode, "liveqe: Kafka at 127.0.0.1" in done.stderr) == (1, True)
