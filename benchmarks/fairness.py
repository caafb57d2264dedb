"""How long a quiet tenant and /healthz wait while another tenant floods a server on a data folder."""

import random
import socket
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import batched
from pathlib import Path

import httpx
import msgspec

from benchmarks.common import QT21, row, rows_of, table
from liveqe_services.http.connections import room_for_connections
from tests.support.events import changed, segment
from tests.support.processes import Server


def waits(server, bodies):
    """The longest of each, on a new connection every time, until the bodies have been sent at once."""
    quiet, longest = msgspec.json.encode([segment(tenant="quiet")]), [0.0, 0.0]
    with ThreadPoolExecutor(len(bodies)) as pool, httpx.Client(headers={"Connection": "close"}) as client:
        sent = [pool.submit(server.http.post, "/v1/post-edits", content=body) for body in bodies]
        while True:
            for n, request in enumerate([("POST", "/v1/segments", quiet), ("GET", "/healthz", None)]):
                started = time.monotonic()
                method, path, body = request
                client.request(method, server.url + path, content=body, timeout=120).raise_for_status()
                longest[n] = max(longest[n], time.monotonic() - started)
            if all(request.done() for request in sent):
                return [f"{seconds:.2f} s" for seconds in longest]
            time.sleep(0.1)


def main():
    rows, rng = [changed(r, tenant="busy") for r in rows_of(QT21[0])], random.Random(0)
    words = [word for r in rows[:2_000] for word in r.mt.split() if word.isalpha()]
    texts = (
        {f: " ".join(rng.choices(words, k=1_900)) for f in ("source", "mt", "post_edit")} for _ in range(40)
    )
    long = [changed(rows[0], segment_id=f"long-{n}", **text) for n, text in enumerate(texts)]
    table("Meanwhile", "The quiet tenant's longest wait", "/healthz")
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        server = Server(Path(folder), "--data", Path(folder, "data")).ready()
        stack.callback(server.kill)
        for name, events, size in (
            ("20 requests of 1,000 post-edits", rows[:20_000], 1_000),
            ("40 post-edits of 1,900 words", long, 10),
        ):
            row(
                name,
                *waits(server, [msgspec.json.encode(part) for part in batched(events, size, strict=False)]),
            )
        room_for_connections()
        for _ in range(2_000):
            stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
        row("2,000 idle connections", *waits(server, [b"[]"]))


if __name__ == "__main__":
    main()
