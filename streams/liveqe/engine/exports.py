"""Opens an export as an engine."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from liveqe.engine import archive
from liveqe.engine.engine import Engine
from liveqe.engine.renaming import Renaming
from liveqe.engine.stored.settings import converted
from liveqe.engine.stored.units import Model, Setup, Unit
from liveqe.engine.transfer import adopt
from liveqe.settings import Settings


def open_state(
    path: Path, settings: Settings | None = None, tenant: str | None = None, scoring: bool = False
) -> Engine:
    """The engine that an export holds, with the settings that it was written under unless others are given.

    `scoring` leaves out the kept segments, which only learning needs.
    """
    return engine_of(read_state(path, tenant, rows=not scoring), settings)


def read_state(path: Path, tenant: str | None = None, rows: bool = True) -> Iterator[Unit]:
    """An export's units, once its checksum has been checked.

    With a `tenant`: that tenant's part of the file, or if it has none, the file's history given to it.
    """
    with path.open("rb") as file:
        first_pass = archive.read(file, rows=False)
        units = first_pass if rows else list(first_pass)  # without rows they fit in memory, so one pass does
        renaming = Renaming([replace(unit, parts=[]) for unit in units if isinstance(unit, Model)], tenant)
        file.seek(0)
        for unit in archive.read(file) if rows else units:
            yield from renaming.apply(unit)


def engine_of(units: Iterable[Unit], settings: Settings | None = None) -> Engine:
    engine = Engine(settings)

    def configuring() -> Iterator[Unit]:
        for unit in units:
            if isinstance(unit, Setup) and settings is None:
                engine.configure(converted(unit.settings, Settings))
            yield unit

    adopt(engine, configuring())
    engine.catch_up()
    return engine
