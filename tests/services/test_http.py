import asyncio
import json
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import httpx
import msgspec
import pytest

from liveqe.engine.intake import parse
from liveqe.engine.journal import Arrival
from liveqe_services.http.admission import MAX_BATCH, MAX_BODY_BYTES
from liveqe_services.http.connections import room_for_connections
from liveqe_services.http.turns import Turns
from tests.support.events import changed, post_edit, rows, segment
from tests.support.processes import LIVEQE, Server, liveqe, wait_for

OPERATOR, ACME = "operator-0123456789", "acme-0123456789abcdef"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("open")
    server = Server(folder, "--data", folder / "data").ready()
    yield server
    server.kill()


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarded")
    server = Server(
        folder,
        "--data",
        folder / "data",
        env={"LIVEQE_TOKEN": OPERATOR, "LIVEQE_TENANT_TOKEN": f"acme={ACME}"},
    ).ready()
    yield server
    server.kill()
    assert OPERATOR not in server.log.read_text()


def call(server, token, method, path, *events):
    return server.http.request(
        method, path, headers={"Authorization": f"Bearer {token}"}, content=msgspec.json.encode(events)
    )


def test_a_bad_row_gets_an_error_in_its_place(server):
    answers = server.post(
        "segments", segment(), {"segment_id": 1}, None, segment(mt="a " * 2_001), segment(segment_id="2")
    )
    assert ["error" in answer for answer in answers] == [False, True, True, True, False]
    assert answers[4]["segment_id"] == "2"
    assert server.post("segments") == []


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"{", 400),
        (b"{}", 400),
        (b"[" * 50_000, 400),
        (b"[" + b"0," * MAX_BATCH + b"0]", 413),
        (b" " * (MAX_BODY_BYTES + 1), 413),
    ],
    ids=["cut", "object", "deep", "many", "large"],
)
def test_a_bad_body_is_refused(server, body, status):
    response = server.http.post("/v1/segments", content=body)
    assert (response.status_code, list(response.json())) == (status, ["error"])


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://example.com"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "example.com"},
    ],
)
def test_another_site_cannot_use_the_loopback_server(server, headers):
    assert server.http.post("/v1/segments", content=b"[]", headers=headers).status_code == 403
    assert server.http.get("/metrics", headers=headers).status_code == 403
    assert server.http.post("/v1/segments", content=b"[]", headers={"Origin": server.url}).status_code == 200


@pytest.mark.parametrize(
    ("field", "cause"),
    [
        (rb'"domain":"\ud83d"', "surrogate"),
        (rb'"domain":"\uDE00 and more"', "surrogate"),
        (b'"timestamp":NaN', "NaN"),
        (b'"metadata":{"score":-Infinity}', "Infinity"),
        (b'"domain":"\xff"', "UTF-8"),
    ],
)
def test_what_json_forbids_fails_its_row_alone(server, field, cause):
    kept = "NaN \\ud83d \U0001f600 Infinity"
    good = json.dumps(msgspec.to_builtins(segment(metadata=kept))).encode()
    bad = msgspec.json.encode(segment())[:-1] + b"," + field + b"}"
    first, refused, last = server.http.post(
        "/v1/segments", content=b"[%b, %b,\n%b]" % (good, bad, good)
    ).json()
    assert (first["metadata"], cause in refused["error"], last["metadata"]) == (kept, True, kept)


@pytest.mark.parametrize("event", [segment(), post_edit()])
def test_null_is_the_same_as_absent(event):
    fields = msgspec.structs.fields(event)
    required = {field.name: getattr(event, field.name) for field in fields if field.required}
    nulls = dict.fromkeys(field.name for field in fields)
    assert parse(msgspec.json.encode(nulls | required), type(event)) == type(event)(**required)


def test_a_tenant_that_overloads_the_server_gets_429_alone(guarded):
    def status(token, padding):
        headers = {"Authorization": f"Bearer {token}"}
        return guarded.http.post("/v1/segments", content=b"[]" + b" " * padding, headers=headers).status_code

    head = f"POST /v1/segments HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {ACME}\r\n"
    slow = [socket.create_connection(("127.0.0.1", guarded.port)) for _ in range(4)]
    for connection in slow:
        connection.sendall(f"{head}Content-Length: {MAX_BODY_BYTES}\r\n\r\n".encode())
        connection.sendall(b" " * (MAX_BODY_BYTES - 100_000))
    wait_for(lambda: status(ACME, 500_000) == 429, "overload", 20)
    assert status(OPERATOR, 500_000) == 200
    for connection in slow:
        connection.close()
    wait_for(lambda: status(ACME, 500_000) == 200, "relief")


