"""An engine as a function of one journal partition, whose state can be taken and restored."""

import io
import sqlite3
from collections.abc import Mapping, Sequence

import msgspec

from liveqe import codec
from liveqe.engine import archive
from liveqe.engine.engine import Engine, Ignored, Output
from liveqe.engine.journal import Arrival, Configure, Erase, Events, Import, Record, Survey
from liveqe.engine.ledger import Row
from liveqe.engine.names import editor_of
from liveqe.engine.stored.shard import dump_shard, load_shard
from liveqe.engine.transfer import adopt
from liveqe.errors import LiveqeError
from liveqe.events import Rejected
from liveqe.settings import Settings

Spot = tuple[int, int]  # a record's offset, and an event's place in it
_MACHINE_FAULTS = (MemoryError, OSError, sqlite3.OperationalError)  # no event is to blame for these


class EngineFailed(LiveqeError):
    """The engine raised, and its state is no longer to be trusted. Restore it, and skip the spot."""

    def __init__(self, spot: Spot, error: Exception) -> None:
        super().__init__(f"the engine failed on this event with {type(error).__name__}")
        self.spot = spot


class Refusal(msgspec.Struct):
    """The answer in the place of a bad row."""

    error: str


class Progress(msgspec.Struct):
    """A partition's state outside its shards and its ledger."""

    offset: int = 0  # of the next record
    inputs: dict[str, tuple[int, float]] = {}  # the highest offset and time seen from each input partition
    staged: tuple[str, list[bytes]] | None = None  # an import that has not ended
    settings: Settings = Settings()
    clock: float = 0.0
    horizon: float = 0.0
    erased: dict[bytes, float] = {}


class Snapshot(msgspec.Struct):
    """The state at `offset`. `shards` and `rows` are those that changed since the snapshot before."""

    offset: int
    clock: float
    horizon: float
    progress: list[codec.Part]
    shards: dict[bytes, list[codec.Part]]
    rows: list[Row]


class Partition:
    def __init__(self, progress: Progress | None = None) -> None:
        self.progress = progress = progress or Progress()
        self.engine = engine = Engine(progress.settings)
        engine.clock, engine.horizon, engine.erased = progress.clock, progress.horizon, progress.erased

    def restore_shard(self, name: bytes, parts: Sequence[codec.Part]) -> None:
        self.engine.shards[name] = load_shard(parts)

    def restore_rows(self, rows: list[Row]) -> None:
        """Takes the `rows` of each snapshot, oldest first."""
        self.engine.join.restore(rows, self.engine.horizon)

    def track_changes(self) -> None:
        """From here on, `snapshot` may be called."""
        self.engine.join.ledger.changes = []

    def snapshot(self) -> Snapshot:
        engine, progress, ledger = self.engine, self.progress, self.engine.join.ledger
        progress.settings, progress.clock, progress.horizon = engine.settings, engine.clock, engine.horizon
        shards = {name: dump_shard(engine.shards[name]) for name in engine.changed}
        rows, ledger.changes, engine.changed = ledger.changes or [], [], set()
        return Snapshot(progress.offset, engine.clock, engine.horizon, codec.encode(progress), shards, rows)

    def apply(
        self, offset: int, time: float, record: Record, skip: Mapping[Spot, str]
    ) -> tuple[list[Output], list[object]]:
        """What to publish, and the answers for the record's writer.

        `skip` has the reasons of past failures.
        """
        outputs: list[Output] = []
        answers: list[object] = []
        self.engine.outputs = outputs
        self.engine.advance(time)
        if isinstance(record, Events):
            self.engine.analysis.prepare(arrival.event for arrival in record.arrivals)
        for index, item in enumerate(record.arrivals if isinstance(record, Events) else [record]):
            failure = skip.get((offset, index)) if skip else None
            try:
                answers.append(
                    self._receive(item, failure)
                    if isinstance(item, Arrival)
                    else self._control(item, failure)
                )
            except _MACHINE_FAULTS:
                raise
            except Exception as error:
                if failure:
                    raise
                raise EngineFailed((offset, index), error) from error
        self.progress.offset = offset + 1
        return outputs, answers

    def _receive(self, arrival: Arrival, failure: str | None) -> object:
        origin, event, engine = arrival.origin, arrival.event, self.engine
        if origin:
            # A lower offset with a later time is no redelivery: the topic has been made anew.
            name = f"{origin.topic}/{origin.partition}"
            offset, time = self.progress.inputs.get(name, (-1, 0.0))
            if origin.offset <= offset and origin.time <= time:
                return Ignored("a redelivery")
            self.progress.inputs[name] = origin.offset, max(time, origin.time)
            if (
                engine.erased
                and event.user
                and origin.time <= engine.erased.get(editor_of(event.tenant, event.user), -1)
            ):
                if arrival.segment is None:
                    return Ignored("sent before its user was erased")
                arrival.segment.user = None
        answer = engine.reject(arrival, "failed", failure) if failure else engine.receive(arrival)
        return Refusal(answer.reason) if isinstance(answer, Rejected) else answer

    def _control(self, record: Record, failure: str | None) -> object:
        if failure:
            self.progress.staged = None
            return Refusal(failure)
        match record:
            case Configure(settings):
                self.engine.configure(settings)
            case Erase(editor):
                return self.engine.forget(editor)
            case Survey():
                return list(self.engine.streams())
            case Import():
                return self._stage(record)
        return None

    def _stage(self, piece: Import) -> Refusal | None:
        if piece.index == 0:
            self.progress.staged = piece.name, []
        name, pieces = self.progress.staged or ("", [])
        if name != piece.name or piece.index != len(pieces):
            return Refusal("another import ran at the same time")
        pieces.append(piece.data)
        if piece.last:
            self.progress.staged = None
            adopt(self.engine, archive.read(io.BytesIO(b"".join(pieces))))
        return None
