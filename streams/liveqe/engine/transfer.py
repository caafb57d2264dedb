"""Moves an engine's state out to an archive's units, and in from them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import batched

from msgspec.structs import replace

from liveqe.engine.engine import Engine
from liveqe.engine.join.segments import without_user
from liveqe.engine.keys import SEGMENT, TAUGHT, WAITING, kind_of
from liveqe.engine.names import SHARD_BYTES, tenant_of
from liveqe.engine.stored import settings as stored
from liveqe.engine.stored.reading import read
from liveqe.engine.stored.records import Mode
from liveqe.engine.stored.rows import Row
from liveqe.engine.stored.settings import converted
from liveqe.engine.stored.shard import dump_shard, load_shard
from liveqe.engine.stored.units import Erasures, Hashes, Model, Rows, Setup, TenantPolicy, Terms, Unit
from liveqe.settings import OwnPolicy


def units_of(engine: Engine) -> Iterator[Unit]:
    yield Erasures(engine.erased)
    yield Setup(converted(engine.settings, stored.Settings))
    for tenant, policy in engine.tenants.policies.items():
        yield TenantPolicy(tenant, converted(policy, stored.OwnPolicy))
    for (tenant, domain), held in engine.tenants.glossaries.items():
        yield Terms(tenant, domain, held.data)
    for name, shard in sorted(engine.shards.items()):
        yield Model(name, shard.tenant, shard.source_lang, shard.target_lang, dump_shard(shard))  # type: ignore[arg-type]
    for name, seen in sorted(engine.join.seen.items()):
        yield Hashes(name, seen.sent.as_runs(), seen.learned.as_runs(), seen.barred.as_runs())
    for rows in batched(engine.join.rows(), 1_000, strict=False):
        yield Rows(list(rows))


def by_shard(units: Iterable[Unit]) -> Iterator[tuple[bytes | None, Unit]]:
    """Each unit with the shard that it is about, or with None if every shard needs it. Rows are split up."""
    for unit in units:
        if isinstance(unit, Rows):
            shares = defaultdict(list)
            for row in unit.rows:
                shares[row.key[:SHARD_BYTES]].append(row)
            yield from ((name, Rows(rows)) for name, rows in shares.items())
        else:
            yield unit.name if isinstance(unit, Model | Hashes) else None, unit


def adopt(engine: Engine, units: Iterable[Unit], mode: Mode = "merge", tenant: str | None = None) -> int:
    """Replaces what the units hold, and returns the number of shards among it.

    The engine's own erasures are applied to what comes in, but for that of a `tenant` that is named. A
    rollback also removes what the units lack: of that tenant, or of all.
    """
    adoption = _Adoption(engine, tenant)
    if mode == "rollback":
        engine.join.queue.remove_all(lambda waiter: tenant in (None, waiter.tenant))
        for each in [tenant] if tenant else engine.tenants.names():
            engine.tenants.remove(each)
    for unit in units:
        adoption.take(unit)
    if mode == "rollback":
        for name in [name for name in engine.shards if name not in adoption.shards]:
            if tenant in (None, engine.shards[name].tenant):
                engine.join.unlearn(name, segments_too=True)
                del engine.shards[name]
    if mode != "rows":
        for erased, time in adoption.earliest.items():
            engine.erased[erased] = max(time, engine.erased.get(erased, 0))
    engine.refresh()
    return len(adoption.shards)


class _Adoption:
    def __init__(self, engine: Engine, tenant: str | None) -> None:
        self._engine, self._join, self._named = engine, engine.join, tenant
        self._erased: set[bytes] = set()  # here, since the units were written
        self.earliest: dict[bytes, float] = {}  # each partition has its own time for one erasure
        self.shards: set[bytes] = set()

    def take(self, unit: Unit) -> None:
        engine = self._engine
        match unit:
            case Erasures(times):
                self._erased = {name for name, time in engine.erased.items() if times.get(name, -1) < time}
                self._erased.discard(tenant_of(self._named))
                self.earliest |= {
                    name: min(time, self.earliest.get(name, time)) for name, time in times.items()
                }
            case TenantPolicy(tenant, policy) if self._admits(tenant):
                engine.tenants.policies[tenant] = converted(policy, OwnPolicy)
            case Terms(tenant, domain, data) if self._admits(tenant):
                engine.tenants.set_glossary(tenant, domain, data)
            case Model() if self._admits(unit.tenant):
                self._take_model(unit)
            case Hashes(name):
                self._join.seen[name].merge(unit if name in self.shards else replace(unit, learned=[]))
                for editor in sorted(self._erased):
                    self._join.seen[name].bar(editor)
            case Rows(rows):
                for row in rows:
                    self._take_row(replace(row, time=engine.clock))

    def _admits(self, tenant: str | None) -> bool:
        return not self._erased or tenant_of(tenant) not in self._erased

    def _take_model(self, unit: Model) -> None:
        shard, own = load_shard(unit.parts), self._engine.shards.get(unit.name)
        shard.tenant, shard.source_lang, shard.target_lang = unit.tenant, unit.source_lang, unit.target_lang
        for editor in sorted(self._erased):
            shard.forget(editor)
        if own:
            shard.predictions = max(shard.predictions, own.predictions)
            self._join.unlearn(unit.name)
        self._engine.shards.install(unit.name, shard)
        self.shards.add(unit.name)

    def _take_row(self, row: Row) -> None:
        """The engine's own segments stay, and so does what it has learned since the shard was replaced."""
        kind, join, erased = kind_of(row.key), self._join, row.owner in self._erased
        if kind == WAITING:
            edit = read("arrival", row.value).post_edit
            if erased or not self._admits(edit.tenant):
                join.bar(edit)
            else:
                join.put(row, due=True)
            return
        shard = self._engine.shards.get(row.key[:SHARD_BYTES])
        if shard is None or not self._admits(shard.tenant):
            return
        if kind == SEGMENT and not join.segments.supersedes(row):
            join.put(without_user(row) if erased else row, due=True)
        elif kind == TAUGHT and not erased and not join.current(row.key):
            join.put(row)
