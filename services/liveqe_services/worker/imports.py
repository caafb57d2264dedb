"""Cuts an export up into the journal records that import it.

Each partition first gets its models, which take effect at once. The kept segments follow a few thousand at a
time, so that no record is much work, however large the file.
"""

import io
import secrets
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from liveqe.engine.archive import Writer
from liveqe.engine.exports import read_state
from liveqe.engine.join.pages import needing_room
from liveqe.engine.names import partition_of
from liveqe.engine.stored.records import Import, Mode
from liveqe.engine.stored.rows import Row
from liveqe.engine.stored.units import Erasures, Rows, Unit
from liveqe.engine.transfer import by_shard

PIECE_BYTES = 600_000  # before base64
BATCH_ROWS = 4_000


def records_of(path: Path, partitions: int, mode: Mode, tenant: str | None) -> Iterator[tuple[int, Import]]:
    """Each with its partition. None comes before all of the file has been checked."""
    with ExitStack() as stack:
        with needing_room():
            shares = [stack.enter_context(tempfile.TemporaryFile()) for _ in range(partitions)]
            writers = list(map(Writer, shares))
        for shard, unit in by_shard(unit for unit in read_state(path, tenant) if not isinstance(unit, Rows)):
            with needing_room():
                for writer in [writers[partition_of(shard, partitions)]] if shard else writers:
                    writer.write([unit])
        for partition, (share, writer) in enumerate(zip(shares, writers, strict=True)):
            with needing_room():
                writer.close()
                share.flush()
            yield from ((partition, piece) for piece in _pieces(share, mode, tenant))
    for partition, units in _batches(read_state(path, tenant), partitions):
        yield from ((partition, piece) for piece in pieces_of(units, "rows", tenant))


def pieces_of(units: Iterable[Unit], mode: Mode, tenant: str | None) -> Iterator[Import]:
    writer = Writer(file := io.BytesIO())
    writer.write(units)
    writer.close()
    return _pieces(file, mode, tenant)


def _pieces(file: IO[bytes], mode: Mode, tenant: str | None) -> Iterator[Import]:
    name, starts = secrets.token_hex(8), range(0, file.tell(), PIECE_BYTES)
    file.seek(0)
    for index, start in enumerate(starts):
        yield Import(name, index, file.read(PIECE_BYTES), start == starts[-1], mode, tenant)


def _batches(units: Iterable[Unit], partitions: int) -> Iterator[tuple[int, tuple[Erasures, Rows]]]:
    """Rows, each time with the erasures that they were written after."""
    erasures = Erasures({})
    held: defaultdict[int, list[Row]] = defaultdict(list)
    for shard, unit in by_shard(units):
        if isinstance(unit, Erasures):
            yield from ((partition, (erasures, Rows(held.pop(partition)))) for partition in list(held))
            erasures = unit
        elif shard and isinstance(unit, Rows):
            held[partition := partition_of(shard, partitions)] += unit.rows
            if len(held[partition]) >= BATCH_ROWS:
                yield partition, (erasures, Rows(held.pop(partition)))
    yield from ((partition, (erasures, Rows(rows))) for partition, rows in held.items())
