"""Moves an engine's state out to an archive's units, and in from them."""

from collections.abc import Iterable, Iterator
from itertools import islice

from liveqe.engine.archive import Erasures, Model, Rows, Unit
from liveqe.engine.engine import Engine
from liveqe.engine.join import WAITING, kind_of, waiting_in, without_editor
from liveqe.engine.names import partition_of
from liveqe.engine.stored.shard import dump_shard, load_shard


def units_of(engine: Engine) -> Iterator[Unit]:
    yield Erasures(engine.erased)
    for name, shard in sorted(engine.shards.items()):
        yield Model(name, dump_shard(shard))  # type: ignore[arg-type]
    rows = engine.join.ledger.rows()
    while page := list(islice(rows, 1_000)):
        yield Rows(page)


def route(unit: Unit, partitions: int) -> Iterator[tuple[int, Unit]]:
    """The share of a unit that each journal partition needs."""
    if isinstance(unit, Model):
        yield partition_of(unit.name, partitions), unit
        return
    for partition in range(partitions):
        if isinstance(unit, Erasures):
            yield partition, unit
        elif rows := [row for row in unit.rows if partition_of(row.key, partitions) == partition]:
            yield partition, Rows(rows)


def adopt(engine: Engine, units: Iterable[Unit]) -> None:
    """Replaces the shards that the units hold, with what they have learned.

    The engine's own segments and waiting post-edits stay, and its erasures are applied to what comes in.
    """
    ledger, erased, waiting = engine.join.ledger, set(), []
    own = dict(engine.erased)
    for unit in units:
        if isinstance(unit, Erasures):
            erased = {editor for editor, time in own.items() if unit.times.get(editor, 0) < time}
            for editor, time in unit.times.items():
                engine.erased[editor] = max(time, engine.erased.get(editor, 0))
        elif isinstance(unit, Model):
            shard = load_shard(unit.parts)
            for editor in sorted(erased):
                shard.forget(editor)
            if unit.name in engine.shards:
                shard.predictions = max(shard.predictions, engine.shards[unit.name].predictions)
                engine.join.unlearn(unit.name, engine.clock)
            engine.install(unit.name, shard)
        else:
            for row in unit.rows:
                row = (without_editor(row) if row.owner in erased else row)._replace(time=engine.clock)
                if kind_of(row.key) == WAITING:
                    waiting += [waiting_in(row)] if row.value else []
                elif ledger.get(row.key) is None:
                    ledger.write(row)
    for arrival in waiting:
        engine.receive(arrival)
