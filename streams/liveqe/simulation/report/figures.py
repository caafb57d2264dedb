"""The report's figures, as they go into its JSON and its page."""

from operator import attrgetter
from typing import NamedTuple

import msgspec

from liveqe.glossary.proposals import Proposal
from liveqe.logs.log import Tally
from liveqe.online.times import ALLOWANCE
from liveqe.pages.render import render
from liveqe.quote.rates import Rates
from liveqe.settings import Settings
from liveqe.simulation.report.findings import Passes
from liveqe.simulation.report.sheet import Figures, Sheet, share
lazy from liveqe.simulation.report.charts import charts

REPORT_VERSION = 1
TERMS = 15


class Circumstances(NamedTuple):
    """How the replay was run."""

    files: list[str]
    tally: Tally
    settings: Settings
    blind: bool
    timed: bool
    delay: int


class Savings(msgspec.Struct):
    """`risk_met` is the real error rate. `corrections` are the proposed terms."""

    version: int
    run: Figures
    headline: Figures
    apart: dict[str, Figures]
    by_risk: list[Figures]
    by_limit: list[Figures]
    pairs: dict[str, Figures]
    editors: dict[str, Figures]
    domains: dict[str, Figures]
    engines: dict[str, Figures]
    obstacles: list[Figures]
    post_edits_needed: dict[str, int]
    suggestions: Figures
    corrections: list[Figures]
    learning_curves: list[Figures]
    calibration: dict[str, list[Figures]]
    samples: list[Figures]

    def summary(self) -> str:
        found = self.headline
        if not found["rows"]:
            return "There are no savings to show. The report says why."
        if not found["accepted"]:
            return "In production, no segment would have skipped post-editing. The report says why."
        verdict = ", which is over the limit" * found["over_risk"]
        return (
            f"In production, {found['word_share']:.1%} of the words would have skipped post-editing, "
            f"at a real error rate of {found['risk_met']:.1%}{verdict}."
        )

    def page(self) -> str:
        return render(__package__, self, charts=charts(self.learning_curves, self.calibration))


def savings(passes: Passes, run: Circumstances, rates: Rates, terms: list[Proposal]) -> Savings:
    main, production = passes.main, passes.blind[run.settings.policy.risk]
    sheet = Sheet(main.totals, production.totals, rates)
    fixes = {
        name: production.suggestions[name] for name in ("segments", "better", "worse", "edits", "edits_saved")
    }
    return Savings(
        version=REPORT_VERSION,
        run=run._asdict()
        | msgspec.structs.asdict(rates)
        | {"repeats": main.repeats, "max_seconds": [ALLOWANCE, main.scope.max_seconds_per_word]},
        headline=sheet.headline(),
        apart={origin: sheet.of(origin) for origin in ("tm", "locked") if main.totals.of(origin).all.rows},
        by_risk=[
            {"risk": risk} | Sheet(main.totals, blind.totals, rates).headline()
            for risk, blind in passes.blind.items()
        ],
        by_limit=sheet.limits(),
        **{f"{kind}s": sheet.by(attrgetter(kind)) for kind in ("pair", "editor", "domain", "engine")},
        obstacles=production.obstacles.figures(),
        post_edits_needed=production.needed(),
        suggestions=fixes | {"edit_share": share(fixes["edits_saved"], fixes["edits"])},
        corrections=[_term(each) for each in sorted(terms, key=lambda each: -each.made)[:TERMS]],
        learning_curves=main.accuracy.curves(),
        calibration=main.accuracy.calibration(),
        samples=production.samples.figures(run.settings.tokenized),
    )


def _term(proposal: Proposal) -> Figures:
    return {
        "pair": f"{proposal.source_lang}-{proposal.target_lang}",
        "source": proposal.source,
        "mt": proposal.mt,
        "post_edit": proposal.target,
        "times": proposal.made,
    }
