"""Runs `faulty.py` in forks of one warm process, since starting Python would be most of a fault's cost."""

import multiprocessing
import os
import runpy
import sys

from tests.support.processes import FAULTY, Server

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(["__main__", "tests.support.chaos.warm"])


def _run(arguments, log, env):
    os.environ.update(env)
    with log.open("ab") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
    sys.argv[1:] = arguments
    runpy.run_path(str(FAULTY[-1]), run_name="__main__")


class Fork:
    """As much of `Popen` as the tests use."""

    def __init__(self, arguments, log, env=()):
        self._process = _forks.Process(target=_run, args=(list(map(str, arguments)), log, dict(env)))
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def wait(self, seconds):
        self._process.join(seconds)
        return self.poll()


class ForkedServer(Server):
    def launch(self):
        return Fork(self.command[1:], self.log, self._env)


def command(folder, *arguments):
    log = folder / "commands.log"
    assert Fork(arguments, log).wait(600) == 0, log.read_text()
