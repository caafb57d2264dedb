"""The live encoder's whole loop, in real workers."""

import msgspec
import psutil
import pytest

from tests.support.events import rows, segment
from tests.support.processes import liveqe, wait_for
from tests.support.topics import flags

ONE_THREAD = {"OMP_NUM_THREADS": "1"}


def live(options):
    return "--live-encoder", options.encoder, "--encoder-passes", 16


def model(server, **fields):
    response = server.http.post("/v1/score", content=msgspec.json.encode([segment(**fields)]))
    return response.json()[0]["model"]


def number(server):
    return int(model(server).partition("@")[2].partition(".")[0] or 0)


def teach(server, seed, count=200):
    server.post("post-edits", *rows(count, seed, document=f"job {seed}"))


def trainers(server):
    return [
        each for each in psutil.Process(server.process.pid).children() if "spawn_main" in str(each.cmdline())
    ]


def test_on_a_folder(serve, options, tmp_path):
    where = "--data", tmp_path / "data"
    server = serve(*where, *live(options), env=ONE_THREAD).ready()
    assert model(server) == "adaptive"
    teach(server, 0, 450)
    server.wait_until(lambda: number(server) >= 2, "two snapshots")
    assert model(server, tenant="other") == model(server, target_lang="fr") == "adaptive"
    assert server.metric("liveqe_encoder_sampling") == [
        ({"tenant": "", "source_lang": "en", "target_lang": "de"}, 0)
    ]

    liveqe("encoder", "rollback", *where, "--pair", "en-de", "--to", 1)
    server.wait_until(lambda: number(server) == 1, "the rollback")
    held = model(server)
    assert f"{held.removeprefix('adaptive+')}  held" in liveqe("encoder", "show", *where).stdout

    (trainer,) = trainers(server)
    trainer.kill()
    teach(server, 1, 900)
    assert (model(server), server.metric("liveqe_encoder_sampling")[0][1]) == (held, 1)
    liveqe("encoder", "resume", *where, "--pair", "en-de")
    server.wait_until(lambda: number(server) > 1, "a new trainer's snapshot")
    assert server.metric("liveqe_encoder_failures_total")[0][1] == 1

    streams, (trainer,) = server.streams(), trainers(server)
    server.kill()
    wait_for(lambda: not trainer.is_running() or trainer.status() == "zombie", "the trainer to end")
    server = serve(*where).ready()  # the journal has the scores, so the state needs no encoder
    assert server.streams() == streams
    assert server.http.delete("/v1/users/thorough").is_success
    assert "@" not in liveqe("encoder", "show", *where).stdout


@pytest.mark.kafka
def test_on_kafka(serve, options, cluster):
    arguments = *flags(cluster), "--partitions", 2, *live(options)
    servers = [serve(*arguments, env=ONE_THREAD) for _ in range(2)]
    first, second = (server.ready() for server in servers)
    teach(first, 0, 400)
    for server in servers:
        server.wait_until(lambda server=server: number(server), "a snapshot in each worker")
    assert sum(bool(trainers(server)) for server in servers) == 1

    assert all(second.http.delete(f"/v1/users/{user}").is_success for user in ("thorough", "hasty"))
    for server in servers:  # too few post-edits are left to train on
        server.wait_until(lambda server=server: model(server) == "adaptive", "the erasure")
    teach(second, 1, 300)
    first.wait_until(lambda: number(first), "a snapshot of the others' post-edits")
    liveqe("encoder", "rollback", *flags(cluster), "--pair", "en-de", "--to", 0)
    second.wait_until(lambda: model(second) == "adaptive", "the rollback")
