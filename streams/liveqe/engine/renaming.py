"""Gives an export's history to another tenant, and its shards the names that their languages have today."""

from collections.abc import Iterator, Sequence

import msgspec
import numpy as np
from msgspec.structs import replace

from liveqe.engine.join.segments import row_of
from liveqe.engine.keys import SEGMENT, WAITING, kind_of
from liveqe.engine.names import CONTENT, SHARD_BYTES, editor_of, marks_by, shard_named, shard_of
from liveqe.engine.stored.reading import read
from liveqe.engine.stored.rows import Row
from liveqe.engine.stored.shard import load_shard
from liveqe.engine.stored.units import Erasures, Hashes, Model, Rows, TenantPolicy, Terms, Unit
from liveqe.errors import InvalidInput


def _giver(tenants: set[str | None], taker: str) -> str | None:
    """Whose history a tenant gets: its own, else the default tenant's, else the only one."""
    for tenant in (taker, None):
        if tenant in tenants:
            return tenant
    if len(tenants) > 1:
        names = ", ".join(sorted(map(repr, tenants)))
        raise InvalidInput(f"the file has nothing of the tenant {taker!r}, and several others: {names}")
    return next(iter(tenants), None)


class Renaming:
    """With a `tenant`, all that is not to be that tenant's is left out."""

    def __init__(self, models: Sequence[Model], tenant: str | None) -> None:
        self._taker = tenant or None
        self._giver = _giver({model.tenant for model in models}, tenant) if tenant else None
        self._editors: dict[bytes, bytes] = {}  # their new names
        self._shards: dict[bytes, Model] = {}  # by their old names, as they are to be
        taken = {model.name for model in models if self._takes(model.tenant)}
        for model in filter(lambda model: self._takes(model.tenant), models):
            if shard_of(model) not in taken:  # one of its languages has had another name
                taken.add(shard_of(model))
                _, source_lang, target_lang = shard_named(model)
                renamed = replace(model, source_lang=source_lang, target_lang=target_lang)
            elif shard_of(model) == model.name:
                renamed = model
            else:  # a shard under today's name exists too, and has the traffic
                if not self._moves:
                    self._shards[model.name] = model
                continue
            renamed = replace(renamed, tenant=self._taker or model.tenant)
            self._shards[model.name] = replace(renamed, name=shard_of(renamed))

    @property
    def _moves(self) -> bool:
        return self._taker != self._giver

    def apply(self, unit: Unit) -> Iterator[Unit]:
        match unit:
            case Erasures() if self._moves:
                yield Erasures({})  # those of another tenant name nobody here
            case TenantPolicy() | Terms():
                if self._takes(unit.tenant):
                    yield replace(unit, tenant=self._taker or unit.tenant)
            case Model():
                if unit.name in self._shards:
                    for user in load_shard(unit.parts).scores if self._moves else ():
                        self._editors[editor_of(self._giver, user)] = editor_of(self._taker, user)
                    yield replace(self._shards[unit.name], parts=unit.parts)
            case Hashes():
                if unit.name in self._shards:
                    yield replace(
                        unit, name=self._shards[unit.name].name, sent=list(map(self._marks, unit.sent))
                    )
                elif not self._taker:
                    yield unit
            case Rows():
                yield Rows([new for row in unit.rows if (new := self._row(row))])
            case _:
                yield unit

    def _takes(self, tenant: str | None) -> bool:
        return self._taker is None or (tenant or None) == self._giver

    def _marks(self, run: bytes) -> bytes:
        if not self._moves:
            return run
        starts = {marks_by(old): marks_by(new) for old, new in self._editors.items()}
        marks = (starts.get(mark - mark % CONTENT, 0) + mark % CONTENT for mark in memoryview(run).cast("Q"))
        return np.sort(np.fromiter(marks, np.uint64)).tobytes()

    def _row(self, row: Row) -> Row | None:
        if kind_of(row.key) == WAITING:
            arrival = read("arrival", row.value)
            if not self._takes(arrival.event.tenant):
                return None
            edit = arrival.event
            edit.tenant = self._taker or edit.tenant
            key = shard_of(edit) + row.key[SHARD_BYTES:]
            return Row(key, None, editor_of(edit.tenant, edit.user), row.time, msgspec.json.encode(arrival))
        shard = self._shards.get(row.key[:SHARD_BYTES])
        if shard is None or row.key.startswith(shard.name):
            return row if shard else None
        if kind_of(row.key) == SEGMENT:
            kept = read("kept", row.value)
            kept.segment.tenant = shard.tenant
            return row_of(kept, row.time)
        owner = self._editors.get(row.owner or b"") if self._moves else row.owner
        return replace(row, key=shard.name + row.key[SHARD_BYTES:], owner=owner) if owner else None
