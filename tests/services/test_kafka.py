import asyncio
import json
import subprocess
from collections import Counter

import msgspec
import pytest
from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewPartitions, RecordsToDelete

from liveqe_services.kafka.client import Client
from tests.support import chaos
from tests.support.events import FIXED, MT, changed, post_edit, reply, rows, segment, write_log
from tests.support.processes import FAULTY, Broker, free_port, liveqe, wait_for
from tests.support.prometheus import Prometheus
from tests.support.topics import flags, produce, records, values

pytestmark = pytest.mark.kafka
encode = msgspec.json.encode


def administer(cluster, act):
    async def run():
        admin = AIOKafkaAdminClient(**cluster.client_options())
        await admin.start()
        try:
            await act(admin)
        finally:
            await admin.close()

    asyncio.run(run())


def two_workers(serve, cluster):
    workers = [serve(*flags(cluster)), serve(*flags(cluster))]
    for worker in workers:
        worker.ready()
    wait_for(lambda: all(len(w.metric("liveqe_waiting_post_edits")) == 4 for w in workers), "an even split")
    return workers


def test_a_real_log_through_two_workers_and_prometheus(serve, cluster, data, needs, tmp_path):
    needs("prometheus", "prometheus")
    workers = two_workers(serve, cluster)
    prometheus = Prometheus(tmp_path, workers)

    def query(expression):
        return {labels.get("user"): value for labels, value in prometheus.query(expression)}

    try:
        liveqe("send", data / "logs/qt21_en-de_nmt.jsonl.gz", *flags(cluster))
        wait_for(lambda: query("sum(liveqe_post_edits_total)") == {None: 14_442}, "all post-edits", 300)
        shown = query('liveqe_mae{learner="adaptive"}')
    finally:
        prometheus.kill()
    assert [worker.end() for worker in workers] == [0, 0]
    predictions, labels = values(cluster, "predictions"), values(cluster, "labels")
    assert len(predictions) == len(labels) == len({label["segment_id"] for label in labels}) == 14_442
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


def test_bad_messages_are_rejected_and_the_worker_carries_on(serve, cluster):
    worker = serve(*flags(cluster), program=FAULTY).ready()
    bad = [
        b"secret, not JSON",
        b"\xff\xfe",
        b"[]",
        b'{"segment_id": "secret"}',
        None,
        b"\0" * 1_500_000,
        encode(segment(mt="secret " * 2_001)),
    ]
    produce(cluster, "segments", [*bad, encode(segment())])
    produce(cluster, "post-edits", [encode(post_edit("POISON secret")), encode(post_edit())])
    wait_for(lambda: values(cluster, "labels"), "the label")
    wait_for(lambda: len(values(cluster, "rejected")) >= len(bad) + 1, "the rejections")
    assert worker.end() == 0
    assert serve(*flags(cluster), program=FAULTY).ready().learned() == 1
    rejected = values(cluster, "rejected")
    assert Counter((r["cause"], r["origin"]["topic"]) for r in rejected) == {
        ("invalid", cluster.topic("segments")): 7,
        ("failed", cluster.topic("post-edits")): 1,
    }
    assert all(r["reason"] for r in rejected)
    assert "secret, not JSON" in [r["first_bytes"] for r in rejected]
    assert "secret" not in worker.log.read_text()


def test_aborted_transactions_are_not_read(serve, cluster):
    worker = serve(*flags(cluster)).ready()

    async def send():
        async with AIOKafkaProducer(**cluster.client_options(), transactional_id=cluster.prefix) as producer:
            for n, row in enumerate(rows(6)):
                await producer.begin_transaction()
                await producer.send_and_wait(cluster.topic("post-edits"), encode(row), partition=0)
                await (producer.commit_transaction() if n % 2 else producer.abort_transaction())

    asyncio.run(send())
    wait_for(lambda: worker.learned() >= 3, "the post-edits")
    assert {
        label["segment_id"]
        for label in wait_for(lambda: values(cluster, "labels")[2:] and values(cluster, "labels"), "labels")
    } == {"2", "4", "6"}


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
    assert one.streams() == other.streams()
    assert other.http.delete("/v1/users/purist", params={"tenant": "tenant-0"}).json()["streams"] == 1
    liveqe("forget", "purist", "--tenant", "tenant-1", *flags(cluster))
    assert {s["tenant"] for s in one.streams() if s["user"] == "purist"} <= {
        f"tenant-{n}" for n in range(2, 6)
    }
    assert Counter(map(str, one.metric("liveqe_mae") + other.metric("liveqe_mae"))).most_common(1)[0][1] == 1


