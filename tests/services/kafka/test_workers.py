import gzip
import json
import subprocess
from collections import Counter
from itertools import batched, islice

import msgspec
import pytest
from confluent_kafka import TopicPartition

from liveqe import PostEdit
from tests.support import chaos
from tests.support.events import changed, post_edit, reply, rows, segment, write_log
from tests.support.processes import liveqe, wait_for
from tests.support.prometheus import Prometheus
from tests.support.topics import administer, flags, produce, records, size, values, widen

pytestmark = pytest.mark.kafka
encode = msgspec.json.encode


def two_workers(serve, cluster):
    workers = [serve(*flags(cluster)), serve(*flags(cluster))]
    for worker in workers:
        worker.ready()
    wait_for(lambda: all(len(w.metric("liveqe_waiting_post_edits")) == 4 for w in workers), "an even split")
    return workers


def test_librdkafka_writes_a_real_log_and_prometheus_shows_the_mae(serve, cluster, data, needs, tmp_path):
    needs("prometheus", "prometheus")
    with gzip.open(data / "logs/qt21_en-de_nmt.jsonl.gz") as file:
        log = [msgspec.json.decode(line, type=PostEdit) for line in islice(file, 4_000)]
    workers = two_workers(serve, cluster)
    prometheus = Prometheus(tmp_path, workers)

    def query(expression):
        return {labels.get("user"): value for labels, value in prometheus.query(expression)}

    try:
        for part, codec in zip(
            batched(log, 1_000, strict=True), ("gzip", "snappy", "lz4", "zstd"), strict=True
        ):
            produce(cluster, "segments", [encode(row.segment()) for row in part], codec, key=None)
            produce(cluster, "post-edits", [encode(reply(row)) for row in part], codec, key=None)
        wait_for(lambda: query("sum(liveqe_post_edits_total)") == {None: len(log)}, "all post-edits", 300)
        shown = query('liveqe_mae{learner="adaptive"}')
    finally:
        prometheus.kill()
    assert [worker.end() for worker in workers] == [0, 0]
    predictions, labels = values(cluster, "predictions"), values(cluster, "labels")
    assert len(predictions) == len(labels) == len({label["segment_id"] for label in labels}) == len(log)
    assert {(p["prediction_id"], p["hter"]) for p in predictions} == {
        (x["prediction_id"], x["predicted_hter"]) for x in labels
    }
    liveqe("state", "export", tmp_path / "replayed", "--from-journal", *flags(cluster))
    assert shown == {
        s["user"]: s["mae"]
        for s in json.loads(liveqe("state", "show", tmp_path / "replayed", "--json").stdout)
    }
    for user, mae in shown.items():
        errors = [abs(label["hter"] - label["predicted_hter"]) for label in labels if label["user"] == user]
        assert mae == pytest.approx(sum(errors) / len(errors))


def test_any_worker_answers_http_for_any_shard(serve, cluster):
    one, other = two_workers(serve, cluster)
    log = chaos.spread(rows(60), 60)
    long = [segment(segment_id=f"long{n}", tenant=f"tenant-{n % 6}", mt="wort " * 2_000) for n in range(60)]
    assert [len(answer["words"]) for answer in one.post("segments", *long)] == [2_000] * 60
    predictions = one.post("segments", *(row.segment() for row in log))
    labels = other.post("post-edits", *map(reply, log))
    assert [label["prediction_id"] for label in labels] == [
        prediction["prediction_id"] for prediction in predictions
    ]
    journalled, probes = size(cluster, "journal"), [row.segment() for row in log[:6]]
    scores = one.post("score", *probes)
    assert scores == other.post("score", *probes)
    assert [score["learned_from"] > 0 for score in scores] == [True] * 6
    assert one.streams() == other.streams()
    assert size(cluster, "journal") == journalled
    assert other.http.delete("/v1/users/purist", params={"tenant": "tenant-0"}).json()["streams"] == 1
    liveqe("forget", "purist", "--tenant", "tenant-1", *flags(cluster))
    assert {s["tenant"] for s in one.streams() if s["user"] == "purist"} <= {
        f"tenant-{n}" for n in range(2, 6)
    }
    assert Counter(map(str, one.metric("liveqe_mae") + other.metric("liveqe_mae"))).most_common(1)[0][1] == 1


