import json
import resource
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import msgspec
import psutil
import pytest

from liveqe.engine.engine import Engine
from liveqe.simulation.replay import replay
from tests.support import chaos
from tests.support.events import changed, post_edit, reply, rows, segment, write_log
from tests.support.processes import FAULTY, liveqe, wait_for


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "data"


def sql(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


def checkpointed(serve, folder, batches):
    """A stopped server's streams, after a checkpoint for each batch."""
    server = serve("--data", folder, "--checkpoint-events", len(batches[0])).ready()
    for batch in batches:
        before = sql(folder / "checkpoints.sqlite", "SELECT max(name) FROM heads")
        server.post("post-edits", *batch)
        wait_for(
            lambda old=before: sql(folder / "checkpoints.sqlite", "SELECT max(name) FROM heads") != old,
            "a checkpoint",
        )
    streams = server.streams()
    assert server.end() == 0
    return streams


@pytest.fixture
def history(serve, folder):
    log = rows(200)
    return checkpointed(serve, folder, [log[start : start + 40] for start in range(0, 200, 40)])


def test_the_server_answers_as_a_replay_does(serve, folder):
    server, log = serve("--data", folder).ready(), rows(60)
    for row, (prediction, label) in zip(log, replay(Engine(), log), strict=True):
        assert server.post("segments", row.segment()) == [json.loads(msgspec.json.encode(prediction))]
        assert server.post("post-edits", reply(row)) == [msgspec.to_builtins(label)]


def test_a_second_server_on_the_folder_is_refused(serve, folder):
    first, second = serve("--data", folder).ready(), serve("--data", folder)
    assert second.process.wait(120) == 1
    assert "in use" in second.log.read_text()
    assert first.streams() == []


def test_kills_lose_nothing(tmp_path):
    chaos.embedded(tmp_path, chaos.spread(rows(500), 1_200), chaos.EMBEDDED_FAULTS * 2, checkpoint_events=200)


def test_old_checkpoints_and_their_journal_are_collected(history, folder):
    assert sql(folder / "checkpoints.sqlite", "SELECT count(*) FROM heads") == [(3,)]
    assert sql(folder / "journal.sqlite", "SELECT min(id) FROM journal")[0][0] > 1
    assert (
        sql(folder / "checkpoints.sqlite", "SELECT count(*) FROM chunks WHERE length(data) > 100000")[0][0]
        <= 3
    )


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE heads SET data = replace(data, 'offset', 'offsat') "
        "WHERE name = (SELECT max(name) FROM heads)",
        "UPDATE chunks SET data = substr(data, 1, 90) WHERE rowid = (SELECT max(rowid) FROM chunks)",
        "DELETE FROM chunks WHERE rowid = (SELECT max(rowid) - 1 FROM chunks)",
    ],
)
def test_a_damaged_checkpoint_falls_back_to_the_one_before(serve, history, folder, damage):
    sql(folder / "checkpoints.sqlite", damage)
    server = serve("--data", folder).ready()
    assert server.streams() == history
    assert "damaged" in server.log.read_text()


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("checkpoints", "DELETE FROM chunks", "no whole checkpoint"),
        ("checkpoints", "DELETE FROM heads", "no whole checkpoint"),
        ("checkpoints", "PRAGMA user_version = 99", "upgrade"),
        ("journal", "DELETE FROM journal; DELETE FROM sqlite_sequence", "would lose"),
    ],
)
def test_it_never_starts_blank_in_silence(serve, history, folder, file, damage, message):
    for statement in damage.split(";"):
        sql(folder / f"{file}.sqlite", statement)
    server = serve("--data", folder)
    assert server.process.wait(120) == 1
    assert message in server.log.read_text()


def test_a_full_disk_gives_an_error_and_loses_nothing(serve, folder):
    server, acknowledged = serve("--data", folder).ready(), 0
    psutil.Process(server.process.pid).rlimit(resource.RLIMIT_FSIZE, (200_000, resource.RLIM_INFINITY))
    for row in rows(200):
        response = server.http.post("/v1/post-edits", content=msgspec.json.encode([row]))
        acknowledged += response.is_success
    assert (response.status_code, 0 < acknowledged < 200) == (503, True)
    assert "data folder" in response.json()["error"]
    psutil.Process(server.process.pid).rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    server.post("post-edits", row)
    server.kill()
    assert serve("--data", folder).ready().learned() == acknowledged + 1


