"""What a shard has done: for each editor, domain and engine since the start, and for each recent day."""

from collections.abc import Iterator

import msgspec

from liveqe.engine.scores import Score
from liveqe.online.decisions import Verdict

DAY = 86_400
MAX_DAYS = 400
MAX_GROUPS = 20_000  # further ones are summed under OTHER
OTHER = "(other)"

Names = tuple[str, str, str]  # an editor, a domain and an engine; any may be empty


class Counts(msgspec.Struct, gc=False):
    """Sums, so that any groups can be added up.

    A post-edit is `checked` if its segment was acceptable, as in an audit, and `over` if it then needed more
    than the limit. `allowed` sums the risk in force for the `rated` ones; older releases did not note it.
    """

    segments: int = 0
    accepted: int = 0
    barred: int = 0  # by a reason that no risk would lift
    post_edits: int = 0
    hter: float = 0.0
    error: float = 0.0
    mean_error: float = 0.0  # of the stream's running mean
    checked: int = 0
    over: int = 0
    rated: int = 0
    allowed: float = 0.0

    def predicted(self, verdict: Verdict) -> None:
        self.segments += 1
        self.accepted += verdict.decision == "accept"
        self.barred += verdict.p_over is None

    def labelled(self, learners: list[float], verdict: Verdict, hter: float, sign: int = 1) -> None:
        """`learners` starts with the published HTER, and ends with the running mean."""
        self.post_edits += sign
        self.hter += sign * hter
        self.error += sign * abs(learners[0] - hter)
        self.mean_error += sign * abs(learners[-1] - hter)
        if verdict.acceptable:
            self.checked += sign
            self.over += sign * (hter > verdict.max_hter)
            self.rated += sign * (verdict.risk > 0)
            self.allowed += sign * verdict.risk

    def merge(self, other: Counts) -> None:
        for name in self.__struct_fields__:
            setattr(self, name, getattr(self, name) + getattr(other, name))


class Activity(msgspec.Struct):
    """Days count from 1970 in UTC. They name nobody, and a revision leaves them as they were."""

    groups: dict[str, dict[str, dict[str, Counts]]] = {}
    size: int = 0
    days: dict[int, Counts] = {}

    @classmethod
    def of_scores(cls, scores: dict[str, dict[str, Score]]) -> Activity:
        """For a shard that was stored before segments and engines were counted."""
        activity = cls()
        for user, domains in scores.items():
            for domain, score in domains.items():
                sums = score.post_edits, score.hter, score.errors[0], score.errors[-1]
                counts = Counts(0, 0, 0, *sums, score.accepted, score.accepted_over_limit)
                activity.group((user, domain, "")).merge(counts)
        return activity

    def counts(self, names: Names, time: float) -> tuple[Counts, ...]:
        """Those that an event goes into. A replay has no clock, and so no days."""
        if not time:
            return (self.group(names),)
        if (day := int(time // DAY)) not in self.days:
            self.days = {old: counts for old, counts in self.days.items() if old > day - MAX_DAYS}
            self.days[day] = Counts()
        return self.group(names), self.days[day]

    def group(self, names: Names) -> Counts:
        user, domain, engine = names
        try:
            return self.groups[user][domain][engine]
        except KeyError:
            if self.size >= MAX_GROUPS and names != ("", OTHER, OTHER):
                return self.group(("", OTHER, OTHER))
            self.size += 1
            return self.groups.setdefault(user, {}).setdefault(domain, {}).setdefault(engine, Counts())

    def forget(self, user: str) -> None:
        """Their counts stay in the totals, under no name."""
        for domain, engines in self.groups.pop(user, {}).items():
            self.size -= len(engines)
            for engine, counts in engines.items():
                self.group(("", domain, engine)).merge(counts)

    def listed(self) -> Iterator[tuple[Names, Counts]]:
        for user, domains in self.groups.items():
            for domain, engines in domains.items():
                yield from (((user, domain, engine), counts) for engine, counts in engines.items())
