"""A replay's shards start from and end in state files of their own, so that any process can play any."""

from collections.abc import Iterable
from pathlib import Path
from typing import IO

from liveqe.engine import archive
from liveqe.engine.engine import Engine
from liveqe.engine.exports import open_state
from liveqe.engine.transfer import units_of
from liveqe.settings import ModelName, Settings


def engine_from(start: Path | None, settings: Settings, model: ModelName) -> Engine:
    return open_state(start, settings) if start else Engine(settings, model)


def save(engine: Engine, path: Path) -> None:
    with path.open("wb") as file:
        writer = archive.Writer(file)
        writer.write(units_of(engine))
        writer.close()


def join_states(paths: Iterable[Path], out: IO[bytes]) -> None:
    writer = archive.Writer(out)
    for path in paths:
        with path.open("rb") as file:
            writer.write(archive.read(file))
    writer.close()
