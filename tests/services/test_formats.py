"""What earlier releases stored opens whole. Never write a fixture again: add a new folder."""

import json
import shutil
from compression import zstd
from pathlib import Path

import msgspec
import pytest

from tests.support.events import post_edit, reply, rows, segment
from tests.support.processes import liveqe
from tests.support.topics import create, flags, produce

FIXTURES = Path(__file__).parents[1] / "fixtures"
ERASURES = FIXTURES / "format-1-erasures"
every_format = pytest.mark.parametrize(
    "fixture", [ERASURES, FIXTURES / "format-2"], ids=lambda path: path.name
)
FOR_YEARS = "--keep-days", 3_650


def streams_of(fixture):
    """As the release that wrote it listed them, with the field that has been added since."""
    return [stream | {"unread": False} for stream in json.loads((fixture / "streams.json").read_text())]


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "data"


def test_a_checkpoint_of_format_1_still_opens(serve, folder):
    shutil.copytree(FIXTURES / "format-1" / "data", folder)
    expected = streams_of(FIXTURES / "format-1")
    server = serve("--data", folder, "--keep-days", 3_650).ready()
    for found, stored in zip(server.streams(), expected, strict=True):
        for name in ("mae", "mean_predicted_hter", "learners", "recent"):  # the journal's tail is scored anew
            stored[name] = pytest.approx(stored[name], abs=1e-3)
        assert found == stored
    (prediction,) = server.post("segments", segment(segment_id="early", user="thorough", domain="software"))
    assert [word["tag"] for word in prediction["words"]][3] == "BAD"
    server.post("post-edits", reply(rows(1)[0]), post_edit(segment_id="kept"))
    assert server.learned() == sum(stream["post_edits"] for stream in expected) + 2


def test_an_archive_of_format_1_still_opens(folder):
    archive = FIXTURES / "format-1" / "state"
    liveqe("state", "import", archive, "--data", folder)
    liveqe("state", "export", folder / "again", "--data", folder)
    expected = streams_of(FIXTURES / "format-1")
    assert json.loads(liveqe("state", "show", folder / "again", "--json").stdout) == expected


def check_whole(serve, fixture, *place):
    """The fixture's story, all for the tenant acme. A checkpoint has part 1, and the journal part 2.

    1. Thirty rows were learned, and an import went back to the first twenty. The segments "kept" and "for
       purist" came, the post-edits "early" and "secret" (by purist) waited, and purist was erased.
    2. The segment "kept late" came, the post-edit "early late" waited, and hasty was erased.
    """
    server = serve(*place, *FOR_YEARS).ready()
    expected = streams_of(fixture)
    assert server.streams() == expected
    assert server.end() == 0  # which writes today's format
    server, acme, log = serve(*place, *FOR_YEARS).ready(), {"tenant": "acme"}, rows(30, tenant="acme")
    before = server.learned()
    server.post("post-edits", *log[:20])
    assert server.learned() == before
    server.post(
        "post-edits", *(post_edit(segment_id=name, **acme) for name in ("kept", "kept late", "for purist"))
    )
    server.post("segments", *(segment(segment_id=name, **acme) for name in ("early", "early late", "secret")))
    assert {stream["user"]: stream["post_edits"] for stream in server.streams()} == {
        "thorough": before,
        "a": 5,
    }
    undone = [reply(row) for row in log[20:] if row.user == "thorough"]
    server.post("post-edits", *undone)
    assert server.learned() == before + 5 + len(undone) > before + 5


@every_format
def test_a_folder_opens_whole(serve, folder, fixture):
    shutil.copytree(fixture / "data", folder)
    check_whole(serve, fixture, "--data", folder)


@every_format
def test_an_export_opens_whole(serve, folder, fixture):
    liveqe("state", "import", fixture / "state", "--data", folder)
    check_whole(serve, fixture, "--data", folder)


@pytest.mark.kafka
@pytest.mark.parametrize("fixture", [ERASURES, FIXTURES / "format-2-kafka"], ids=lambda path: path.name)
def test_a_kafka_deployment_opens_whole(serve, cluster, fixture):
    """The fixture has every record of the journal and of the checkpoints, by topic and partition."""
    create(cluster, "journal", 2, {"message.timestamp.type": "LogAppendTime"})
    create(cluster, "checkpoints", 3, {"cleanup.policy": "compact"})
    stored = msgspec.msgpack.decode(zstd.decompress((fixture / "topics.msgpack.zst").read_bytes()))
    for place, records in stored.items():
        name, partition = place.split("/")
        for key, value in records:
            produce(cluster, name, [value], key=key, partition=int(partition))
    check_whole(serve, fixture, *flags(cluster))
