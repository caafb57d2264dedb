"""The savings report in Chromium."""

from contextlib import contextmanager

import pytest

from tests.support.browser import assert_fits, open_page, shows, tables
from tests.support.events import changed, rows
from tests.support.reports import replayed

MARKUP = '<img src=x onerror="alert(1)">'
COLUMNS = {
    "Segments": "rows",
    "Words": "words",
    "Edits in 100 words": "mean_hter",
    "Prediction error": "mae",
    "Hours": "hours",
    "Cost (EUR)": "cost",
    "Segments skipped": "accepted",
    "Words skipped": "accepted_words",
    "Share of words skipped": "word_share",
    "Hours saved": "hours_saved",
    "Money saved (EUR)": "money_saved",
    "Real error rate": "risk_met",
}


@pytest.fixture
def report(tmp_path, needs):
    needs("chromium", "chromium")

    @contextmanager
    def shown(log, *flags):
        figures, _ = replayed(tmp_path, log, *flags, report=("json", "html"))
        with open_page((tmp_path / "report.html").as_uri()) as page:
            yield figures, page

    return shown


def test_every_figure_equals_its_json(report):
    log = [changed(row, seconds=5 + n % 40, engine="mt") for n, row in enumerate(rows(1_000))]
    with report(log, "--word-rate", 1_234.5, "--currency", "EUR") as (figures, page):
        headline, found = figures["headline"], tables(page)
        cards = page.locator(".card b").all_inner_texts()
        names = "word_share", "risk_met", "hours_saved", "money_saved"
        assert all(shows(card, headline[name]) for card, name in zip(cards, names, strict=True))
        assert f"{headline['accepted_words']:,} of {headline['words']:,} words" in page.inner_text(".lead")
        assert {name: int(cells["Segments"].replace(",", "")) for name, cells in found["Reason"].items()} == {
            each["title"]: each["segments"] for each in figures["obstacles"]
        }
        assert {
            name: (cells["Editors wrote"], int(cells["Times"]))
            for name, cells in found["Source term"].items()
        } == {each["source"]: (each["post_edit"], each["times"]) for each in figures["corrections"]}
        fixes = figures["suggestions"]
        assert f"{fixes['edits_saved']:,} of the editors' {fixes['edits']:,} edits" in page.inner_text("main")
        groups = {"Risk": {f"{line['risk']:.0%}": line for line in figures["by_risk"]}}
        groups |= {"Language pair": figures["pairs"], "Editor": figures["editors"]}
        groups |= {"Domain": figures["domains"], "Engine": figures["engines"]}
        for heading, expected in groups.items():
            assert found[heading].keys() == expected.keys()
            for name, cells in found[heading].items():
                for column, text in cells.items():
                    scale = 100 if COLUMNS[column] in ("mean_hter", "mae") else 1
                    value = expected[name][COLUMNS[column]]
                    assert shows(text, value and scale * value), (heading, name, column)
        assert page.locator("svg").count() == 2
        assert_fits(page)


def test_a_missed_risk_is_said_plainly_unless_an_override_allows_it(report):
    """Editors approve everything at first, and then rewrite a third of it."""
    log = [
        changed(row, post_edit="Ganz anders." if n >= 500 and n % 3 == 0 else row.mt)
        for n, row in enumerate(rows(900))
    ]
    with report(log, "--delay", 400) as (figures, page):
        assert figures["headline"]["risk_met"] > 0.1
        assert "The real error rate is over the limit" in page.inner_text(".warning")
    with report(log, "--delay", 400, "--override", "domain=software,risk=0.6") as (figures, page):
        assert 0.1 < figures["headline"]["risk_met"] < 0.6
        assert page.locator(".warning, .over").count() == 0
        assert "within the 60% allowed" in page.inner_text(".cards")


def test_any_text_is_shown_as_text_in_its_own_direction(report):
    texts = {"ar": "<b>PDF</b> احفظ الملف الآن", "zh": "请现在保存文件", "de": f"{MARKUP} a b {'x' * 200}"}
    log = [
        changed(row, user=MARKUP, domain=MARKUP, target_lang=language, mt=text, post_edit=f"{text} neu")
        for row, (language, text) in zip(rows(3), texts.items(), strict=True)
    ]
    with report(log, "--word-rate", 1, "--currency", MARKUP) as (_, page):
        assert all(text in page.inner_text("main") for text in texts.values())
        assert page.locator("img, svg, .card").count() == 0
        assert "No segment would have skipped" in page.inner_text(".lead")
        assert page.locator("dd .added").all_inner_texts() == ["neu"] * 3
        opening, closing = (tag.bounding_box()["x"] for tag in page.locator("dd[lang=ar] .tag").all()[:2])
        assert page.locator("dd[lang=ar] .added").bounding_box()["x"] < min(opening, closing)
        assert_fits(page)


def test_a_short_history_says_what_it_lacks_and_nothing_untrue(report):
    with report(rows(20) + rows(40, origin="tm", seconds=18, document="b")) as (figures, page):
        needed = figures["post_edits_needed"]["en-de"]
        assert needed > 0
        assert f"need about {needed:,} more post-edits" in page.inner_text("main")
        assert "Too few post-edits so far" in tables(page)["Reason"]
        assert tables(page)["Kind"]["Memory matches"]["Hours"] == "0.20"
        assert "--memory-as-mt" in page.inner_text("main")
        assert "no editing times" not in page.inner_text("main")