def test_an_event_that_breaks_the_engine_is_rejected_and_leaves_no_trace(serve, tmp_path):
    log, states = rows(60), []
    for name, poison in (
        ("hurt", [changed(log[0], segment_id="x", post_edit="POISON secret")]),
        ("whole", []),
    ):
        server = serve("--data", tmp_path / name, "--checkpoint-events", 20, program=FAULTY).ready()
        server.post("post-edits", *log[:30])
        answers = server.post("post-edits", *log[30:40], *poison, *log[40:])
        assert [answer["error"] for answer in answers if "error" in answer] == [
            "the engine failed on this event with ValueError"
        ] * len(poison)
        states.append((server.streams(), server.post("segments", segment())))
        assert "secret" not in server.log.read_text()
    assert states[0] == states[1]


def test_a_stuck_worker_fails_its_health_check_and_exits(serve, folder):
    server = serve("--data", folder, "--stuck-seconds", 4, program=FAULTY).ready()
    server.post("segments", segment(segment_id="HANG"))
    wait_for(lambda: server.http.get("/healthz").status_code == 503, "the health check")
    assert server.process.wait(60) == 1
    assert "no progress" in server.log.read_text()


def test_a_worker_whose_engine_hangs_exits(serve, folder):
    server = serve("--data", folder, "--stuck-seconds", 3, program=FAULTY).ready()
    with ThreadPoolExecutor() as pool:
        pool.submit(server.post, "post-edits", changed(rows(1)[0], post_edit="SPIN"))
        assert server.process.wait(60) == 1


def test_an_idle_server_expires_and_checkpoints(serve, folder):
    server = serve("--data", folder, "--keep-days", 2 / 86_400, "--checkpoint-seconds", 1).ready()
    assert server.post("post-edits", post_edit()) == [{"pending": True}]
    wait_for(lambda: ({"cause": "expired"}, 1) in server.metric("liveqe_rejected_total"), "the expiry")
    wait_for(
        lambda: sql(folder / "checkpoints.sqlite", "SELECT count(*) FROM heads") == [(3,)], "checkpoints"
    )


def test_an_erased_editor_stays_erased_after_a_fallback(serve, history, folder):
    assert "1 stream" in liveqe("forget", "purist", "--data", folder).stdout
    sql(folder / "checkpoints.sqlite", "DELETE FROM heads WHERE name = (SELECT max(name) FROM heads)")
    server = serve("--data", folder).ready()
    assert {stream["user"] for stream in server.streams()} == {"thorough", "hasty"}
    assert "purist" not in server.http.get("/metrics").text


def test_a_server_starts_from_a_replay_and_exports_while_it_runs(serve, folder, tmp_path):
    liveqe("replay", write_log(tmp_path / "log.jsonl", rows(80)), "--state", tmp_path / "state")
    liveqe("state", "import", tmp_path / "state", "--data", folder)
    server = serve("--data", folder).ready()
    liveqe("send", write_log(tmp_path / "more.jsonl", rows(100)), "--url", server.url)
    assert server.learned() == 100
    liveqe("state", "export", tmp_path / "state", "--data", folder)
    assert json.loads(liveqe("state", "show", tmp_path / "state", "--json").stdout) == server.streams()
    assert server.end(signal.SIGINT) == 0


def test_scoring_and_listing_write_nothing(serve, history, folder):
    server = serve("--data", folder).ready()
    before = sql(folder / "journal.sqlite", "SELECT max(id) FROM journal")
    probes = [segment(user="purist", domain="software"), segment(target_lang="fr"), segment(mt="a " * 2_001)]
    answers = server.post("score", *probes)
    assert [answer.get("learned_from") for answer in answers] == [200, 0, None]
    assert "limit" in answers[2]["error"]
    assert (server.post("score", *probes), server.streams()) == (answers, history)
    assert sql(folder / "journal.sqlite", "SELECT max(id) FROM journal") == before
    assert server.post("segments", probes[0])[0]["words"] == answers[0]["words"]


