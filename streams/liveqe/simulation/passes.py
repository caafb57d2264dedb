"""One pass over one shard's rows, on an engine of its own."""

import os
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from liveqe.compiled import Array
from liveqe.engine.engine import Engine
from liveqe.engine.exports import engine_of
from liveqe.engine.scores import Stream, since
from liveqe.events import Label
from liveqe.glossary.proposals import Proposal
from liveqe.settings import LiveEncoder, ModelName, Settings
from liveqe.simulation.replay import BATCH, Played, play
from liveqe.simulation.report.findings import Findings, Scope
from liveqe.simulation.schedule import Share
from liveqe.simulation.states import Part, Parts, split
from liveqe.simulation.workers import Advance
lazy from liveqe.engine.proposals import proposals_of
lazy from liveqe.simulation.encoder import InStep

_encode = msgspec.json.Encoder().encode


class Plan(NamedTuple):
    """How to play, and what to keep of it in `folder`."""

    folder: Path
    settings: Settings
    model: ModelName = "adaptive"
    blind: bool = False
    scope: Scope | None = None  # of a report
    lines: bool = False
    state: bool = False
    terms: bool = False
    encoder: LiveEncoder | None = None


class History(NamedTuple):
    """What one shard goes through: a state to start from, rows to warm up on, and the rows to replay."""

    name: bytes
    start: list[Part]
    warm_up: Share | None
    main: Share | None

    @property
    def rows(self) -> int:
        return sum(len(share.table) for share in (self.warm_up, self.main) if share)


class Counts(msgspec.Struct):
    """`scored` counts the rows that `liveqe score` had marked, and `scored_error` sums its errors."""

    accepted: int = 0
    repeats: int = 0
    scored: int = 0
    scored_error: float = 0

    def add(self, played: Played) -> None:
        self.accepted += played.prediction.decision == "accept"
        self.repeats += played.repeat
        match played.label, played.prediction.metadata:
            case Label(hter=real), {"liveqe": {"hter": float(said) | int(said)}}:
                self.scored += 1
                self.scored_error += abs(real - said)

    def merge(self, other: Counts) -> None:
        for name in self.__struct_fields__:
            setattr(self, name, getattr(self, name) + getattr(other, name))


class Outcome(NamedTuple):
    """`spans` has each line's rank, its place in the file `lines`, and its size."""

    name: bytes
    streams: list[Stream]
    counts: Counts
    findings: Findings | None
    terms: list[Proposal]
    lines: Path
    spans: Array
    state: Parts


def play_pass(plan: Plan, history: History, advance: Advance) -> Outcome:
    units = (unit for part in history.start for unit in part.units())
    engine = engine_of(units, plan.settings) if history.start else Engine(plan.settings, plan.model)
    encoder = InStep(plan.encoder, engine) if plan.encoder else None
    for _ in _counted(
        play(engine, history.warm_up.turns() if history.warm_up else (), encoder=encoder), advance
    ):
        pass
    before, counts, spans = list(engine.streams()), Counts(), array("q")
    findings = Findings(plan.scope) if plan.scope else None
    rows = play(engine, history.main.turns() if history.main else (), plan.blind, bool(findings), encoder)
    lines = plan.folder / f"lines-{os.getpid()}"
    with lines.open("ab", buffering=2**18) as file:
        place = file.tell()
        for played in _counted(rows, advance):
            counts.add(played)
            if plan.lines:
                spans.extend((played.turn.rank, place, size := file.write(_line(played))))
                place += size
            if findings:
                findings.add(played, engine)
    state = split(engine, plan.folder / f"states-{os.getpid()}") if plan.state else {}
    shards = engine.shards.values() if plan.terms and history.main else ()
    terms = [proposal for shard in shards for proposal in proposals_of(shard)]
    streams = list(since(before, engine.streams()))
    return Outcome(
        history.name, streams, counts, findings, terms, lines, np.array(spans, int).reshape(-1, 3), state
    )


def _counted(rows: Iterator[Played], advance: Advance) -> Iterator[Played]:
    count = 0
    for count, row in enumerate(rows, 1):
        yield row
        if count % BATCH == 0:
            advance(BATCH)
    advance(count % BATCH)


def _line(played: Played) -> bytes:
    """The label's fields, and `prediction`."""
    prediction = played.prediction
    fields = played.label or {
        "segment_id": prediction.segment_id,
        "hter": None,
        "predicted_hter": prediction.hter,
    }
    return b'%b,"prediction":%b}\n' % (_encode(fields)[:-1], _encode(prediction))
