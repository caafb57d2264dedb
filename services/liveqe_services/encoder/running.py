"""Runs the loader and the coach beside a worker, and reports on them. No failure of theirs stops it."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager

from prometheus_client import Counter, Metric
from prometheus_client.core import GaugeMetricFamily

from liveqe.engine.material import learned_by
from liveqe.engine.names import shard_named
from liveqe.errors import LiveqeError
from liveqe.settings import LiveEncoder
from liveqe.trained.live.backbone import Backbone
from liveqe.trained.live.buffer import HELD_OUT
from liveqe.trained.live.scoring import LiveModels
from liveqe_services.encoder.coach import Coach
from liveqe_services.encoder.loader import Loader
from liveqe_services.encoder.trainer import Trainer
from liveqe_services.metrics import STREAM_LABELS
from liveqe_services.worker.shelf import open_shelf
from liveqe_services.worker.worker import Worker

POLL_SECONDS = 2
MAX_PAUSE_SECONDS = 600  # before a trainer that keeps failing is started again
SAMPLING_FROM = 1_000  # unread post-edits

log = logging.getLogger(__name__)


class Live:
    def __init__(self, options: LiveEncoder, tokenized: bool) -> None:
        self._options, self.models = options, LiveModels(Backbone(options.name, serves=True), tokenized)

    @asynccontextmanager
    async def beside(self, worker: Worker) -> AsyncIterator[None]:
        async with open_shelf(worker.gateway.backend, create=True) as shelf:
            assert shelf
            loader = Loader(shelf, self.models)
            coach = Coach(worker, loader, Trainer(self._options))
            await _load(loader)
            text, registry = "Failures of the encoder's trainer.", worker.metrics.registry
            failures = Counter("liveqe_encoder_failures", text, registry=registry)
            registry.register(_Gauges(coach, self.models))
            tasks = worker.spawn(_keep_loading(loader)), worker.spawn(_keep_training(coach, loader, failures))
            try:
                yield
            finally:
                for task in tasks:
                    task.cancel()
                coach.restart()


async def _keep_loading(loader: Loader) -> None:
    while True:
        await asyncio.sleep(POLL_SECONDS)
        await _load(loader)


async def _load(loader: Loader) -> None:
    try:
        await loader.refresh()
    except Exception as error:
        log.warning("The encoder's snapshots cannot be loaded: %s", _named(error))


async def _keep_training(coach: Coach, loader: Loader, failures: Counter) -> None:
    pause, collected = POLL_SECONDS, False
    while True:
        try:
            if not collected:
                await loader.shelf.collect()
                collected = True
            if not await coach.round():
                await asyncio.sleep(POLL_SECONDS)
            pause = POLL_SECONDS
        except Exception as error:
            log.error("The encoder's trainer failed, and starts again in %d s: %s", pause, _named(error))
            failures.inc()
            if not isinstance(error, LiveqeError):
                coach.restart()
            await asyncio.sleep(pause)
            pause = min(2 * pause, MAX_PAUSE_SECONDS)


def _named(error: Exception) -> str:
    """Another library's message might quote a segment."""
    return str(error) if isinstance(error, LiveqeError) else type(error).__name__


class _Gauges:
    def __init__(self, coach: Coach, models: LiveModels) -> None:
        self._coach, self._models = coach, models

    def collect(self) -> Iterator[Metric]:
        families = [
            GaugeMetricFamily(f"liveqe_encoder_{name}", text, labels=STREAM_LABELS[:3])
            for name, text in (
                ("snapshot", "The number of the snapshot in service."),
                ("unread_post_edits", "Post-edits that the trainer has not read yet."),
                ("sampling", "1 if the trainer is so far behind that it reads a sample of them."),
            )
        ]
        for shard in self._coach.owned():
            name = shard_named(shard)
            course, own = self._coach.courses.get(name), self._models.own.get(name)
            read = course.standing.learned - course.progress.unread if course else HELD_OUT
            unread = max(0, learned_by(shard) - read)
            for family, value in zip(
                families, (own.number if own else 0, unread, unread > SAMPLING_FROM), strict=True
            ):
                family.add_metric([name[0] or "", *name[1:]], float(value))
        yield from families