def test_many_long_waiting_post_edits_hold_up_no_other_tenant(serve, folder):
    server = serve("--data", folder, program=FAULTY).ready()
    server.post("post-edits", *(post_edit("SLOW " + "Wort " * 1_900, user=str(n)) for n in range(20)))
    server.post("segments", segment())
    server.post("segments", segment(tenant="other"))
    assert server.learned() < 10
    server.kill()
    server = serve("--data", folder).ready()
    wait_for(lambda: server.learned() == 20, "the rest")


def test_old_segments_are_fetched_when_they_are_needed_and_damage_is_got_around(serve, folder):
    log = [changed(row, segment_id=str(n), pseudo_reference="x" * 30_000) for n, row in enumerate(rows(300))]
    server = serve("--data", folder, program=FAULTY).ready()
    for start in range(0, 300, 100):
        server.post("segments", *(row.segment() for row in log[start : start + 100]))
    assert server.end() == 0
    sql(folder / "checkpoints.sqlite", "DELETE FROM chunks WHERE rowid = (SELECT min(rowid) FROM chunks)")
    server = serve("--data", folder).ready()
    assert "hter" in server.post("post-edits", reply(log[50]))[0]
    assert "damaged" not in server.log.read_text()
    assert "hter" in server.post("post-edits", reply(log[0]))[0]
    assert "damaged" in server.log.read_text()
    assert server.learned() == 2


def test_a_tenants_token_sets_its_own_policy_which_survives_a_kill(serve, folder):
    options = "--data", folder, "--token", "o" * 16, "--tenant-token", "acme=" + "a" * 16
    server = serve(*options, "--risk", 0.05).ready()

    def call(method, token, body=None, **tenant):
        headers = {"Authorization": "Bearer " + token * 16}
        return server.http.request(method, "/v1/policy", json=body, params=tenant, headers=headers)

    assert call("GET", "a").json()["risk"] == 0.05
    changed_to = call("PUT", "a", {"risk": 0.2, "overrides": [{"domain": "legal", "risk": 0}]}).json()
    assert (changed_to["risk"], changed_to["audit"], len(changed_to["overrides"])) == (0.2, 0.05, 1)
    assert call("PUT", "a", changed_to).json() == changed_to
    assert call("PUT", "a", {"risk": 1}, tenant="globex").status_code == 403
    assert call("PUT", "a", {"overrides": [{"tenant": "globex", "risk": 1}]}).status_code == 403
    for wrong in ({"risk": 2}, {"riks": 0.1}, [], {"overrides": [{"target_lang": "German"}]}):
        assert call("PUT", "a", wrong).status_code == 400
    server.kill()
    server = serve(*options).ready()
    assert call("GET", "o", tenant="acme").json() == changed_to
    assert call("GET", "o", tenant="globex").json()["risk"] == 0.1
    assert (
        server.http.delete("/v1/tenants/globex", headers={"Authorization": "Bearer " + "a" * 16}).status_code
        == 403
    )


def test_a_tenant_is_imported_rolled_back_and_erased_from_the_command_line(serve, folder, tmp_path):
    liveqe("replay", write_log(tmp_path / "log.jsonl", rows(30)), "--state", tmp_path / "state")
    liveqe("state", "import", tmp_path / "state", "--tenant", "a/b", "--data", folder)
    liveqe("state", "export", tmp_path / "backup", "--data", folder)
    liveqe("state", "import", tmp_path / "state", "--data", folder)
    assert "1 shard" in liveqe("state", "rollback", tmp_path / "backup", "--data", folder).stdout
    server = serve("--data", folder).ready()
    assert {stream["tenant"] for stream in server.streams()} == {"a/b"}
    assert "--all" in liveqe("forget", "--tenant", "a/b", "--url", server.url, check=False).stderr
    assert "1 shard" in liveqe("forget", "--tenant", "a/b", "--all", "--url", server.url).stdout
    assert (server.streams(), server.end()) == ([], 0)
    assert "Left out 1 shard" in liveqe("state", "import", tmp_path / "backup", "--data", folder).stderr
