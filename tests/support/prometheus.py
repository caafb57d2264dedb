"""A real Prometheus that scrapes some servers."""

import json

import httpx

from tests.support.processes import Process, free_port


class Prometheus(Process):
    def __init__(self, folder, servers):
        self.port, targets = free_port(), [f"127.0.0.1:{server.port}" for server in servers]
        job = {"job_name": "liveqe", "scrape_interval": "1s", "static_configs": [{"targets": targets}]}
        (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
        options = f"--config.file={folder}/prometheus.yml", f"--storage.tsdb.path={folder}/tsdb"
        super().__init__(
            ["prometheus", *options, f"--web.listen-address=127.0.0.1:{self.port}"], folder / "prometheus.log"
        )
        self.wait_until(lambda: "ready to receive" in self.log.read_text(), "Prometheus")

    def query(self, expression):
        """Each series' labels and value."""
        url = f"http://127.0.0.1:{self.port}/api/v1/query"
        found = httpx.get(url, params={"query": expression}, trust_env=False).raise_for_status().json()
        return [(series["metric"], float(series["value"][1])) for series in found["data"]["result"]]
