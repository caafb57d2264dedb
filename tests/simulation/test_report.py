import json
import re

import pytest

from tests.support.browser import open_page, overflows
from tests.support.events import changed, rows, write_log
from tests.support.processes import liveqe

MARKUP = '<img src=x onerror="alert(1)">'


def report(tmp_path, log, *flags):
    """The figures, and the lines of --out."""
    files = "--report", tmp_path / "report.json", "--report", tmp_path / "report.html", "--out", "-"
    done = liveqe("replay", write_log(tmp_path / "log.jsonl", log), *files, *flags)
    return json.loads((tmp_path / "report.json").read_text()), list(map(json.loads, done.stdout.splitlines()))


def test_the_headline_follows_from_the_rows(tmp_path):
    log = [
        changed(row, origin=("mt", "mt", "tm", "locked")[n % 4], seconds=(10, 9_999)[n % 7 == 0])
        for n, row in enumerate(rows(1_200))
    ]
    figures, out = report(tmp_path, log, "--word-rate", 0.05, "--max-seconds-per-word", 0)
    saved = [
        (len(re.sub(r"</?b>|\{0\}", "", row.source).split()), min(30, row.seconds), line["hter"] > 0.1)
        for row, line in zip(log, out, strict=True)
        if row.origin == "mt" and line["prediction"]["decision"] == "accept"
    ]
    words, seconds, over = map(sum, zip(*saved, strict=True))
    headline = figures["headline"]
    assert (headline["rows"], headline["accepted"], headline["accepted_words"]) == (600, len(saved), words)
    assert [headline[name] for name in ("hours_saved", "money_saved", "risk_met")] == pytest.approx(
        [seconds / 3_600, 0.05 * words, over / len(saved)]
    )
    assert {name: part["rows"] for name, part in figures["apart"].items()} == {"tm": 300, "locked": 300}
    assert {"mt": "Akte", "post_edit": "Datei"} in [
        {name: fix[name] for name in ("mt", "post_edit")} for fix in figures["corrections"]
    ]


@pytest.mark.parametrize("width", [360, 1_200])
def test_the_page_shows_any_text_as_text(tmp_path, needs, width):
    needs("chromium", "chromium")
    texts = ("ar", "احفظ الملف الآن من فضلك"), ("zh", "请现在保存文件"), ("de", f"{MARKUP} a b {'x' * 200}")
    log = [
        changed(row, user=MARKUP, target_lang=language, mt=text, post_edit=text[2:])
        for row, (language, text) in zip(rows(3), texts, strict=True)
    ]
    report(tmp_path, log)
    with open_page((tmp_path / "report.html").as_uri(), width) as page:
        shown = page.locator("main").inner_text()
        assert all(text in shown for _, text in texts)
        assert page.locator("dd[lang=ar]").first.evaluate("each => getComputedStyle(each).direction") == "rtl"
        assert (page.locator("img").count(), page.locator("svg").count() > 0, overflows(page)) == (
            0,
            True,
            False,
        )
