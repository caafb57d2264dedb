"""`liveqe serve`."""

import gc
import logging

from liveqe_services.cli.settings import Base, EngineOptions, ServerOptions, Where
from liveqe_services.cli.terminal import run
from liveqe_services.kafka.noise import calm_log
lazy from liveqe_services import deployment
lazy from liveqe_services.encoder.running import Live
lazy from liveqe_services.http.access import Access
lazy from liveqe_services.http.server import listen
lazy from liveqe_services.worker.worker import Timing


def serve(where: Where, server: ServerOptions, engine: EngineOptions, base: Base) -> None:
    """Run a worker, with the HTTP API and /metrics, on Kafka or on a data folder."""

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING, force=True)
    logging.getLogger("liveqe_services").setLevel(logging.INFO)
    calm_log()
    gc.set_threshold(10_000)  # short collections, since every waiting request sits through them
    access = Access(server.token or (), server.tenant_token or ())
    layout = deployment.Layout(server.partitions, server.replication, server.grace_seconds)
    timing = Timing(
        server.checkpoint_events, server.checkpoint_seconds, server.request_seconds, server.stuck_seconds
    )
    live = Live(encoder, engine.tokenized) if (encoder := base.encoder()) else None
    run(
        deployment.serve(
            where.place(),
            layout,
            timing,
            engine.settings(),
            listen(server.listen, access),
            access,
            live.models if live else base.models(engine.tokenized),
            beside=live.beside if live else None,
        )
    )
