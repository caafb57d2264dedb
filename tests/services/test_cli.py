import gzip
import json
import os
import subprocess
import sys

import jsonschema
import msgspec
import pytest

from tests.support.events import changed, rows, write_log
from tests.support.processes import LIVEQE, ROOT, liveqe


@pytest.fixture
def log(tmp_path):
    return write_log(tmp_path / "log.jsonl", rows(40))


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_replay_writes_a_line_for_each_row_in_order(tmp_path):
    log = write_log(
        tmp_path / "log.jsonl", [changed(row, reviewed=row.segment_id != "3") for row in rows(40)]
    )
    done = liveqe("replay", log, "--delay", 5, "--out", tmp_path / "out.jsonl")
    out = lines((tmp_path / "out.jsonl").read_text())
    assert [line["segment_id"] for line in out] == [str(n) for n in range(1, 41)]
    assert [line["prediction"]["learned_from"] for line in out[:10]] == [0, 0, 0, 0, 0, 0, 1, 2, 2, 3]
    assert out[2]["hter"] is None
    errors = [abs(line["hter"] - line["prediction"]["hter"]) for line in out if line["hter"] is not None]
    assert done.stdout.splitlines()[-1].split()[:3] == ["all", "39", f"{100 * sum(errors) / 39:.2f}"]


def test_a_log_as_people_save_it_gives_the_same_result(log, tmp_path):
    messy = b"\xef\xbb\xbf" + log.read_bytes().replace(b"\n", b"\r\n\r\n").replace(
        b'"segment_id":"7"', b'"segment_id":7'
    )
    (tmp_path / "messy.jsonl.gz").write_bytes(gzip.compress(messy))
    assert (
        liveqe("replay", tmp_path / "messy.jsonl.gz", "--out", "-").stdout
        == liveqe("replay", log, "--out", "-").stdout
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no rows"),
        (b"\n{oops}\n", "line 2: not one JSON object"),
        (b'{"mt": "a"}', "line 1: a row needs `source`"),
        ("{}".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_log_is_named_and_spares_the_older_output(tmp_path, content, message):
    (tmp_path / "bad.jsonl").write_bytes(content)
    (tmp_path / "out").write_text("older")
    done = liveqe("replay", tmp_path / "bad.jsonl", "--out", tmp_path / "out", check=False)
    assert (done.returncode, "bad.jsonl" in done.stderr, message in done.stderr) == (1, True, True)
    assert (tmp_path / "out").read_text() == "older"


def test_a_log_is_not_overwritten(log):
    assert "is an input" in liveqe("replay", log, "--out", log, check=False).stderr


def test_score_learns_from_the_warm_up_alone(log, tmp_path):
    for ending, text in (
        ("src", "Save the file.\n" * 2),
        ("mt", "Retten Sie die Akte.\n" * 2),
        ("pe", "x\ny\n"),
    ):
        (tmp_path / f"test.{ending}").write_text(text)
    first, second = lines(liveqe("score", tmp_path / "test", "--pair", "en-de", "--warm-up", log).stdout)
    assert (first["hter"], first["learned_from"]) == (second["hter"], 40)


def test_ter(tmp_path):
    (tmp_path / "mt").write_text("a b.\n\n")
    (tmp_path / "pe").write_text("a b .\nc")
    assert [line["hter"] for line in lines(liveqe("ter", tmp_path / "mt", tmp_path / "pe").stdout)] == [0, 1]
    assert lines(liveqe("ter", tmp_path / "mt", tmp_path / "pe", "--tokenized").stdout)[0]["edits"] == 2
    (tmp_path / "pe").write_text("a\nb\nc\n")
    assert "mt ends before line 3" in liveqe("ter", tmp_path / "mt", tmp_path / "pe", check=False).stderr


def test_a_flag_beats_a_variable_which_beats_the_file(log, tmp_path, monkeypatch):
    (tmp_path / "liveqe.toml").write_text(
        'full-edit-above = 1.0\nlisten = "127.0.0.1:1"\noverride = ["pair=en-fr,risk=0"]'
    )

    def full_edits(*flags):
        out = lines(
            liveqe("score", log, "--warm-up", log, "--config", tmp_path / "liveqe.toml", *flags).stdout
        )
        return sum(prediction["decision"] == "full_edit" for prediction in out)

    assert full_edits() == 0
    monkeypatch.setenv("LIVEQE_FULL_EDIT_ABOVE", "0")
    assert full_edits() > full_edits("--full-edit-above", 0.3) > 0


@pytest.mark.parametrize(
    "flags",
    [
        ("--risk", "10"),
        ("--override", "domian=a"),
        ("--override", "target_lang=German"),
        ("--pair", "german"),
    ],
)
def test_a_wrong_setting_is_refused(log, flags):
    assert liveqe("replay", log, *flags, check=False).stderr.startswith("liveqe: ")


def test_real_events_fit_their_schemas(log):
    (row,), (line, *_) = rows(1), lines(liveqe("replay", log, "--out", "-").stdout)
    records = {"segment": row.segment(), "post-edit": row, "prediction": line["prediction"], "label": line}
    for name, record in records.items():
        validator = jsonschema.Draft202012Validator(json.loads(liveqe("schema", name).stdout))
        validator.validate(msgspec.to_builtins(record))
        assert not validator.is_valid(msgspec.to_builtins(record) | {"segment_id": ""})


def test_a_first_run_says_that_it_compiles_and_needs_no_cache(tmp_path):
    (tmp_path / "text").write_text("a b")
    unwritable = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "text")}
    done = liveqe("ter", tmp_path / "text", tmp_path / "text", env=unwritable)
    assert ("Compiling" in done.stderr, lines(done.stdout)[0]["hter"]) == (True, 0)


def test_help_loads_nothing_heavy():
    loaded = subprocess.run(
        [sys.executable, "-X", "importtime", LIVEQE, "--help"], capture_output=True, text=True, check=True
    ).stderr
    assert not {"numpy", "fastapi", "faust"} & {line.split("|")[-1].strip() for line in loaded.splitlines()}


def test_an_install_outside_the_checkout_runs_the_demo(tmp_path):
    """A wheel, with pip; then a git URL, which must give the same files."""

    def run(*command):
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout

    def installed():
        return run("env/bin/pip", "show", "--files", "liveqe").partition("Files:")[2].split()

    run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT)
    run(sys.executable, "-m", "venv", "env")
    run("env/bin/pip", "install", "--no-compile", next(tmp_path.glob("*.whl")))
    output, from_wheel = run("env/bin/liveqe", "demo"), installed()
    assert "simulated" in output
    assert "[Tisch]" in output.partition("After")[2]
    run("env/bin/pip", "install", "--no-compile", "--no-deps", "--force-reinstall", f"git+file://{ROOT}")
    assert installed() == from_wheel
