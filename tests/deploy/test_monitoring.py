import json
import math
import re
import runpy
import subprocess

import pytest
import yaml

from tests.support.events import rows, write_log
from tests.support.processes import ROOT, liveqe, wait_for
from tests.support.prometheus import Prometheus
from tests.support.topics import flags

DASHBOARDS = sorted((ROOT / "deploy/grafana/provisioning/dashboards").glob("*.json"))


def test_the_dashboards_are_what_the_sdk_builds():
    builders = runpy.run_path(ROOT / "deploy/grafana/build.py")
    assert [builders[name]() for name in ("operations", "quality")] == [
        path.read_text() for path in DASHBOARDS
    ]


def test_the_alerts_fire_when_they_should(needs):
    needs("promtool", "prometheus")
    subprocess.run(["promtool", "test", "rules", ROOT / "deploy/prometheus/alerts.test.yml"], check=True)


@pytest.mark.kafka
def test_every_panel_has_data_from_a_real_worker(serve, cluster, needs, tmp_path):
    needs("prometheus", "prometheus")
    worker = serve(*flags(cluster)).ready()
    prometheus = Prometheus(tmp_path, [worker])
    try:
        wait_for(lambda: prometheus.query("liveqe_labels_total"), "the first scrape")
        liveqe("send", write_log(tmp_path / "log.jsonl", rows(900)), *flags(cluster), "--rate", 150)
        wait_for(lambda: prometheus.query("sum(liveqe_post_edits_total) == 900"), "all post-edits")
        panels = [panel for path in DASHBOARDS for panel in json.loads(path.read_text())["panels"]]
        for expression in (target["expr"] for panel in panels for target in panel["targets"]):
            for user in (".*", "hasty"):
                filled = expression.replace("$__rate_interval", "5m").replace("$user", user)
                found = prometheus.query(re.sub(r"\$\w+", ".*", filled))
                assert found, expression
                assert all(math.isfinite(value) for _, value in found), expression
        rules = yaml.safe_load((ROOT / "deploy/prometheus/alerts.yml").read_text())["groups"][0]["rules"]
        for name in re.findall(r"(?<!:)liveqe_\w+", " ".join(rule["expr"] for rule in rules)):
            assert prometheus.query(name), name
    finally:
        prometheus.kill()
