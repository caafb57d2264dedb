"""Real servers on loopback, for the tests and the benchmarks."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import msgspec
from prometheus_client.parser import text_string_to_metric_families

ROOT = Path(__file__).parents[2]
LIVEQE = str(Path(sys.executable).with_name("liveqe"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return result


def liveqe(*arguments, check=True, **options):
    """Runs a command to its end."""
    done = subprocess.run(
        [LIVEQE, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stderr
    return done


class Process:
    def __init__(self, command, log, env=None, **options):
        self.command, self.log, self._options = [str(part) for part in command], Path(log), options
        self._env = os.environ | (env or {})
        self.start()

    def start(self):
        self.process = self.launch()

    def launch(self):
        with self.log.open("ab") as log:
            return subprocess.Popen(self.command, stdout=log, stderr=log, env=self._env, **self._options)

    @property
    def alive(self):
        return self.process.poll() is None

    def end(self, how=signal.SIGTERM):
        """Returns the exit code."""
        self.process.send_signal(how)
        return self.process.wait(120)

    def kill(self):
        self.end(signal.SIGKILL)

    def wait_until(self, condition, what):
        def met():
            assert self.alive, self.log.read_text()
            return condition()

        return wait_for(met, what, 300)


class Broker(Process):
    def __init__(self, folder, *properties, ports=None, env=None):
        self.port, controller = ports or (free_port(), free_port())
        self.hosts = f"127.0.0.1:{self.port}"
        command = [ROOT / "deploy/kafka/start.sh", folder, self.port, controller, *properties]
        super().__init__(command, folder / "kafka.log", env)

    def start(self):
        super().start()
        self.wait_until(self._answers, "Kafka")

    def _answers(self):
        """Whether it answers an ApiVersions request."""
        try:
            with socket.create_connection(("127.0.0.1", self.port), 5) as connection:
                connection.sendall(bytes.fromhex("0000000a 0012 0000 00000001 0000"))
                return bool(connection.recv(4))
        except OSError:
            return False


class Server(Process):
    """`liveqe serve`."""

    def __init__(self, folder, *arguments, program=(LIVEQE,), host="127.0.0.1", **options):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, timeout=120, trust_env=False)
        command = [*program, "serve", "--listen", f"{host}:{self.port}", *arguments]
        super().__init__(command, folder / f"server-{self.port}.log", **options)

    def is_ready(self):
        try:
            return self.http.get("/readyz", timeout=2).is_success
        except httpx.TransportError:
            return False

    def ready(self):
        self.wait_until(self.is_ready, "the server")
        return self

    def post(self, kind, *events):
        response = self.http.post(f"/v1/{kind}", content=msgspec.json.encode(events))
        assert response.status_code == 200, response.text
        return response.json()

    def streams(self):
        response = self.http.get("/v1/streams")
        assert response.status_code == 200, response.text
        return response.json()

    def learned(self):
        return sum(stream["post_edits"] for stream in self.streams())

    def metric(self, name):
        """The samples of a metric, as (labels, value)."""
        families = text_string_to_metric_families(self.http.get("/metrics").text)
        return [(s.labels, s.value) for family in families for s in family.samples if s.name == name]


FAULTY = (sys.executable, Path(__file__).with_name("faulty.py"))
