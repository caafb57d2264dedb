"""What a run does on either backend.

The log goes to several tenants. One more tenant is imported again and again from one archive, while its
editors are erased one by one.
"""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import msgspec

from tests.support.chaos.forks import ForkedServer, command
from tests.support.events import changed, post_edit, segment, write_log
from tests.support.processes import wait_for

SHARDS = 6
IMPORTED, STIRRED = "imported", "stirred"  # tenants


def spread(rows, count):
    """`count` rows with ids of their own, over several tenants."""
    return [
        changed(rows[n % len(rows)], segment_id=str(n), tenant=f"tenant-{n % SHARDS}") for n in range(count)
    ]


class Run:
    """A subclass has `begin`, `send`, `deliver`, `settle` and `verify`, and a method for each fault."""

    def __init__(self, folder, rows, faults, place, checkpoint_events):
        self.folder, self.rows, self.faults, self.place = folder, rows, faults, place
        timing = "--checkpoint-events", checkpoint_events, "--checkpoint-seconds", 5, "--grace-seconds", 20
        self.options = *place, *timing
        self.servers, self.random = [], random.Random(0)
        self.done = 0  # faults; the log is sent at their pace
        self.sent, self.share = 0, len(rows) / (len(faults) + 1)  # rows
        self.over = threading.Event()
        self.own_exits = 0
        self.leavers = [f"leaver-{n}" for n in range(faults.count("erase"))]
        self.erased = []  # the post-edits of those who have been erased
        history = [changed(rows[0], tenant=IMPORTED, user=user) for user in ("stayer", *self.leavers)]
        command(folder, "replay", write_log(folder / "history.jsonl", history), "--state", folder / "archive")

    def __call__(self):
        try:
            self.begin()
            with ThreadPoolExecutor(1) as pool:
                sender = pool.submit(self.send)
                try:
                    for fault in self.faults:
                        wait_for(lambda: self.sent >= self.share * self.done or sender.done(), "the log", 600)
                        time.sleep(self.random.uniform(0.1, 0.8))
                        getattr(self, fault.replace(" ", "_"))()
                        self.settle()
                        self.done += 1
                    sender.result()
                finally:
                    self.over.set()
            self.verify()
        finally:
            for server in self.servers:
                server.kill()
        return self

    def start(self):
        self.servers.append(ForkedServer(self.folder, *self.options, env={"FAULTS": str(self.folder)}))
        return self.servers[-1]

    def paced(self, size):
        """Slices of the log. Each fault has a share of its own, sent over a second or so."""
        for start in range(0, len(self.rows), size):
            while start > self.share * (self.done + 1) and not self.over.is_set():
                time.sleep(0.05)
            if self.over.is_set():
                return
            time.sleep(size / self.share)
            yield self.rows[start : start + size]
            self.sent = start + size

    def call(self, method, path, *events):
        """Repeats a request that got no answer, as the docs tell a client to."""

        def attempt():
            with suppress(httpx.TransportError):
                response = self.servers[0].http.request(method, path, content=msgspec.json.encode(events))
                assert response.status_code in (200, 503), response.text
                return response.is_success and [response.json()]

        return wait_for(attempt, f"an answer to {path}", 300)[0]

    def die_in_checkpoint(self, server):
        """New segments give every partition something to checkpoint."""
        (self.folder / f"die-{server.process.pid}").touch()
        stir = msgspec.json.encode([segment(tenant=f"{STIRRED}-{n}") for n in range(32)])
        with suppress(httpx.TransportError):
            server.http.post("/v1/segments", content=stir)
        wait_for(lambda: not server.alive, "a checkpoint")

    def erase(self):
        """An editor with one post-edit that is learned, and one that waits."""
        user = self.leavers.pop()
        learned = changed(self.rows[1], tenant=IMPORTED, user=user)
        edits = [learned, post_edit(tenant=IMPORTED, user=user, segment_id="late")]
        self.deliver(edits)
        assert self.call("DELETE", f"/v1/users/{user}?tenant={IMPORTED}")["streams"] >= 1
        self.erased += edits

    def adopt(self):
        command(self.folder, "state", "import", self.folder / "archive", *self.place)

    def check_streams(self):
        def learned():
            return {(s["tenant"], s["user"]): s["post_edits"] for s in self.call("GET", "/v1/streams")}

        expected = Counter((row.tenant, row.user) for row in self.rows) + Counter([(IMPORTED, "stayer")])
        wait_for(lambda: sum(learned().values()) >= expected.total(), "all post-edits", 600)
        self.call("POST", "/v1/segments", segment(tenant=IMPORTED, segment_id="late"))
        assert learned() == expected
