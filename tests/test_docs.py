"""Runs each page's `sh` and `python` examples in order, against a real broker and a real worker."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.processes import ROOT, liveqe

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, kinds="sh|python"):
    return re.findall(rf"(?ms)^```({kinds})\n(.*?)^```", page.read_text("utf-8"))


@pytest.mark.kafka
def test_the_examples_run(broker, serve, needs, tmp_path):
    needs("kcat", "kcat")
    needs("curl", "curl")
    server = serve("--kafka", broker.hosts).ready()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    failures = []
    for page in PAGES:
        (folder := tmp_path / page.stem).mkdir()
        for kind, code in blocks(page):
            code = code.replace("127.0.0.1:9092", broker.hosts).replace("http://127.0.0.1:8080", server.url)
            shell = ["bash", "-euo", "pipefail"] if kind == "sh" else [sys.executable]
            env = os.environ | {"PATH": path, "no_proxy": "127.0.0.1"}
            done = subprocess.run([*shell, "-c", code], cwd=folder, env=env, capture_output=True, timeout=300)
            failures += [f"{page.name}:\n{code}\n{done.stderr.decode()}"] if done.returncode else []
        if page.name == "operating.md":
            editors = {(stream["tenant"], stream["user"]) for stream in server.streams()}
    assert not failures, "\n".join(failures)
    assert editors == {(None, "thorough"), (None, "purist")}  # imported, less the erased editor and tenant


def test_the_settings_example_is_valid(tmp_path):
    ((_, settings),) = blocks(ROOT / "docs/operating.md", "toml")
    (tmp_path / "liveqe.toml").write_text(settings)
    liveqe("demo", "--rows", 3, "--log", tmp_path / "log.jsonl")
    assert "all" in liveqe("replay", tmp_path / "log.jsonl", "--config", tmp_path / "liveqe.toml").stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!https://)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists()
        if heading:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
