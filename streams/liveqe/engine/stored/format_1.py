"""The types of format 1 that format 2 changed, and their migrations."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import msgspec
import numpy as np

from liveqe.engine.keys import SEGMENT, TAUGHT, kind_of, learned_mark
from liveqe.engine.names import CONTENT, SHARD_BYTES, marks_by
from liveqe.engine.stored import progress, records, rows, settings, units
from liveqe.engine.stored.progress import Blob
from liveqe.engine.stored.strict import Stored
from liveqe.online.decisions import Verdict

NO_QUOTA = 10**9  # what format 1 took in must not be refused when its journal is read again
ERASED = b"null"  # stood in the place of an erased editor's post-edit

Row = tuple[bytes, bytes | None, bytes | None, float, bytes | None]  # no value deleted its key
Taught = tuple[str, str | None, list[float], Verdict | None, str, int | None, int | None, bool]


class Settings(Stored):
    tokenized: bool
    keep_days: float
    shard_megabytes: int
    policy: settings.Policy
    overrides: list[settings.Override]

    def upgraded(self) -> settings.Settings:
        old = self.tokenized, self.keep_days, self.shard_megabytes, self.policy, self.overrides
        return settings.Settings(*old, max_shards=NO_QUOTA, max_streams=NO_QUOTA, max_waiting=NO_QUOTA)


class _Record(Stored, kw_only=True, tag=str.lower):
    version: int
    request: str | None


class Configure(_Record):
    settings: Settings


class Survey(_Record):
    pass


class Import(_Record):
    name: str
    index: int
    data: bytes
    last: bool


Record = records.Events | Configure | records.Tick | Survey | records.Erase | Import


def _record(old: Record) -> records.Record:
    match old:
        case Configure():
            return records.Configure(old.settings.upgraded(), request=old.request)
        case Survey():
            return records.Tick()
        case Import():
            return records.Import(old.name, old.index, old.data, old.last, "merge", None, request=old.request)
    return old


class Manifest(Stored):
    progress: list[Blob]
    shards: dict[bytes, list[Blob]]
    ledger: list[tuple[float, Blob]]


def _manifest(old: Manifest) -> progress.Manifest:
    return progress.Manifest(old.progress, old.shards, {}, [blob for _, blob in old.ledger])


class Progress(Stored):
    offset: int
    inputs: dict[str, tuple[int, float]]
    staged: tuple[str, list[bytes]] | None
    settings: Settings
    clock: float
    horizon: float
    erased: dict[bytes, float]


def _progress(old: Progress) -> progress.Progress:
    """The join starts empty, and is filled from the manifest's `changes`."""
    staged = {old.staged[0]: progress.Staged(old.clock, old.staged[1])} if old.staged else {}
    return progress.Progress(
        old.offset, progress.Inputs({}, old.inputs), staged, old.settings.upgraded(), old.clock, old.horizon,
        old.erased, policies=[], glossaries=[], pages=[], index=progress.Runs([], []), rows=0, voids={},
        waiters=[], due=[], seen={},
    )  # fmt: skip


def _changes(old: list[Row]) -> list[rows.Row]:
    """The values stay as they were, for `units_of`."""
    return [rows.Row(key, alias, owner, time, value or b"") for key, alias, owner, time, value in old]


def units_of(old: Iterable[rows.Row], tokenized: bool | None = None) -> list[units.Unit]:
    """The rows in format 2, and the hashes of what was learned and erased, which format 1 did not have."""
    new = []
    marks: defaultdict[bytes, tuple[list[int], list[int], list[int]]] = defaultdict(lambda: ([], [], []))
    for row in old:
        if row.value and kind_of(row.key) == TAUGHT:
            sent, learned, barred = marks[row.key[:SHARD_BYTES]]
            any_text = learned_mark(row.key, None) % CONTENT
            if row.value == ERASED:
                barred.append(any_text)
                continue
            taught = rows.Taught(*msgspec.json.decode(row.value, type=Taught), tokenized)
            sent.append(marks_by(row.owner or b"") + any_text)
            learned.append(learned_mark(row.key, taught.post_edit))
            row = msgspec.structs.replace(row, value=msgspec.json.encode(taught))
        elif row.value and kind_of(row.key) == SEGMENT:
            fields = msgspec.json.decode(row.value, type=list[msgspec.Raw])
            row = msgspec.structs.replace(row, value=msgspec.json.encode([*fields, None]))
        if row.value:
            new.append(row)
    runs = {
        name: [[np.array(sorted(each), np.uint64).tobytes()] for each in found]
        for name, found in marks.items()
    }
    return [*(units.Hashes(name, *found) for name, found in runs.items()), units.Rows(new)]


class Model(Stored, tag="shard"):
    name: bytes
    parts: list[bytes]


class _Named(msgspec.Struct):
    tenant: str | None
    source_lang: str
    target_lang: str


class Rows(Stored, tag="rows"):
    rows: list[Row]


class End(Stored, tag="end"):
    pass


Unit = units.Erasures | Model | Rows | End


def _units(old: Unit) -> list[units.Unit]:
    match old:
        case Model():
            named = msgspec.msgpack.decode(old.parts[0], type=_Named)
            return [units.Model(old.name, named.tenant, named.source_lang, named.target_lang, old.parts)]
        case Rows():
            return units_of(_changes(old.rows))
        case End():
            return []
    return [old]


MIGRATIONS: dict[str, tuple[Any, Callable[[Any], Any]]] = {
    "record": (Record, _record),
    "manifest": (Manifest, _manifest),
    "progress": (Progress, _progress),
    "changes": (list[Row], _changes),
    "units": (Unit, _units),
}
