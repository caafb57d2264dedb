"""Who scores a job: an engine in this process, or a running server."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import NamedTuple
lazy from concurrent.futures import ThreadPoolExecutor

import msgspec

from liveqe.errors import InvalidInput
from liveqe.events import Prediction, Segment
from liveqe.settings import ModelName, Policy, Settings
from liveqe_services.cli.options import was_given
from liveqe_services.cli.resources import Resources, Supply
from liveqe_services.cli.settings import Base, EngineOptions, Input, Remote
from liveqe_services.cli.terminal import progress
lazy from liveqe.engine.engine import Engine
lazy from liveqe.engine.exports import open_state
lazy from liveqe.engine.names import shard_named, shard_of
lazy from liveqe.logs.log import Log
lazy from liveqe.logs.reading import Row
lazy from liveqe.simulation.encoder import InStep
lazy from liveqe.simulation.replay import replay
lazy from liveqe_services.http.client import ApiClient

REQUEST_BYTES = 2_000_000
MAX_NAMED = 10  # of the shards that a state holds


class Scorer(NamedTuple):
    """In place of a segment's prediction, `score` may give the reason why it has none."""

    score: Callable[[list[Segment]], Sequence[Prediction | str]]
    tokenized: bool
    remarks: list[str]


def settings_over(stored: Settings, options: EngineOptions) -> Settings:
    """A state's own settings, but for the options that the user gave."""
    asked = options.settings()
    policy = {name: getattr(asked.policy, name) for name in Policy.__struct_fields__ if was_given(name)}
    names = (
        name for name in Settings.__struct_fields__ if was_given("override" if name == "overrides" else name)
    )
    values = {name: getattr(asked, name) for name in names}
    return msgspec.structs.replace(stored, policy=msgspec.structs.replace(stored.policy, **policy), **values)


@dataclass
class Knowledge:
    """The options that say what a job is scored with."""

    state: Path | None
    remote: Remote
    warm_up: list[Path]
    model: ModelName
    base: Base
    options: EngineOptions
    given: Input
    resources: Resources

    def paths(self) -> list[Path]:
        return [
            path for path in (self.state, self.given.before, *self.warm_up, *self.resources.paths()) if path
        ]

    def scorer(self) -> Scorer:
        """A server that only a variable or --config names gives way to the options of a local engine."""
        local = ["state", "warm_up", "model", "base_model", "live_encoder", "glossary", "memory"]
        local += [field.name for field in fields(self.options) if field.name != "tokenized"]
        typed = [f"--{name.replace('_', '-')}" for name in local if was_given(name, typed=True)]
        if typed and was_given("url", typed=True):
            raise InvalidInput(f"give {typed[0]} or --url, not both: a server has its own state and settings")
        if self.state and self.model != "adaptive":
            raise InvalidInput("--state holds the adaptive model: leave out --model")
        if self.base.live_encoder and self.model != "adaptive":
            raise InvalidInput("--live-encoder needs the adaptive model: leave out --model")
        return self._server(self.remote.url) if self.remote.url and not typed else self._engine()

    def _server(self, url: str) -> Scorer:
        api = ApiClient(url, self.remote.api_token)

        def score(segments: list[Segment]) -> list[Prediction | str]:
            if len(segments) > 1 and len(msgspec.json.encode(segments)) > REQUEST_BYTES:
                return score(segments[: len(segments) // 2]) + score(segments[len(segments) // 2 :])
            return api.score(segments)

        return Scorer(score, self.options.tokenized, [])

    def _engine(self) -> Scorer:
        engine = self._opened(self.state) if self.state else Engine(self.options.settings(), self.model)
        reading = self.given.reading(engine.settings.tokenized)
        encoder = InStep(live, engine) if (live := self.base.encoder()) else None
        models, earlier = encoder or self.base.models(reading.tokenized), Log(self.warm_up, Row, reading)
        supply = Supply(self.resources, engine, reading)
        if self.warm_up:
            rows = supply.before(row for _, row in earlier)
            for _ in progress(replay(engine, rows, encoder=encoder), "Warming up"):
                pass
            supply.remarks.append(f"Warm-up: {earlier.tally}")
        if encoder:
            encoder.catch_up(last=True)
            supply.remarks += ["The live encoder has had too few post-edits to help."] * (not encoder.own)
        seen = set(engine.shards)
        held = sorted(
            _named(each.tenant, each.source_lang, each.target_lang) for each in engine.shards.values()
        )

        def score(segments: list[Segment]) -> list[Prediction]:
            for segment in segments if self.state else ():
                if (shard := shard_of(segment)) not in seen:
                    seen.add(shard)
                    name, others = _named(*shard_named(segment)), ", ".join(held[:MAX_NAMED])
                    supply.remarks.append(f"{self.state} has nothing on {name}. It holds: {others}.")
            supply.serve(segment.tenant for segment in segments)
            engine.analysis.prepare(segments)
            bases = models(segments) if models else [None] * len(segments)
            return list(map(engine.score, segments, bases, strict=True))

        return Scorer(score, reading.tokenized, supply.remarks)

    def _opened(self, state: Path) -> Engine:
        """A first prediction loads the compiled code, while another thread unpacks the state."""
        with ThreadPoolExecutor(1) as thread:
            opening = thread.submit(open_state, state, tenant=self.given.tenant, scoring=True)
            Engine().score(Segment(segment_id="1", source_lang="en", target_lang="de", source="Yes", mt="Ja"))
            engine = opening.result()
        engine.configure(settings_over(engine.settings, self.options))
        return engine


def _named(tenant: str | None, source: str, target: str) -> str:
    return f"{source}-{target}" + (f" of --tenant {tenant}" if tenant else "")