def test_kcat_does_the_whole_loop(serve, cluster, needs):
    needs("kcat", "kcat")
    serve(*flags(cluster)).ready()
    for name, event in (("segments", segment()), ("post-edits", post_edit())):
        subprocess.run(
            ["kcat", "-P", "-b", cluster.hosts, "-t", cluster.topic(name)], input=encode(event), check=True
        )
    label = subprocess.check_output(
        ["kcat", "-C", "-c1", "-q", "-b", cluster.hosts, "-t", cluster.topic("labels")], timeout=60
    )
    assert json.loads(label)["tags"].count("BAD") == 1


def test_state_moves_from_a_replay_to_kafka_and_on_to_a_folder(serve, cluster, tmp_path):
    liveqe(
        "replay", write_log(tmp_path / "log.jsonl", chaos.spread(rows(300), 300)), "--state", tmp_path / "a"
    )
    worker = serve(*flags(cluster)).ready()
    liveqe("state", "import", tmp_path / "a", *flags(cluster))
    liveqe("state", "export", tmp_path / "b", *flags(cluster))
    liveqe("state", "import", tmp_path / "b", "--data", tmp_path / "data")
    embedded = serve("--data", tmp_path / "data").ready()
    assert worker.learned() == embedded.learned() == 300
    probe = segment(tenant="tenant-3", user="purist")
    assert worker.post("segments", probe) == embedded.post("segments", probe)


def test_recovery_needs_only_the_journals_tail_and_stops_without_it(serve, cluster):
    def trim():
        administer(cluster, "delete_records", [TopicPartition(cluster.topic("journal"), 0, -1)])

    worker = serve(*flags(cluster), "--partitions", 1).ready()
    worker.post("post-edits", *rows(50), post_edit(segment_id="early"))
    assert worker.end() == 0
    trim()
    worker = serve(*flags(cluster)).ready()
    worker.post("segments", segment(segment_id="early"))
    assert worker.learned() == 51
    worker.kill()
    trim()
    worker = serve(*flags(cluster))
    assert worker.process.wait(120) == 1
    assert "would lose what was learned" in worker.log.read_text()


def test_old_chunks_are_collected_and_a_damaged_checkpoint_falls_back(serve, cluster):
    def live():
        latest = {(r.partition(), r.key()): r.value() for r in records(cluster, "checkpoints")}
        return sorted(key for key, value in latest.items() if value), latest

    worker = serve(
        *flags(cluster), "--partitions", 1, "--checkpoint-events", 10, "--grace-seconds", 0
    ).ready()
    produce(cluster, "checkpoints", [b"left by a crash"], key=b"orphan", partition=1)
    for start in range(0, 100, 20):
        before = set(live()[0])
        worker.post("post-edits", *rows(100)[start : start + 20])
        wait_for(lambda old=before: any(partition == 0 for partition, _ in set(live()[0]) - old), "a head")
    streams = worker.streams()
    assert worker.end() == 0
    keys, latest = live()
    heads = [key for _, key in keys if key.startswith(b"head/")]
    assert (len(heads), None in [value for (partition, _), value in latest.items() if partition]) == (3, True)
    produce(cluster, "checkpoints", [b"garbled"], key=heads[-1], partition=0)
    worker = serve(*flags(cluster), "--grace-seconds", 0).ready()
    assert (worker.streams(), worker.end()) == (streams, 0)
    assert "damaged" in worker.log.read_text()
    assert (1, b"orphan") not in live()[0]


@pytest.mark.parametrize("name", ["journal", "checkpoints"])
def test_a_changed_partition_count_is_refused(serve, cluster, name, tmp_path):
    worker = serve(*flags(cluster), "--partitions", 2).ready()
    worker.post("post-edits", changed(rows(1)[0]))
    widen(cluster, name, 5)
    for server in (worker, serve(*flags(cluster))):
        assert server.process.wait(120) == 1
        assert "laid out for" in server.log.read_text()
    assert "1 shard" in liveqe("state", "export", tmp_path / "state", *flags(cluster)).stderr


def test_faults_lose_nothing(java, tmp_path):
    chaos.on_kafka(tmp_path, chaos.spread(rows(500), 2_000), chaos.KAFKA_FAULTS, checkpoint_events=400)
