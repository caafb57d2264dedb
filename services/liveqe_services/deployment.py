"""Puts the parts together on a data folder or on Kafka: as a server, or for one administrative act."""

import asyncio
import gc
import logging
import signal
import socket
import sys
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AbstractAsyncContextManager, AsyncExitStack, aclosing, asynccontextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from liveqe.online.example import Scorer
from liveqe.settings import Settings
from liveqe.simulation.warm_up import warm_up
from liveqe_services.embedded.backend import open_folder
from liveqe_services.http.access import Access
from liveqe_services.http.api import create_app
from liveqe_services.http.server import Http
from liveqe_services.kafka.backend import open_kafka
from liveqe_services.kafka.cluster import Cluster
from liveqe_services.kafka.replies import listening
from liveqe_services.worker.backend import Backend
from liveqe_services.worker.gateway import Gateway
from liveqe_services.worker.worker import Timing, Worker
lazy from liveqe_services.kafka.member import Member

ADMIN_TIMING = Timing(
    checkpoint_events=2**62,
    checkpoint_seconds=1e9,
    request_seconds=600,
    stuck_seconds=3_600,
    replay_seconds=30,
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Layout:
    """How a worker creates the topics, and how long it leaves unused checkpoint chunks."""

    partitions: int | None = None
    replication: int | None = None
    grace_seconds: float = 0


@asynccontextmanager
async def _on_folder(
    folder: Path, timing: Timing, create: bool, settings: Settings | None = None, models: Scorer | None = None
) -> AsyncIterator[Worker]:
    async with open_folder(folder, exclusive=True, create=create) as backend:
        worker, (_, end) = Worker(backend, timing, models), await backend.bounds(0)
        async with worker.running():
            worker.assign({0: end})
            while not worker.ready:
                await asyncio.sleep(0.02)
            if settings and settings != worker.owners[0].partition.engine.settings:  # type: ignore[union-attr]
                await worker.gateway.configure(settings)
            yield worker
            await worker.drain()


async def serve(
    place: Path | Cluster,
    layout: Layout,
    timing: Timing,
    settings: Settings,
    listener: socket.socket,
    access: Access,
    models: Scorer | None = None,
    meanwhile: Callable[[Gateway], Coroutine[Any, Any, None]] | None = None,
    beside: Callable[[Worker], AbstractAsyncContextManager[None]] | None = None,
) -> None:
    """Until SIGTERM or SIGINT. What runs `beside` the worker is ready before the first event is taken."""
    warm_up()
    gc.freeze()
    sys.setswitchinterval(0.001)  # Faust and the checkpoints have threads, which must not wait 5 ms a step
    stop = asyncio.Event()
    async with AsyncExitStack() as stack:
        if isinstance(place, Path):
            worker = await stack.enter_async_context(_on_folder(place, timing, True, settings, models))
            await stack.enter_async_context(beside(worker) if beside else nullcontext())
            await stack.enter_async_context(aclosing(Http(create_app(worker, access), listener)))
        else:
            backend = await stack.enter_async_context(
                open_kafka(place, True, layout.partitions, layout.replication, layout.grace_seconds)
            )
            worker = Worker(backend, timing, models)
            await worker.gateway.configure(settings)
            await stack.enter_async_context(worker.running())
            await stack.enter_async_context(beside(worker) if beside else nullcontext())
            http = await stack.enter_async_context(aclosing(Http(create_app(worker, access), listener)))
            await stack.enter_async_context(Member(backend, worker).running())
            stack.push_async_callback(http.aclose)
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        log.info("Listening on http://%s:%d", *listener.getsockname()[:2])
        if meanwhile:
            stack.callback(worker.spawn(meanwhile(worker.gateway)).cancel)
        await stop.wait()
        log.info("Draining and writing checkpoints")


@asynccontextmanager
async def open_gateway(place: Path | Cluster, create: bool = False) -> AsyncIterator[Gateway]:
    """On Kafka the workers answer. On a folder, whose server must be stopped, this process does."""
    if isinstance(place, Path):
        async with _on_folder(place, ADMIN_TIMING, create) as worker:
            yield worker.gateway
    else:
        async with open_kafka(place, create=False) as backend:
            gateway = Gateway(backend, timeout=120)
            async with listening(place, gateway):
                yield gateway


def open_for_reading(place: Path | Cluster) -> AbstractAsyncContextManager[Backend]:
    """Needs no worker, and disturbs none."""
    return (
        open_folder(place, exclusive=False)
        if isinstance(place, Path)
        else open_kafka(place, False, strict=False)
    )