def test_the_client_does_the_whole_loop(serve, cluster):
    serve(*flags(cluster)).ready()
    with Client(cluster) as client:
        client.send(post_edit())
        client.send(segment(metadata={"job": 7}))
        client.flush()
        (prediction,) = client.predictions("platform", idle_seconds=3)
        (label,) = client.labels("platform", idle_seconds=3)
        assert (prediction.metadata, label.prediction_id) == ({"job": 7}, prediction.prediction_id)
        assert list(client.predictions("platform", idle_seconds=1)) == []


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
    def trim(admin):
        return admin.delete_records({TopicPartition(cluster.topic("journal"), 0): RecordsToDelete(-1)})

    worker = serve(*flags(cluster), "--partitions", 1).ready()
    worker.post("post-edits", *rows(50), post_edit(segment_id="early"))
    assert worker.end() == 0
    administer(cluster, trim)
    worker = serve(*flags(cluster)).ready()
    worker.post("segments", segment(segment_id="early"))
    assert worker.learned() == 51
    worker.kill()
    administer(cluster, trim)
    worker = serve(*flags(cluster))
    assert worker.process.wait(120) == 1
    assert "would lose what was learned" in worker.log.read_text()


def test_old_chunks_are_collected_and_a_damaged_checkpoint_falls_back(serve, cluster):
    def live():
        latest = {(record.partition, record.key): record.value for record in records(cluster, "checkpoints")}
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


def test_a_redelivered_revision_does_not_come_back_after_a_reset(serve, cluster):
    worker = serve(*flags(cluster), "--partitions", 1).ready()
    produce(cluster, "segments", [encode(segment())])
    produce(cluster, "post-edits", [encode(post_edit(FIXED))])
    wait_for(lambda: worker.learned(), "the post-edit")
    worker.post("post-edits", post_edit(MT))
    assert worker.end() == 0

    async def rewind():
        from aiokafka import AIOKafkaConsumer

        async with AIOKafkaConsumer(
            **cluster.client_options(), group_id=cluster.prefix, enable_auto_commit=False
        ) as consumer:
            consumer.assign([place := TopicPartition(cluster.topic("post-edits"), 0)])
            await consumer.commit({place: 0})

    asyncio.run(rewind())
    worker = serve(*flags(cluster)).ready()
    wait_for(
        lambda: sum(FIXED.encode() in record.value for record in records(cluster, "journal")) == 2,
        "the redelivery",
    )
    assert worker.streams()[0]["mean_hter"] == 0


@pytest.mark.parametrize("name", ["journal", "checkpoints"])
def test_a_changed_partition_count_is_refused(serve, cluster, name, tmp_path):
    worker = serve(*flags(cluster), "--partitions", 2).ready()
    worker.post("post-edits", changed(rows(1)[0]))
    administer(cluster, lambda admin: admin.create_partitions({cluster.topic(name): NewPartitions(5)}))
    for server in (worker, serve(*flags(cluster))):
        assert server.process.wait(120) == 1
        assert "laid out for" in server.log.read_text()
    assert "1 shard" in liveqe("state", "export", tmp_path / "state", *flags(cluster)).stderr


def test_faults_lose_nothing(java, tmp_path):
    broker = Broker(tmp_path)
    try:
        chaos.on_kafka(
            tmp_path, broker, chaos.spread(rows(500), 3_000), chaos.KAFKA_FAULTS, checkpoint_events=400
        )
    finally:
        broker.kill()


def test_tls_and_sasl(java, needs, serve, tmp_path):
    needs("openssl", "openssl")
    key = tmp_path / "key.pem"
    certificate = tmp_path / "certificate.pem"
    ports = (free_port(), free_port(), free_port())
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=broker -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        ["openssl", *request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    (tmp_path / "both.pem").write_text(key.read_text() + certificate.read_text())
    broker = Broker(
        tmp_path,
        "listeners=PLAINTEXT://127.0.0.1:{},CONTROLLER://127.0.0.1:{},SASL_SSL://127.0.0.1:{}".format(*ports),
        "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL",
        "sasl.enabled.mechanisms=PLAIN",
        "listener.name.sasl_ssl.plain.sasl.jaas.config="
        'org.apache.kafka.common.security.plain.PlainLoginModule required user_qe="open-sesame";',
        "ssl.keystore.type=PEM",
        f"ssl.keystore.location={tmp_path / 'both.pem'}",
        ports=ports[:2],
    )
    try:
        hosts = f"127.0.0.1:{ports[2]}"
        options = "--kafka", hosts, "--kafka-ca", certificate, "--kafka-sasl", "PLAIN", "--kafka-user", "qe"
        worker = serve(*options, env={"LIVEQE_KAFKA_PASSWORD": "open-sesame"}).ready()
        liveqe(
            "send", write_log(tmp_path / "log.jsonl", rows(20)), *options, "--kafka-password", "open-sesame"
        )
        wait_for(lambda: worker.learned() == 20, "the post-edits")
        refused = serve(*options, "--kafka-password", "wrong-sesame")
        untrusting = serve("--kafka", hosts, "--kafka-tls", *options[4:], "--kafka-password", "open-sesame")
        assert [server.process.wait(120) for server in (refused, untrusting)] == [1, 1]
        assert "sesame" not in "".join(server.log.read_text() for server in (worker, refused, untrusting))
    finally:
        broker.kill()


def test_no_broker_is_a_clear_error(tmp_path):
    done = liveqe(
        "send", write_log(tmp_path / "log.jsonl", rows(1)), "--kafka", f"127.0.0.1:{free_port()}", check=False
    )
    assert (done.returncode, "liveqe: Kafka at 127.0.0.1" in done.stderr) == (1, True)
