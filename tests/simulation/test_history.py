import json

import pytest

from tests.support.events import FIXED, MT, SOURCE, changed, post_edit, rows, write_log
from tests.support.processes import liveqe
from tests.support.reports import replayed


def learned_from(tmp_path, log, *flags):
    done = liveqe("replay", write_log(tmp_path / "log.jsonl", log), "--out", "-", *flags)
    return [json.loads(line)["prediction"]["learned_from"] for line in done.stdout.splitlines()]


def test_timestamps_give_the_order_and_the_delay(tmp_path):
    spans = ("10:05:00", 60), ("10:01:00", 60), ("10:09:00", 530), ("10:20:00", 60)
    log = [
        changed(row, timestamp=f"2026-03-01T{end}Z", seconds=seconds)
        for row, (end, seconds) in zip(rows(4), spans, strict=True)
    ]
    assert learned_from(tmp_path, log) == [1, 0, 0, 3]
    assert learned_from(tmp_path, log, "--file-order") == [0, 1, 2, 3]


def test_an_ambiguous_date_asks_for_its_format(tmp_path):
    log = [
        changed(row, timestamp=day) for row, day in zip(rows(2), ("01/02/2026", "02/01/2026"), strict=True)
    ]
    assert learned_from(tmp_path, log, "--time-format", "%d/%m/%Y") == [1, 0]
    assert "line 1: the time" in liveqe("replay", tmp_path / "log.jsonl", check=False).stderr


def test_parallel_processes_change_nothing(tmp_path):
    log = write_log(
        tmp_path / "log.jsonl", [changed(row, tenant=str(n % 3)) for n, row in enumerate(rows(1_320))]
    )

    def outputs(processes):
        files = [tmp_path / name for name in ("out", "report.json", "state")]
        flags = "--out", files[0], "--report", files[1], "--state", files[2], "--processes", processes
        return liveqe("replay", log, *flags).stdout, *(file.read_bytes() for file in files)

    assert outputs(1) == outputs(2)


@pytest.mark.parametrize(
    ("log", "ratio", "reference"), [("qt21_en-de_nmt", 0.94, 11.25), ("zouhar2021_en-cs", 0.78, 17.68)]
)
def test_the_default_model_beats_the_2014_method_on_a_real_log(data, log, ratio, reference):
    """`reference` is that method's MAE, as in docs/benchmarks.md."""
    total = liveqe("replay", data / f"logs/{log}.jsonl.gz").stdout.splitlines()[-1].split()
    assert float(total[2]) <= ratio * reference


def test_going_on_from_a_state_is_the_same_as_never_stopping(tmp_path):
    log = [changed(row, target_lang=("de", "de", "nl")[n % 3]) for n, row in enumerate(rows(450))]
    log = (
        log[:300]
        + [row for row in log[300:] if row.target_lang == "de"]
        + rows(5, 1, target_lang="nl", document="new")
    )
    state, flags = tmp_path / "state", ("--resume", tmp_path / "state", "--state", tmp_path / "state")
    _, whole = replayed(tmp_path, log, "--risk", 0.3, report=())
    _, first = replayed(tmp_path, log[:300], "--risk", 0.3, "--state", state, report=())
    figures, second = replayed(tmp_path, log[300:-5], *flags)
    _, third = replayed(tmp_path, log[-5:], *flags, report=())
    assert first + second + third == whole
    assert figures["run"]["settings"]["policy"]["risk"] == 0.3
    assert figures["headline"]["accepted"]
    again, _ = replayed(tmp_path, log[300:], "--resume", state)
    assert (again["headline"]["rows"], again["run"]["repeats"]) == (0, len(log) - 300)
    _, (line,) = replayed(
        tmp_path, rows(1, 2, document="new"), "--resume", state, "--tenant", "acme", report=()
    )
    assert (line["tenant"], line["prediction"]["learned_from"]) == ("acme", 300)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--report", "x.pdf"), "--report cannot write x.pdf"),
        (("--out", "x.xlsx"), "--out cannot write x.xlsx"),
        (("--propose-terms", "x.doc"), "not as '.doc'"),
        (("--out", "x.json", "--report", "x.json"), "two outputs"),
        (("--resume", "state", "--out", "state"), "is an input"),
        (("--word-rate", 1, "--hourly-rate", 1), "not both"),
        (("--warm-up", "state"), "--resume"),
    ],
)
def test_a_mistake_is_refused_before_the_log_is_read(tmp_path, flags, message):
    (tmp_path / "state").write_bytes(b"liveqe state 1\n")
    assert message in liveqe("replay", "missing.jsonl", *flags, check=False, cwd=tmp_path).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["state"]


@pytest.mark.parametrize("command", ["replay", "score"])
def test_a_glossary_and_a_memory_reach_the_tenant_of_the_rows(tmp_path, command):
    row = post_edit(source=SOURCE, mt=MT, tenant="acme")
    log, terms, memory = write_log(tmp_path / "log.jsonl", [row]), tmp_path / "terms.csv", tmp_path / "tm.csv"
    terms.write_text("en,de\nfile,Datei\n")

    def predicted(*flags, owner=""):
        memory.write_text(f"source,target,tenant\n{SOURCE},{FIXED},{owner}\n")
        line = json.loads(liveqe(command, log, "--pair", "en-de", "--out", "-", *flags).stdout)
        return line.get("prediction", line)

    plain, taught = predicted("--memory", memory, owner="rival"), predicted("--memory", memory)
    assert plain == predicted()
    assert taught["learned_from"] == 0
    assert taught["words"] != plain["words"]
    assert predicted("--glossary", terms)["flags"] == ["terms"]
