"""A state cut up by shard in a temporary file, so that any process can play any shard."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

import msgspec

from liveqe.engine import archive
from liveqe.engine.archive import Unit
from liveqe.engine.engine import Engine
from liveqe.engine.stored.reading import read
from liveqe.engine.transfer import by_shard, units_of


class Part(NamedTuple):
    """`spans` has each unit's place and size."""

    path: Path
    spans: list[tuple[int, int]]

    def units(self) -> Iterator[Unit]:
        with self.path.open("rb") as file:
            for place, size in self.spans:
                yield from read("units", os.pread(file.fileno(), size, place))


Parts = dict[bytes | None, Part]  # by shard; under None is what every shard needs


def split(engine: Engine, path: Path) -> Parts:
    parts: Parts = {}
    with path.open("ab") as file:
        for shard, unit in by_shard(units_of(engine)):
            span = file.tell(), file.write(msgspec.msgpack.encode([unit]))
            parts.setdefault(shard, Part(path, [])).spans.append(span)
    return parts


def join(states: Iterable[Parts], out: IO[bytes]) -> None:
    """Writes an export. No replay changes what the shards have in common, so that is written once."""
    writer = archive.Writer(out)
    for number, parts in enumerate(states):
        for shard, part in parts.items():
            if shard or not number:
                writer.write(part.units())
    writer.close()
