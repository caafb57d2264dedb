"""The savings report's figures, against sums over the rows of `--out`."""

import re

import pytest

from liveqe.labels.ter import ter
from tests.support.events import changed, rows
from tests.support.reports import replayed

SAVINGS = "accepted", "accepted_words", "word_share", "risk_met", "hours_saved", "money_saved"


def words_of(row):
    return len(re.sub(r"</?b>|\{0\}", "", row.source).split())


def accepted(log, out):
    pairs = zip(log, out, strict=True)
    return [(row, line) for row, line in pairs if line["prediction"]["decision"] == "accept"]


def test_the_headline_follows_from_the_rows_of_a_blind_replay(tmp_path):
    log = [
        changed(row, origin=("mt", "mt", "tm", "locked")[n % 4], seconds=(10, 9_999)[n % 7 == 0])
        for n, row in enumerate(rows(2_000))
    ]
    figures, out = replayed(tmp_path, log, "--blind", "--word-rate", 0.05, "--max-seconds-per-word", 0)
    saved = [
        (words_of(row), min(30, row.seconds), line["hter"] > 0.1)
        for row, line in accepted(log, out)
        if row.origin == "mt"
    ]
    words, seconds, over = map(sum, zip(*saved, strict=True))
    headline = figures["headline"]
    assert (headline["rows"], headline["accepted"], headline["accepted_words"]) == (1_000, len(saved), words)
    assert [headline[name] for name in ("hours_saved", "money_saved", "risk_met")] == pytest.approx(
        [seconds / 3_600, 0.05 * words, over / len(saved)]
    )
    assert {name: part["rows"] for name, part in figures["apart"].items()} == {"tm": 500, "locked": 500}


def test_every_saving_is_that_of_a_blind_replay_and_the_errors_are_not(tmp_path):
    log = [
        changed(row, post_edit="Anders.") if n % 20 == 0 else row
        for n, row in enumerate(rows(800, seconds=20))
    ]
    sighted, out = replayed(tmp_path, log, "--word-rate", 0.05)
    blind, blind_out = replayed(tmp_path, log, "--word-rate", 0.05, "--blind")
    assert 0 < len(accepted(log, blind_out)) == sighted["headline"]["accepted"] != len(accepted(log, out))

    def savings(report):
        groups = [report["headline"], *report["by_risk"], *report["editors"].values()]
        return (
            [[group[name] for name in SAVINGS] for group in groups],
            report["suggestions"],
            report["samples"],
        )

    assert savings(sighted) == savings(blind)
    errors = [abs(line["hter"] - line["predicted_hter"]) for line in out]
    assert sighted["headline"]["mae"] == pytest.approx(sum(errors) / len(errors))
    assert [line["risk"] for line in sighted["by_risk"]] == [0.02, 0.05, 0.1, 0.2]
    riskier = accepted(log, replayed(tmp_path, log, "--blind", "--risk", 0.2, report=())[1])
    assert sighted["by_risk"][-1]["accepted_words"] == sum(words_of(row) for row, _ in riskier)


def test_a_row_that_comes_again_saves_nothing_more(tmp_path):
    log, flags = rows(350), ("--blind", "--risk", 0.2)
    once, twice = (replayed(tmp_path, each, *flags)[0] for each in (log, log + log[-100:]))
    assert once["headline"]["accepted"]
    assert (twice["headline"], twice["run"]["repeats"]) == (once["headline"], 100)
    warmed, _ = replayed(tmp_path, log, "--warm-up", tmp_path / "log.jsonl", *flags)
    assert (warmed["headline"]["rows"], warmed["run"]["repeats"]) == (0, 350)


def test_rows_with_no_time_are_estimated_from_the_others(tmp_path):
    log = [
        changed(row, seconds=2 * words_of(row) if n % 5 == 0 else None) for n, row in enumerate(rows(1_000))
    ]
    headline = replayed(tmp_path, log, "--hourly-rate", 36)[0]["headline"]
    assert headline["accepted"]
    assert [
        headline[name] for name in ("timed_rows", "hours", "hours_saved", "money_saved")
    ] == pytest.approx(
        [200, headline["words"] / 1_800, headline["accepted_words"] / 1_800, headline["accepted_words"] / 50]
    )


def test_suggestions_are_measured_in_the_edits_that_they_spare_and_terms_are_proposed(tmp_path):
    log = rows(600)
    figures, out = replayed(tmp_path, log, "--blind", "--propose-terms", tmp_path / "terms.csv")
    edited = [(row, line["prediction"]) for row, line in zip(log, out, strict=True)]
    edited = [(row, each["suggested"] or row.mt) for row, each in edited if each["decision"] != "accept"]
    before = sum(ter(row.mt, row.post_edit).edits for row, _ in edited)
    after = sum(ter(shown, row.post_edit).edits for row, shown in edited)
    assert [figures["suggestions"][name] for name in ("edits", "edits_saved")] == [before, before - after]
    assert after < before
    assert ("layer", "Schicht", "Ebene") in [
        (term["source"], term["mt"], term["post_edit"]) for term in figures["corrections"]
    ]
    assert "layer,Ebene,Schicht" in (tmp_path / "terms.csv").read_text()
