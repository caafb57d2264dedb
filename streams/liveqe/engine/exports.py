"""Opens an export as an engine, and gives a history to a tenant."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from liveqe.engine import archive
from liveqe.engine.archive import Model, Rows, Unit
from liveqe.engine.engine import Engine
from liveqe.engine.names import SHARD_BYTES, digest
from liveqe.engine.stored.shard import dump_shard, load_shard
from liveqe.engine.transfer import adopt
from liveqe.settings import Settings


def open_state(
    path: Path, settings: Settings | None = None, tenant: str | None = None, scoring: bool = False
) -> Engine:
    """The engine that an export holds. `scoring` leaves out the kept segments, which only learning needs."""
    engine = Engine(settings)
    with path.open("rb") as file:
        units = (unit for unit in archive.read(file) if not (scoring and isinstance(unit, Rows)))
        adopt(engine, given_to(tenant, units) if tenant else units)
    return engine


def given_to(tenant: str, units: Iterable[Unit]) -> Iterator[Unit]:
    for unit in units:
        if isinstance(unit, Model):
            shard = load_shard(unit.parts)
            shard.tenant = tenant
            name = digest(SHARD_BYTES, tenant, shard.source_lang, shard.target_lang)
            yield Model(name, dump_shard(shard))  # type: ignore[arg-type]
