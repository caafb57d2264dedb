"""Clusters as companies run them: with TLS, ACLs, a policy on settings, operators' own topics and outages."""

import asyncio
import subprocess
from dataclasses import replace

import httpx
import msgspec
import pytest
from confluent_kafka import TopicPartition
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    ResourcePatternType,
    ResourceType,
)

from liveqe.errors import LiveqeError
from liveqe_services.kafka.backend import open_kafka
from liveqe_services.kafka.client import Client
from liveqe_services.kafka.cluster import Cluster
from liveqe_services.kafka.configs import ALL, review, wanted
from tests.support import chaos
from tests.support.events import rows, segment, write_log
from tests.support.processes import ROOT, Broker, free_port, liveqe, wait_for
from tests.support.topics import administer, create, flags

pytestmark = pytest.mark.kafka
PASSWORD = "open-sesame"
_COMPACT = {"cleanup.policy": "compact"}


@pytest.fixture(scope="module")
def managed(java, needs, tmp_path_factory):
    """Its plain port is the administrator's. `secure` is the way in for the user `qe`, who has no ACLs."""
    needs("openssl", "openssl")
    folder, ports = tmp_path_factory.mktemp("managed"), (free_port(), free_port(), free_port())
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=broker -addext subjectAltName=IP:127.0.0.1"
    for command in (
        ["openssl", *request.split(), "-keyout", key, "-out", certificate],
        [ROOT / "deploy/kafka/start.sh", "--fetch"],
        ["javac", "-cp", f"{ROOT}/.kafka/jars/*", "-d", folder, ROOT / "tests/support/ManagedPolicy.java"],
    ):
        subprocess.run(command, check=True, capture_output=True)
    (folder / "both.pem").write_text(key.read_text() + certificate.read_text())
    broker = Broker(
        folder,
        "listeners=PLAINTEXT://127.0.0.1:{},CONTROLLER://127.0.0.1:{},SASL_SSL://127.0.0.1:{}".format(*ports),
        "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL",
        "sasl.enabled.mechanisms=PLAIN",
        "listener.name.sasl_ssl.plain.sasl.jaas.config="
        f'org.apache.kafka.common.security.plain.PlainLoginModule required user_qe="{PASSWORD}";',
        "ssl.keystore.type=PEM",
        f"ssl.keystore.location={folder / 'both.pem'}",
        "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users=User:ANONYMOUS",
        "create.topic.policy.class.name=ManagedPolicy",
        ports=ports[:2],
        env={"CLASSPATH": str(folder)},
    )
    broker.secure = Cluster(
        f"127.0.0.1:{ports[2]}",
        ca_file=certificate,
        sasl_mechanism="PLAIN",
        sasl_user="qe",
        sasl_password=PASSWORD,
    )
    yield broker
    broker.kill()


def secure_flags(cluster):
    return *flags(cluster), "--kafka-ca", cluster.ca_file, "--kafka-sasl", "PLAIN", "--kafka-user", "qe"


def allow(broker, operation, *names, kind=ResourceType.TOPIC):
    rule = "User:qe", "*", AclOperation[operation], AclPermissionType.ALLOW
    acls = [AclBinding(kind, name, ResourcePatternType.LITERAL, *rule) for name in names]
    administer(Cluster(broker.hosts), "create_acls", acls)


def refusal(cluster):
    """Why a worker would not start, if there is a reason."""

    async def start():
        async with open_kafka(cluster, create=True, partitions=2):
            pass

    try:
        asyncio.run(start())
    except LiveqeError as error:
        return str(error)
    return ""


def test_each_missing_acl_is_named_and_the_documented_ones_suffice(managed, serve, tmp_path):
    cluster, env = replace(managed.secure, prefix="acl"), {"LIVEQE_KAFKA_PASSWORD": PASSWORD}
    state = "journal", "checkpoints"
    for operation, names, message in (
        ("DESCRIBE", ALL, "Describe on the topic acl.segments, acl.post-edits"),
        ("CREATE", ALL, "Create on the topic acl.segments"),
        ("READ", ("segments", "post-edits", "replies", *state), "Read on the topic acl.segments"),
        ("WRITE", ("predictions", "labels", "rejected", "replies", *state), "Write on the topic acl.pred"),
        ("DESCRIBE_CONFIGS", state, "DescribeConfigs on the topic acl.journal, acl.checkpoints"),
    ):
        wait_for(lambda text=message: f"no ACL that allows qe: {text}" in refusal(cluster), message, 30)
        allow(managed, operation, *map(cluster.topic, names))
    for operation in ("DESCRIBE", "READ"):
        worker = serve(*secure_flags(cluster), env=env)
        assert worker.process.wait(120) == 1
        assert "no ACL that allows qe: Read on the group acl" in worker.log.read_text()
        assert "Traceback" not in worker.log.read_text()
        allow(managed, operation, "acl", kind=ResourceType.GROUP)

    worker = serve(*secure_flags(cluster), env=env).ready()
    with Client(cluster) as client:
        with pytest.raises(LiveqeError, match=r"Write on the topic acl\.segments"):
            client.send(segment())
        allow(managed, "WRITE", "acl.segments", "acl.post-edits")
        allow(managed, "READ", "acl.labels")
        log = write_log(tmp_path / "log.jsonl", rows(20))
        liveqe("send", log, *secure_flags(cluster), "--kafka-password", PASSWORD)
        with pytest.raises(LiveqeError, match=r"Read on the group platform\.labels"):
            next(client.labels("platform"))
    wait_for(lambda: worker.learned() == 20, "the post-edits")
    assert (worker.end(), PASSWORD in worker.log.read_text()) == (0, False)


