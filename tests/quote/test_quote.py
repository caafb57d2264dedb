from random import Random

import msgspec
import pytest

from liveqe.engine.engine import Engine
from liveqe.events import Prediction, Reason, Word, identity_of
from liveqe.logs.log import Tally
from liveqe.quote.job import Job
from liveqe.quote.rates import Rates
from tests.support.browser import assert_fits, open_page, shows, tables
from tests.support.events import changed, rows, segment

MARKUP = '<img src=x onerror="alert(1)">'
COLUMNS = {
    "Segments": "segments",
    "Words": "words",
    "Words to edit": "words_to_edit",
    "Expected hours": "hours",
    "Cost (EUR)": "cost",
    "Hours if all is edited": "hours_editing_everything",
    "Cost if all is edited (EUR)": "cost_editing_everything",
}


def scored(source, decision="light_edit", seconds=36.0, expected=0.2, **fields):
    each = segment(source=source, **fields)
    return each, Prediction(
        **identity_of(each),
        **{"prediction_id": "1", "user": each.user, "domain": None, "metadata": None, "flags": []},
        **{"model": "adaptive", "learned_from": 0, "hter": expected, "expected_hter": expected},
        decision=decision,
        seconds=seconds,
        words=[Word(each.mt[:3], 0, 3, 0.9, "BAD")],
        reasons=[] if decision == "accept" else [Reason("numbers", f"{MARKUP} is missing")],
    )


def quote_of(rates):
    job = Job(rates)
    job.add("a.xlf", *scored("Open the <b>file</b>.", "accept", 18))
    job.add("a.xlf", *scored("Save it, now!", "light_edit", 36))
    job.add(MARKUP, *scored("Save it, now!", "light_edit", 36))
    job.add(MARKUP, *scored("Save it, now!", "full_edit", 72, 0.7, target_lang="ar", mt=f"PDF {MARKUP} احفظ"))
    job.add(MARKUP, *scored("Acme Ltd", origin="locked"))
    job.add_locked("a.xlf", "Version {0}")
    return job.quote(Tally(read=5))


def test_only_what_goes_to_an_editor_is_priced_and_only_once():
    quote = quote_of(Rates(word_rate=0.5))
    figures = [quote.total[name] for name in COLUMNS.values()]
    assert figures == pytest.approx([3, 9, 6, 0.03, 3.0, 0.035, 4.5])
    assert [part["cost"] for part in quote.decisions.values()] == [0, 1.5, 1.5]
    assert {name: part["hours"] for name, part in quote.pairs.items()} == {"en-de": 0.01, "en-ar": 0.02}
    assert [(part["segments"], part["words"]) for part in (quote.repeats, quote.locked)] == [(1, 3), (2, 3)]
    assert [each["expected_hter"] for each in quote.hardest] == [0.7, 0.2]


def test_an_hourly_rate_prices_the_range():
    total = quote_of(Rates(hourly_rate=100)).total
    assert total["cost_range"] == pytest.approx([100 * hours for hours in total["hours_range"]])
    assert total["cost_range"][0] < total["cost"] == pytest.approx(3)
    assert total["cost"] < total["cost_range"][1]


def test_the_range_is_wide_only_where_the_pace_is_in_doubt():
    """One editor takes three times as long as the others."""
    engine, rng = Engine(), Random(0)

    def reach(user):
        job = Job(Rates())
        for row in rows(200, 1, user=user, engine="new"):
            job.add("job", row.segment(), engine.score(row.segment()))
        low, high = job.quote(Tally()).total["hours_range"]
        return high / low

    untimed = reach("hasty")
    for row in rows(600):
        engine.learn(changed(row, seconds=(30 if row.user == "purist" else 10) * rng.uniform(0.8, 1.2)))
    assert reach("hasty") < 1.7 < 3 < min(reach(None), untimed)


def test_the_page_equals_its_json_and_shows_text_as_text(tmp_path, needs):
    needs("chromium", "chromium")
    quote = quote_of(Rates(hourly_rate=12_345_678, currency="EUR"))
    figures = msgspec.json.decode(msgspec.json.encode(quote))
    (tmp_path / "quote.html").write_text(quote.page())
    decisions = dict(zip(("Accept", "Light edit", "Full edit"), figures["decisions"].values(), strict=True))
    groups = {"Decision": decisions | {"Total": figures["total"]}, "File": figures["files"]}
    groups |= {
        "Language pair": figures["pairs"],
        "Kind": {"Repeats": figures["repeats"], "Locked": figures["locked"]},
    }
    with open_page((tmp_path / "quote.html").as_uri()) as page:
        found, total = tables(page), figures["total"]
        for heading, expected in groups.items():
            assert found[heading].keys() == expected.keys()
            for name, cells in found[heading].items():
                assert all(shows(text, expected[name][COLUMNS[column]]) for column, text in cells.items())
        cards = page.locator(".card b").all_inner_texts()
        assert all(
            map(
                shows,
                cards,
                (total["hours"], total["cost"], total["cost_editing_everything"], 3),
                strict=True,
            )
        )
        assert "between {:,.2f} and {:,.2f}".format(*total["cost_range"]) in page.inner_text(".cards")
        assert page.inner_text("dd[dir=rtl]") == f"PDF {MARKUP} احفظ"
        assert page.locator("dd .predicted").all_inner_texts() == ["PDF", "Spe"]
        assert page.locator("img").count() == 0
        assert_fits(page)
