import json

import pytest

from tests.logs.jobs import job, post_edit
from tests.support.events import rows, write_log
from tests.support.processes import liveqe

HISTORY = rows(500)
TEXTS = [(row.source, row.mt) for row in rows(560)[500:]]


@pytest.fixture(scope="module")
def state(tmp_path_factory):
    folder = tmp_path_factory.mktemp("state")
    log = write_log(folder / "history.jsonl", HISTORY)
    liveqe("replay", log, "--state", folder / "history.state", "--risk", 0.4, "--engine", "Acme")
    return folder / "history.state"


def options(state):
    return "--state", state, "--domain", HISTORY[0].domain


def test_a_job_is_marked_quoted_and_learned_when_it_returns(file, state, tmp_path):
    path, out = file("job.sdlxliff", job("job.sdlxliff", TEXTS)), tmp_path / "scored.sdlxliff"
    before = state.read_bytes()
    liveqe(
        "score", path, *options(state), "--out", out, "--lock-accepted", "--report", tmp_path / "quote.json"
    )
    decisions = [
        json.loads(line)["decision"] for line in liveqe("score", path, *options(state)).stdout.splitlines()
    ]
    quote = json.loads((tmp_path / "quote.json").read_text())
    assert 0 < decisions.count("accept") == out.read_text().count('locked="true"') < len(TEXTS)
    assert quote["total"]["segments"] + quote["repeats"]["segments"] == len(TEXTS)
    assert state.read_bytes() == before
    post_edit(out)
    labels = [json.loads(line) for line in liveqe("replay", out, "--out", "-").stdout.splitlines()]
    assert [
        each["prediction"]["metadata"]["liveqe"]["decision"] for each in labels if each["hter"] is not None
    ] == [each for each in decisions if each != "accept"]


def test_a_server_gives_the_same_file_as_its_state(file, state, tmp_path, serve):
    liveqe("state", "import", state, "--data", tmp_path / "data", "--tenant", "acme")
    server, path = (
        serve("--data", tmp_path / "data", "--risk", 0.4).ready(),
        file("job.xlf", job("job.xlf", TEXTS)),
    )
    common = "--tenant", "acme", "--engine", "Acme", "--domain", HISTORY[0].domain, "--lock-accepted", "--out"
    liveqe("score", path, "--state", state, *common, tmp_path / "1.xlf")
    liveqe("score", path, "--url", server.url, *common, tmp_path / "2.xlf")
    assert (tmp_path / "1.xlf").read_bytes() == (tmp_path / "2.xlf").read_bytes()
    assert b"accept, locked" in (tmp_path / "1.xlf").read_bytes()


def test_a_folder_gives_a_folder_and_the_summary_says_why_nothing_is_accepted(file, state, tmp_path):
    for name in ("jobs/job.po", "jobs/more/job.xlsx", "jobs/more/job.mxliff"):
        file(name, job(name.rpartition("/")[2]))
    out = tmp_path / "jobs/scored"
    for _ in range(2):
        done = liveqe(
            "score",
            tmp_path / "jobs",
            "--pair",
            "en-fr",
            "--engine",
            "New",
            "--state",
            state,
            "--out",
            f"{out}/",
        )
    assert sorted(str(each.relative_to(out)) for each in out.rglob("*.*")) == [
        "job.po",
        "more/job.mxliff",
        "more/job.xlsx",
    ]
    assert "Nothing could be accepted" in done.stderr
    assert "post-edits" in done.stderr
    assert "Read 9 rows" in done.stderr
    assert "has nothing on en-fr. It holds: en-de" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("job.xlf --out job.xlf", "would be overwritten"),
        (". --out job.xlf", "would be overwritten"),
        (". --out .", "would be overwritten"),
        ("job.xlf --out a.pdf", "cannot write"),
        ("job.xlf --out a.xlf --report a.pdf", "cannot write"),
        ("job.xlf --lock-accepted", "needs an --out"),
        ("job.xlf --warm-up STATE", "--state"),
        ("job.xlf --state STATE --url http://127.0.0.1:1", "not both"),
        ("job.xlf --risk 0.3 --url http://127.0.0.1:1", "--risk or --url"),
        ("cut.xlf --out a.xlf --report a.html", "not well-formed"),
    ],
)
def test_a_refusal_says_why_and_leaves_no_file(file, state, tmp_path, arguments, message):
    files = {file("job.xlf"), file("cut.xlf", job("job.xlf", TEXTS * 9)[:-99])}
    done = liveqe("score", *arguments.replace("STATE", str(state)).split(), check=False, cwd=tmp_path)
    assert (done.returncode, set(tmp_path.iterdir())) == (1, files)
    assert message in done.stderr
    assert (tmp_path / "job.xlf").read_bytes() == job("job.xlf")