def test_a_wrong_password_or_an_untrusted_broker_is_refused(managed, caplog):
    for wrong in ({"sasl_password": "wrong-sesame"}, {"ca_file": None, "tls": True}):
        message = refusal(replace(managed.secure, **wrong))
        assert ("Unable to bootstrap" in message, "sesame" in message + caplog.text) == (True, False)


def test_an_outage_logs_little_and_does_not_hold_up_sigterm(managed, serve):
    """It ends the broker, so it comes after the tests that need it."""
    worker = serve(*flags(Cluster(managed.hosts, "outage"))).ready()
    worker.post("post-edits", *rows(5))
    before = len(worker.log.read_text().splitlines())
    managed.kill()
    with pytest.raises(httpx.ReadTimeout):
        worker.http.post("/v1/segments", content=msgspec.json.encode([segment()]), timeout=5)
    worker.process.terminate()
    assert worker.process.wait(45) == 0
    assert len(worker.log.read_text().splitlines()) - before < 30


@pytest.mark.parametrize("count", [1, 3])
def test_topics_that_an_operator_made_alike_keep_the_state(serve, cluster, count):
    for name in ALL:
        create(cluster, name, 3 if name == "journal" else count, _COMPACT if name == "checkpoints" else {})
    options, log = (*flags(cluster), "--grace-seconds", 0), chaos.spread(rows(60), 60)
    worker = serve(*options).ready()
    worker.post("post-edits", *log)
    streams = sorted(map(str, worker.streams()))
    assert worker.end() == 0
    administer(cluster, "delete_records", [TopicPartition(cluster.topic("journal"), n, -1) for n in range(3)])
    assert sorted(map(str, serve(*options).ready().streams())) == streams


def test_a_setting_that_would_lose_data_stops_the_worker(cluster):
    create(cluster, "checkpoints", 3)
    create(cluster, "journal", 2, {"retention.ms": "60000"})
    message = refusal(cluster)
    assert "checkpoints has cleanup.policy=delete, which deletes what was learned" in message
    assert "journal has retention.ms=60000" in message


@pytest.mark.parametrize(
    ("name", "actual", "loses_data"),
    [
        ("checkpoints", {"cleanup.policy": "compact,delete", "retention.ms": "604800000"}, [True]),
        ("checkpoints", {"cleanup.policy": "compact,delete", "retention.ms": "-1"}, []),
        ("checkpoints", {"cleanup.policy": "delete", "retention.ms": "-1"}, [False]),
        ("journal", {"cleanup.policy": "compact"}, [True]),
        ("journal", {"retention.bytes": "1000000"}, [True]),
        ("journal", {"message.timestamp.type": "CreateTime", "retention.ms": "86400000"}, []),
        ("journal", {"min.insync.replicas": "2"}, [False]),
        ("segments", {"message.timestamp.type": "CreateTime", "retention.ms": "86400000"}, [False]),
        ("predictions", {"cleanup.policy": "compact"}, []),
        ("predictions", {"max.message.bytes": "100000"}, [True]),
        ("segments", {"cleanup.policy": "compact", "max.message.bytes": "100000"}, [False]),
    ],
)
def test_only_a_loss_of_data_counts_as_one(name, actual, loses_data):
    assert [finding.loses_data for finding in review(name, actual, replicas=2)] == loses_data


def test_new_topics_take_writes_while_one_broker_restarts():
    assert [wanted("journal", n)["min.insync.replicas"] for n in (1, 2, 3, 5)] == ["1", "1", "2", "2"]
    assert not [finding for n in (1, 2, 3) for name in ALL for finding in review(name, wanted(name, n), n)]
