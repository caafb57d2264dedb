"""An engine as a function of one journal partition."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from liveqe.engine import archive, deliveries, keys
from liveqe.engine.answers import Ignored, Output, Refusal
from liveqe.engine.engine import Engine
from liveqe.engine.join.pages import Absent
from liveqe.engine.journal import MAX_RECORD_EFFORT, effort
from liveqe.engine.names import editor_of, tenant_of
from liveqe.engine.stored import records
from liveqe.engine.stored.progress import Inputs, Staged, Waiter
from liveqe.engine.stored.records import Arrival, Events, Import, Pair, Record
from liveqe.engine.stored.settings import converted
from liveqe.engine.stored.units import Rows
from liveqe.engine.transfer import adopt
from liveqe.errors import InvalidInput, LiveqeError, NoRoom
from liveqe.events import Rejected
from liveqe.settings import OwnPolicy, Settings

__all__ = ["EngineFailed", "Partition", "Refusal", "Spot"]

Spot = tuple[int, int]  # a record's offset, and the number of a step in it
STAGED_SECONDS = 3_600  # after which an import that has not ended is given up
EXPIRY_EFFORT = 0.05
_BLAMELESS = (Absent, MemoryError, OSError, NoRoom)  # no event is the cause of these


class EngineFailed(LiveqeError):
    """The engine raised, and its state is no longer to be trusted. Restore it, and skip the spot."""

    def __init__(self, spot: Spot, error: Exception) -> None:
        super().__init__(f"the engine failed on this event with {type(error).__name__}")
        self.spot = spot


@dataclass
class _Turn:
    """How far a record has got. `spent` is the effort that has gone to post-edits that were waiting."""

    outputs: list[Output] = field(default_factory=list)
    answers: list[object] = field(default_factory=list)
    steps: int = 0
    spent: float = 0.0


class Partition:
    def __init__(self, engine: Engine | None = None) -> None:
        self.engine = engine or Engine()
        self.offset = 0  # of the next record
        self.inputs = Inputs({}, {})
        self.staged: dict[str, Staged] = {}
        self.turn: _Turn | None = None  # set while a record is half applied, when no snapshot may be taken

    def apply(
        self, offset: int, time: float, record: Record, skip: Mapping[Spot, str]
    ) -> tuple[list[Output], list[object]]:
        """What to publish, and the answers for the record's writer. `skip` has the reasons of past failures.

        After `Absent`, the same call goes on from where it was.
        """
        if self.turn is None:
            self.turn = _Turn()
            self._begin(time, record)
        turn, self.engine.outputs = self.turn, self.turn.outputs
        items = _items(record)
        while (waiter := self._waiter(turn, record)) or len(turn.answers) < len(items):
            failure = skip.get((offset, turn.steps)) if skip else None
            try:
                if waiter:
                    arrival = self.engine.resume(waiter, failure)
                    turn.spent += (
                        EXPIRY_EFFORT if waiter.time < self.engine.horizon else effort(arrival.event)
                    )
                else:
                    turn.answers.append(self._step(items[len(turn.answers)], failure))
            except _BLAMELESS:
                raise
            except Exception as error:
                if failure:
                    raise
                raise EngineFailed((offset, turn.steps), error) from error
            turn.steps += 1
        self.offset, self.turn = offset + 1, None
        return turn.outputs, turn.answers

    def _begin(self, time: float, record: Record) -> None:
        engine = self.engine
        engine.set_clock(time)
        if self.staged:
            self.staged = {
                name: s for name, s in self.staged.items() if s.time > engine.clock - STAGED_SECONDS
            }
        if isinstance(record, Events):
            engine.analysis.prepare(arrival.event for arrival in record.arrivals)

    def _waiter(self, turn: _Turn, record: Record) -> Waiter | None:
        """A record takes on a bounded share of the waiting post-edits, and leaves the rest to ticks.

        An event takes on only those of its own segment, so that it does not wait for others' backlog.
        """
        if turn.spent >= MAX_RECORD_EFFORT or not self.engine.next_due():
            return None
        if isinstance(record, Events) and turn.answers:
            return self.engine.next_due(keys.waiting_group(record.arrivals[len(turn.answers) - 1].event))
        return self.engine.next_due() if isinstance(record, records.Tick | Import) and turn.answers else None

    def _step(self, item: Arrival | Pair | Record, failure: str | None) -> object:
        if isinstance(item, Arrival):
            return self._receive(item, failure)
        try:
            return Refusal(failure) if failure else self._control(item)
        except InvalidInput as error:
            return Refusal(str(error))

    def _receive(self, arrival: Arrival, failure: str | None) -> object:
        origin, engine = arrival.origin, self.engine
        if origin and deliveries.is_repeat(self.inputs, origin):
            return Ignored("a redelivery")
        answer = self._erased(arrival) if engine.erased else None
        if answer is None:
            answer = engine.reject(arrival, "failed", failure) if failure else engine.receive(arrival)
        if origin:
            deliveries.note(self.inputs, origin)
        return Refusal(answer.reason) if isinstance(answer, Rejected) else answer

    def _erased(self, arrival: Arrival) -> object:
        """An erasure also covers what was still on its way through Kafka. A segment only loses its user."""
        event, erased = arrival.event, self.engine.erased
        if arrival.origin is None:
            return None
        if arrival.origin.time <= erased.get(tenant_of(event.tenant), -1):
            return Ignored("sent before its tenant was erased")
        if event.user and arrival.origin.time <= erased.get(editor_of(event.tenant, event.user), -1):
            if arrival.segment is None:
                return Ignored("sent before its user was erased")
            arrival.segment.user = None
        return None

    def _control(self, record: Pair | Record) -> object:
        engine = self.engine
        match record:
            case records.Configure(settings):
                engine.configure(converted(settings, Settings))
            case records.SetPolicy(tenant, changes, named):
                engine.tenants.change_policy(tenant, converted(changes, OwnPolicy), named)
                engine.refresh()
            case records.Erase(editor):
                return engine.forget(editor)
            case records.EraseTenant(tenant):
                return engine.forget_tenant(tenant)
            case Pair():
                engine.study(record)
            case Import():
                return self._stage(record)
        return None

    def _stage(self, piece: Import) -> int | Refusal:
        """Returns the number of shards that were taken in."""
        pieces = self.staged[piece.name].pieces if piece.name in self.staged else []
        if piece.index < len(pieces):
            return 0  # it was written twice
        if piece.index > len(pieces):
            return Refusal("a piece of the import is missing: try again")
        if not piece.last:
            self.staged[piece.name] = Staged(self.engine.clock, [*pieces, piece.data])
            return 0
        data = b"".join([*pieces, piece.data])
        if any(isinstance(unit, Rows) for unit in archive.read(io.BytesIO(data))):
            self.engine.join.ledger.need_all()
        self.staged.pop(piece.name, None)
        return adopt(self.engine, archive.read(io.BytesIO(data)), piece.mode, piece.tenant)


def _items(record: Record) -> Sequence[Arrival | Pair | Record]:
    """Each gets an answer."""
    if isinstance(record, Events):
        return record.arrivals
    return record.pairs if isinstance(record, records.Study) else [record]
