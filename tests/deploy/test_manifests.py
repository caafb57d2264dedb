import re
import tomllib

import kubernetes_validate
import pytest
import yaml

from tests.support.processes import ROOT, liveqe


def test_the_kubernetes_manifests_fit_its_schemas():
    manifests = list(yaml.safe_load_all((ROOT / "deploy/kubernetes/liveqe.yml").read_text()))
    for manifest in manifests:
        kubernetes_validate.validate(manifest, kubernetes_validate.utils.latest_version(), strict=True)
    assert "Deployment" in [manifest["kind"] for manifest in manifests]


def test_compose_publishes_on_loopback_and_has_no_default_secret():
    services = yaml.safe_load((ROOT / "deploy/compose.yml").read_text())["services"].values()
    assert {port.partition(":")[0] for service in services for port in service.get("ports", ())} == {
        "127.0.0.1"
    }
    settings = {name: value for service in services for name, value in service.get("environment", {}).items()}
    secrets = [value for name, value in settings.items() if re.search("TOKEN|PASSWORD", name)]
    assert [bool(re.match(r"\$\{\w+:\?", value)) for value in secrets] == [True, True]


def test_no_compose_service_that_has_replicas_has_a_port_on_the_host():
    services = yaml.safe_load((ROOT / "deploy/compose.yml").read_text())["services"].values()
    assert ["ports" in service for service in services if "deploy" in service] == [False]
    ports = [port.split(":")[1] for service in services for port in service.get("ports", ())]
    assert len(set(map(int, ports))) == len(ports)


@pytest.mark.parametrize(
    "name", ["deploy/Dockerfile", "deploy/compose.yml", "deploy/kubernetes/liveqe.yml", "docs/kafka.md"]
)
def test_the_image_has_one_tag_everywhere(name):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert set(re.findall(r"(?:-t|image:) (liveqe(?:\s|:\S*))", (ROOT / name).read_text())) == {
        f"liveqe:{version}"
    }


def test_the_deployments_set_only_real_settings():
    files = "Dockerfile", "compose.yml", "kubernetes/liveqe.yml"
    used = re.findall(r"LIVEQE_([A-Z_]+)", "".join((ROOT / "deploy" / name).read_text() for name in files))
    flags = re.findall(r"--([a-z-]+)", liveqe("serve", "--help").stdout)
    assert set() < {name.lower().replace("_", "-") for name in used} <= set(flags)
