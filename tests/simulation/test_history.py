import json

import pytest

from tests.support.events import changed, rows, write_log
from tests.support.processes import liveqe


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
        tmp_path / "log.jsonl", [changed(row, tenant=str(n % 3)) for n, row in enumerate(rows(2_100))]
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
