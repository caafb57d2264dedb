"""Turns sums into effort, savings and the real error rate."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from liveqe.quote.rates import HOUR, Rates
from liveqe.simulation.report.totals import Cell, Group, Sums, Totals

Figures = dict[str, Any]


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


class Sheet:
    """The error is from the `main` pass, and all else from the `blind` one."""

    def __init__(self, main: Totals, blind: Totals, rates: Rates) -> None:
        self._main, self._blind, self._rates = main, blind, rates

    def headline(self) -> Figures:
        """Where overrides give several limits, the risk is missed if any one of them is."""
        return self.of("mt") | {"over_risk": any(limit["over_risk"] for limit in self.limits())}

    def of(self, origin: str) -> Figures:
        group = self._blind.of(origin)
        return self._summary(self._main.of(origin), group, group)

    def by[Name](self, name_of: Callable[[Cell], Name]) -> dict[Name, Figures]:
        main, whole = self._main.by(name_of), self._blind.of("mt")
        return {n: self._summary(main.get(n, own), own, whole) for n, own in self._blind.by(name_of).items()}

    def limits(self) -> list[Figures]:
        groups = self.by(attrgetter("risk", "max_hter"))
        return [{"risk": risk, "max_hter": limit} | figures for (risk, limit), figures in groups.items()]

    def _summary(self, main: Group, group: Group, whole: Group) -> Figures:
        every, accepted = group.all, group.accepted
        saved, edited = (
            _hours(accepted, whole.accepted, whole.all),
            _hours(group.edited, whole.edited, whole.all),
        )
        hours = None if saved is None or edited is None else saved + edited
        return {
            "rows": int(every.rows),
            "words": int(every.words),
            "timed_rows": int(every.timed_rows),
            "accepted": int(accepted.rows),
            "accepted_words": int(accepted.words),
            "accepted_over_limit": int(accepted.over),
            "mean_hter": share(every.hter, every.rows),
            "mae": share(main.all.error, main.all.rows),
            "word_share": share(accepted.words, every.words),
            "risk_met": share(accepted.over, accepted.rows),
            "risk_allowed": share(group.allowed, accepted.rows),
            "over_risk": accepted.over > round(group.allowed, 6),
            "hours": hours,
            "hours_saved": saved,
            "cost": self._rates.cost(every.words, hours),
            "money_saved": self._rates.cost(accepted.words, saved),
        }


def _hours(sums: Sums, alike: Sums, every: Sums) -> float | None:
    """Rows with no time take the pace of the timed rows that are `alike`: accepted ones are quicker."""
    if not every.timed_rows:
        return None
    known = alike if alike.timed_words else every
    pace = share(known.seconds, known.timed_words) or 0
    return (sums.seconds + pace * (sums.words - sums.timed_words)) / HOUR
