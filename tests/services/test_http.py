import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from liveqe_services.http.admission import MAX_BATCH, MAX_BODY_BYTES
from tests.support.events import changed, post_edit, rows, segment
from tests.support.processes import Server, liveqe, wait_for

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


def test_overload_gives_429_and_passes(server):
    head = (
        f"POST /v1/segments HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {MAX_BODY_BYTES}\r\n\r\n".encode()
    )
    slow = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(4)]
    for connection in slow:
        connection.sendall(head + b" " * (MAX_BODY_BYTES - 1))
    wait_for(
        lambda: server.http.post("/v1/segments", content=b"[]" + b" " * 9).status_code == 429, "overload", 20
    )
    for connection in slow:
        connection.close()
    wait_for(lambda: server.http.post("/v1/segments", content=b"[]" + b" " * 9).status_code == 200, "relief")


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
