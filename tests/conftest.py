import os
import shutil
import signal
import uuid
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

from tests.support.processes import Broker, Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="a skipped test fails the run")


def pytest_sessionfinish(session):
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and session.config.getoption("--fail-on-skip"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("LIVEQE_DATA", "unset"))
    if not (folder / "logs").is_dir():
        pytest.skip("set LIVEQE_DATA to the public data's folder (see docs/benchmarks.md)")
    return folder


@pytest.fixture(scope="session")
def needs():
    def check(program, package):
        if not shutil.which(program):
            pytest.skip(f"{program} is missing: install {package}")

    return check


@pytest.fixture(scope="session")
def java(needs):
    needs("javac", "a JDK for Java 25")
    needs("mvn", "Maven 3.10")


@pytest.fixture(scope="session")
def broker(java, tmp_path_factory):
    broker = Broker(tmp_path_factory.mktemp("kafka"))
    yield broker
    broker.kill()


@pytest.fixture
def cluster(broker):
    """Topics of the test's own."""
    from liveqe_services.kafka.cluster import Cluster

    return Cluster(broker.hosts, f"t{uuid.uuid4().hex[:8]}")


@pytest.fixture
def serve(tmp_path):
    """Starts servers, and ends them after the test."""
    servers = []

    def start(*arguments, **options):
        servers.append(Server(tmp_path, *arguments, **options))
        return servers[-1]

    yield start
    for server in servers:
        if server.alive:
            server.end(signal.SIGKILL)