def test_idle_and_slow_connections_block_nobody_and_are_ended(server):
    room_for_connections()
    connections = [socket.create_connection(("127.0.0.1", server.port), 60) for _ in range(2_000)]
    connections[0].sendall(b"POST /v1/segments HTTP/1.1\r\nHo")
    connections[1].sendall(b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n")
    assert b"200 OK" in connections[1].recv(1_000)
    connections[1].sendall(b"GET /hea")
    assert httpx.get(f"{server.url}/healthz", trust_env=False).is_success
    assert "hter" in server.post("segments", segment())[0]
    for connection in connections:
        with connection, suppress(ConnectionResetError):
            while connection.recv(1_000):  # times out unless the server ends it
                pass


def test_idle_connections_give_way_when_files_run_out(serve, tmp_path):
    server = serve(
        "--data", tmp_path / "data", program=("bash", "-c", 'ulimit -n 256; exec "$0" "$@"', LIVEQE)
    )
    server.ready()
    with ExitStack() as stack:
        for n in range(400):
            newest = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), 5))
            if n % 50 == 49:
                newest.sendall(b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n")
                assert b"200 OK" in newest.recv(1_000)


def test_an_endless_head_is_cut_off(server):
    with (
        socket.create_connection(("127.0.0.1", server.port), 5) as connection,
        pytest.raises(ConnectionError),
    ):
        connection.sendall(b"GET / HTTP/1.1\r\nCookie: " + b"a" * 50_000_000)


def test_a_tenant_waits_behind_little_of_anothers_burst():
    """The engine here takes one slice at a time, in the order of their coming."""

    async def run():
        turns, engine, order = Turns(), asyncio.Lock(), []

        async def work(part):
            async with engine:
                await asyncio.sleep(0)
                order.extend(arrival.event.tenant for arrival, _ in part)
            return [arrival.event.segment_id for arrival, _ in part]

        def request(tenant, count):
            events = [segment(tenant=tenant, segment_id=str(n)) for n in range(count)]
            return turns.take([(Arrival.of(event), 300) for event in events], work)

        return await asyncio.gather(*(request("busy", 1_000) for _ in range(10)), request("quiet", 1)), order

    answers, order = asyncio.run(run())
    assert answers == [[str(n) for n in range(1_000)]] * 10 + [["0"]]
    assert order.index("quiet") < 1_000


def test_concurrent_requests_each_get_their_own_answers(server):
    log = rows(200, tenant="busy")
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda row: server.post("post-edits", row)[0], log))
    assert [answer["segment_id"] for answer in answers] == [row.segment_id for row in log]


def test_odd_names_stay_text_in_the_metrics_and_can_be_erased(server, needs):
    needs("promtool", "prometheus")
    name = 'a/b "c"\n\\ %2F ü'
    server.post("post-edits", changed(rows(1)[0], user=name))
    assert name in [labels["user"] for labels, _ in server.metric("liveqe_mae")]
    subprocess.run(["promtool", "check", "metrics"], input=server.http.get("/metrics").content, check=True)
    liveqe("forget", name, "--url", server.url)
    assert name not in [labels["user"] for labels, _ in server.metric("liveqe_mae")]


def test_send_sends_a_job_as_score_reads_it(server, tmp_path):
    """One unit has its MT only as a suggestion, and one as a target with no state."""
    (job := tmp_path / "job.xliff").write_text(
        """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
        <file original="job" source-language="en" target-language="de" datatype="plaintext"><body>
        <trans-unit id="1"><source>Save it.</source>
          <alt-trans origin="MT"><target>Speichere es.</target></alt-trans></trans-unit>
        <trans-unit id="2"><source>Open it.</source><target>Öffne es.</target></trans-unit>
        </body></file></xliff>""",
        "utf-8",
    )
    assert "Sent 2 rows" in liveqe("send", job, "--url", server.url, "--tenant", "sender").stdout
    assert "sender" not in [stream["tenant"] for stream in server.streams()]
    edits = [
        post_edit(text, segment_id=name, tenant="sender")
        for name, text in (("1", "Speichere es."), ("2", "Öffne es."))
    ]
    assert [label["hter"] for label in server.post("post-edits", *edits)] == [0, 0]


def test_streams_beyond_the_cap_are_summed(server):
    for start in (0, 600):
        server.post(
            "post-edits",
            *(changed(row, user=f"u{start + n}", tenant="many") for n, row in enumerate(rows(600))),
        )
    series = server.metric("liveqe_post_edits_total")
    assert len(series) == 1_001
    assert sum(value for _, value in series) == server.learned()


def test_openapi_describes_the_bodies(server):
    document = server.http.get("/openapi.json").json()
    body = document["paths"]["/v1/segments"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    assert body["items"]["anyOf"] == [{"$ref": "#/components/schemas/Segment"}]
    assert set(document["components"]["schemas"]["Segment"]["required"]) == {
        "segment_id",
        "source_lang",
        "target_lang",
        "source",
        "mt",
    }


def test_another_address_needs_tokens(tmp_path):
    done = liveqe("serve", "--listen", "0.0.0.0:0", "--data", tmp_path, check=False)
    assert (done.returncode, "needs API tokens" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("POST", "/v1/segments"),
        ("POST", "/v1/post-edits"),
        ("GET", "/v1/streams"),
        ("DELETE", "/v1/users/a"),
        ("GET", "/metrics"),
    ],
)
def test_tokens_guard_all_but_the_probes(guarded, method, path):
    assert (
        guarded.http.request(method, path).status_code
        == call(guarded, "wrong", method, path).status_code
        == 401
    )
    assert (
        call(guarded, OPERATOR, method, path).status_code == guarded.http.get("/healthz").status_code == 200
    )


def test_a_tenants_token_reaches_that_tenant_alone(guarded):
    row = post_edit(source="a", mt="b")
    call(guarded, OPERATOR, "POST", "/v1/post-edits", changed(row, tenant="other"))
    own, foreign = call(guarded, ACME, "POST", "/v1/post-edits", row, changed(row, tenant="other")).json()
    assert (own["tenant"], list(foreign)) == ("acme", ["error"])
    assert [stream["tenant"] for stream in call(guarded, ACME, "GET", "/v1/streams").json()] == ["acme"]
    assert call(guarded, ACME, "GET", "/metrics").status_code == 403
    assert call(guarded, ACME, "DELETE", "/v1/users/a?tenant=other").status_code == 403
    assert call(guarded, ACME, "DELETE", "/v1/users/a").json()["streams"] == 1
    assert [stream["tenant"] for stream in call(guarded, OPERATOR, "GET", "/v1/streams").json()] == ["other"]
