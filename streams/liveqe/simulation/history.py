"""Replays a scheduled log shard by shard, in parallel processes if that pays. Their number changes no result.

Production learns nothing from what it accepts, and what it accepts depends on the risk. So besides the main
pass, a report needs a blind pass at each risk that it speaks of.
"""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from typing import IO, NamedTuple

import numpy as np
from msgspec.structs import replace

from liveqe.compiled import Array
from liveqe.engine.scores import Stream
from liveqe.glossary.proposals import Proposal
from liveqe.simulation.passes import Counts, History, Outcome, Plan, play_pass
from liveqe.simulation.replay import BATCH
from liveqe.simulation.report.findings import RISKS, Findings, Passes
from liveqe.simulation.schedule import Schedule
from liveqe.simulation.states import Parts, join
from liveqe.simulation.workers import Advance, Started, workers

PARALLEL_FROM = 6_000  # rows outside the longest pass; fewer do not repay a process's start


class Result(NamedTuple):
    streams: list[Stream]
    counts: Counts
    terms: list[Proposal]
    passes: Passes | None


class Replay:
    """`start` is the state to go on from, and may be empty."""

    def __init__(self, plan: Plan, start: Parts, warm_up: Schedule, main: Schedule) -> None:
        self._plan, self._ranks = plan, main.ranks
        names = dict.fromkeys([*main.shares, *([*warm_up.shares, *start] if plan.state else ())])
        histories = (
            History(
                name,
                [start[key] for key in (None, name) if key in start],
                warm_up.shares.get(name),
                main.shares.get(name),
            )
            for name in names
            if name
        )
        self._histories = sorted(histories, key=lambda history: -history.rows)
        own = plan.settings.policy.risk
        self._risks = [risk for risk in RISKS if risk != own] + [own] * (not plan.blind) if plan.scope else []
        self.rows = sum(each.rows * (1 + len(self._risks) * bool(each.main)) for each in self._histories)

    def run(
        self, lines: IO[bytes] | None, state: IO[bytes] | None, processes: int, advance: Advance
    ) -> Result:
        """Writes a line for each row and the state that was learned, if the plan keeps them."""
        pays = self.rows - self._histories[0].rows >= PARALLEL_FROM
        with workers(processes if pays else 1, advance) as start:
            started = [start(partial(play_pass, self._plan, history)) for history in self._histories]
            blind = {
                (risk, history.name): start(partial(play_pass, self._blind_at(risk), history))
                for risk in self._risks
                for history in self._histories
                if history.main
            }
            outcomes = [each.result() for each in started]
            passes = self._passes(outcomes, blind, advance) if self._plan.scope else None
        if state:
            join((outcome.state for outcome in outcomes), state)
        if lines:
            _write_lines(outcomes, self._ranks, lines)
        counts = Counts()
        for outcome in outcomes:
            counts.merge(outcome.counts)
        streams = [stream for outcome in outcomes for stream in outcome.streams]
        return Result(streams, counts, [term for outcome in outcomes for term in outcome.terms], passes)

    def _blind_at(self, risk: float) -> Plan:
        folder, settings, model, _, scope, *_ = self._plan
        assert scope
        scope = scope._replace(details=risk == settings.policy.risk)
        settings = replace(settings, policy=replace(settings.policy, risk=risk))
        return Plan(folder, settings, model, True, scope, encoder=self._plan.encoder)

    def _passes(
        self, outcomes: list[Outcome], blind: dict[tuple[float, bytes], Started[Outcome]], advance: Advance
    ) -> Passes:
        """A main pass that accepted nothing withheld nothing, and so is its own blind pass."""
        own = self._plan.settings.policy.risk
        found: dict[float, list[Outcome]] = {risk: [] for risk in sorted({*RISKS, own})}
        for history, outcome in zip(self._histories, outcomes, strict=True):
            if self._plan.blind or not outcome.counts.accepted:
                found[own].append(outcome)
                if needless := blind.pop((own, history.name), None):
                    needless.cancel()
                    advance(history.rows)
        for (risk, _), started in blind.items():
            found[risk].append(started.result())
        return Passes(self._merged(outcomes), {risk: self._merged(each) for risk, each in found.items()})

    def _merged(self, outcomes: Iterable[Outcome]) -> Findings:
        """In one order of shards, however their passes were run, since sums of floats depend on it."""
        assert self._plan.scope
        total = Findings(self._plan.scope)
        for outcome in sorted(outcomes, key=lambda each: each.name):
            assert outcome.findings
            total.merge(outcome.findings)
        return total


def _write_lines(outcomes: list[Outcome], ranks: Array, out: IO[bytes]) -> None:
    """In the log's order."""
    with ExitStack() as stack:
        paths = {outcome.lines for outcome in outcomes}
        files = {path: stack.enter_context(path.open("rb")).fileno() for path in paths}
        table = np.zeros((len(ranks), 3), np.int64)
        for outcome in outcomes:
            own = outcome.spans[:, 0]
            table[own, 0], table[own, 1:] = files[outcome.lines], outcome.spans[:, 1:]
        for start in range(0, len(table), BATCH):
            rows = table[ranks[start : start + BATCH]].tolist()
            out.write(b"".join([os.pread(file, size, place) for file, place, size in rows]))
