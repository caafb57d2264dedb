import json
from dataclasses import replace

import pytest

from liveqe.trained.training import train
from tests.support.events import rows, segment
from tests.support.processes import liveqe, wait_for
from tests.support.topics import flags, values


@pytest.fixture(scope="module")
def base(job, tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    train("linear", replace(job, folder=folder))
    return folder


def marked(prediction):
    return [word["text"] for word in prediction["words"] if word["tag"] == "BAD"]


def test_a_base_model_lowers_the_first_errors(base, logs):
    def mae(*flags):
        return float(liveqe("replay", logs["test"], *flags).stdout.splitlines()[-1].split()[2])

    assert mae("--base-model", base) < 0.8 * mae()


def test_what_was_learned_outlives_the_base_model(base, serve, tmp_path):
    server = serve("--data", tmp_path / "data", "--base-model", base).ready()
    first, other = server.post("segments", segment(), segment(target_lang="fr"))
    assert ("Akte" in marked(first), "linear" in first["model"], other["model"]) == (True, True, "adaptive")
    server.post("post-edits", *rows(200))
    streams = server.streams()
    server.kill()
    server = serve("--data", tmp_path / "data").ready()
    (prediction,) = server.post("segments", segment(user="thorough", domain="software"))
    assert (server.streams(), prediction["model"]) == (streams, "adaptive")
    assert {"Speichern", "Akte"} & set(marked(prediction)) == {"Akte"}


@pytest.mark.kafka
def test_a_kafka_worker_scores_at_intake(base, serve, cluster, logs):
    server = serve(*flags(cluster), "--base-model", base).ready()
    liveqe("send", logs["test"], *flags(cluster))
    wait_for(lambda: server.learned() == 80, "the post-edits")
    assert all("linear" in prediction["model"] for prediction in values(cluster, "predictions"))


def test_a_tenants_model_serves_no_other(job, tmp_path, logs):
    train("linear", replace(job, folder=tmp_path, shards=[("acme", *job.shards[0][1:])]))
    lines = liveqe("score", logs["test"], "--base-model", tmp_path).stdout.splitlines()
    assert {json.loads(line)["model"] for line in lines} == {"adaptive"}
