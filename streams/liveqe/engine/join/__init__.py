"""Decides what becomes of a post-edit. Deciding changes nothing: the engine acts, and then says so once."""

from collections import defaultdict
from collections.abc import Iterator

import msgspec

from liveqe.engine import keys
from liveqe.engine.answers import Ignored, Pending
from liveqe.engine.join.ledger import WIDE, Ledger
from liveqe.engine.join.marks import Marks
from liveqe.engine.join.seen import Seen
from liveqe.engine.join.segments import Ambiguous, Segments, Voids
from liveqe.engine.join.waiting import Queue
from liveqe.engine.keys import SEGMENT, TAUGHT, WAITING, kind_of
from liveqe.engine.names import CONTENT, SHARD_BYTES, editor_of, shard_of
from liveqe.engine.stored.progress import Waiter
from liveqe.engine.stored.reading import read
from liveqe.engine.stored.records import Arrival
from liveqe.engine.stored.rows import Kept, Row, Taught
from liveqe.events import PostEdit, Segment

__all__ = ["Ambiguous", "Join", "Kept", "Match", "Taught"]

ERASED = Ignored("this post-edit has been erased")
_encode = msgspec.json.Encoder().encode


class Match(msgspec.Struct):
    """A post-edit has its segment. That is not `kept` yet if the post-edit brought it along.

    `taught` is the editor's earlier version, if there is one.
    """

    segment: Segment
    kept: Kept | None
    taught: Taught | None
    key: bytes
    sent: int
    learned: int


class Join:
    def __init__(
        self, ledger: Ledger | None = None, queue: Queue | None = None, voids: Voids | None = None
    ) -> None:
        self.ledger, self.queue, self.voids = ledger or Ledger(), queue or Queue(), voids or Voids()
        self.segments = Segments(self.ledger, self.voids)
        self.seen: defaultdict[bytes, Seen] = defaultdict(Seen)  # by shard

    @property
    def waiting(self) -> int:
        return len(self.queue.waiters)

    def decide(self, edit: PostEdit, in_turn: bool = False) -> Match | Pending | Ignored:
        """Unless it comes `in_turn`, a post-edit waits behind those of its segment that are due."""
        seen, sent = self.seen.get(shard_of(edit)), keys.sent_mark(edit)
        if seen and seen.bars(sent):
            return ERASED
        if self.queue.due and not in_turn and keys.waiting_group(edit) in self.queue.due:
            return Pending()
        kept = self.segments.find(edit)
        if kept is None and (edit.source is None or edit.mt is None):
            return Pending()
        segment = kept.segment if kept else edit.segment()
        key = keys.taught_key(segment, edit.user)
        learned = keys.learned_mark(key, edit.post_edit)
        if row := self.current(key):
            return Match(segment, kept, read("taught", row.value), key, sent, learned)
        if seen and seen.barred and seen.bars(keys.learned_mark(key, None)):
            return ERASED
        if seen and learned in seen.learned:
            return Ignored("this post-edit has been learned before")
        return Match(segment, kept, None, key, sent, learned)

    def current(self, key: bytes) -> Row | None:
        found = self.ledger.get(key)
        return self.voids.applied(*found) if found else None

    def settle(self, match: Match, edit: PostEdit, taught: Taught, time: float) -> None:
        self.ledger.write(Row(match.key, None, editor_of(edit.tenant, edit.user), time, _encode(taught)))
        self.seen[match.key[:SHARD_BYTES]].note(match.sent, match.learned)

    def keep(self, kept: Kept, time: float) -> None:
        """The post-edits that may have been waiting for the segment become due."""
        self.segments.keep(kept, time)
        if self.queue.waiters:
            self.queue.wake(keys.prefixes(keys.waiting_group(kept.segment), kept.segment))

    def put(self, row: Row, due: bool = False) -> None:
        """Takes in a row that another join has written."""
        if kind_of(row.key) == WAITING:
            self.wait(read("arrival", row.value), row.time, due)
        elif kind_of(row.key) == SEGMENT and self.queue.waiters and due:
            self.keep(read("kept", row.value), row.time)
        else:
            self.ledger.write(row)

    def wait(self, arrival: Arrival, time: float, due: bool = False) -> None:
        edit = arrival.post_edit
        assert edit is not None
        key = keys.waiting_key(edit)
        owner, due = editor_of(edit.tenant, edit.user), due or key[:WIDE] in self.queue.due
        serial = self.ledger.write(Row(key, None, owner, time, _encode(arrival)))
        self.queue.add(Waiter(key, serial, time, edit.tenant or None, owner, keys.sent_mark(edit)))
        if due:
            self.queue.make_due(key)

    def arrival_of(self, waiter: Waiter) -> Arrival:
        return read("arrival", self.ledger.at(waiter.serial).value)

    def expire(self, horizon: float) -> None:
        oldest = self.queue.oldest
        self.ledger.expire(horizon, oldest.serial if oldest else self.ledger.end)

    def erase(self, editor: bytes) -> None:
        """Their segments lose their name, and their post-edits go and are barred from coming back."""
        self._void(editor)
        self._bar(self.queue.remove_all(lambda waiter: waiter.owner == editor))
        for seen in self.seen.values():
            seen.bar(editor)

    def erase_tenant(self, tenant: str, shards: list[bytes]) -> None:
        self._bar(self.queue.remove_all(lambda waiter: waiter.tenant == tenant))
        for shard in shards:
            self.seen[shard].bar(None)
            self.seen[shard].sent = Marks()

    def bar(self, edit: PostEdit) -> None:
        self.seen[shard_of(edit)].barred.add(keys.sent_mark(edit) % CONTENT)

    def unlearn(self, shard: bytes, segments_too: bool = False) -> None:
        """Forgets which post-edits a shard has learned."""
        self._void(shard + TAUGHT)
        self.seen[shard].learned = Marks()
        if segments_too:
            self._void(shard + SEGMENT)

    def rows(self) -> Iterator[Row]:
        """All that counts, oldest first."""
        for serial, stored in self.ledger.rows():
            waits_no_more = kind_of(stored.key) == WAITING and stored.key not in self.queue.waiters
            if not waits_no_more and (row := self.voids.applied(serial, stored)):
                yield row

    def _void(self, name: bytes) -> None:
        for expired in [name for name, serial in self.voids.items() if serial <= self.ledger.first]:
            del self.voids[expired]
        self.voids[name] = self.ledger.end

    def _bar(self, waiters: list[Waiter]) -> None:
        for waiter in waiters:
            self.seen[waiter.key[:SHARD_BYTES]].barred.add(waiter.mark % CONTENT)
