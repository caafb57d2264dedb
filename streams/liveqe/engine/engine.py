"""The engine: scores segments, joins post-edits to them, and learns. It is told the time."""

from collections.abc import Iterator

import msgspec

from liveqe.engine import keys, quotas
from liveqe.engine.activity import DAY
from liveqe.engine.answers import Ignored, Output, Pending, label_of
from liveqe.engine.intake import rejection
from liveqe.engine.join import Ambiguous, Join, Match
from liveqe.engine.lessons import Lessons
from liveqe.engine.names import tenant_of
from liveqe.engine.scores import Stream
from liveqe.engine.shards import Shards
from liveqe.engine.stored.progress import Waiter
from liveqe.engine.stored.records import Arrival, Pair
from liveqe.engine.stored.rows import Kept
from liveqe.engine.tenants import Tenants, packed
from liveqe.errors import InvalidInput, OverQuota
from liveqe.events import Cause, Label, PostEdit, Prediction, Rejected, Segment
from liveqe.glossary.entries import Glossary
from liveqe.online.example import BaseScores
from liveqe.settings import ModelName, Policy, Settings

__all__ = ["DAY", "Engine", "Ignored", "Output", "Pending", "label_of"]


class Engine:
    """
    >>> engine = Engine()
    >>> ids = {"segment_id": "1", "source_lang": "en", "target_lang": "de"}
    >>> 0 <= engine.predict(Segment(**ids, source="Save the file", mt="Die Akte speichern")).hter <= 1
    True
    >>> engine.learn(PostEdit(**ids, user="editor-1", post_edit="Die Datei speichern")).tags
    ['OK', 'BAD', 'OK']
    """

    def __init__(self, settings: Settings | None = None, model: ModelName = "adaptive") -> None:
        self.clock = self.horizon = 0.0  # nothing written before the horizon is kept
        self.shards, self.join, self.tenants = Shards(model), Join(), Tenants()
        self.erased: dict[bytes, float] = {}  # when each editor or tenant was last erased
        self.outputs: list[Output] | None = None  # a list collects all that is to be published
        self.configure(settings or Settings())

    def configure(self, settings: Settings) -> None:
        self.settings = self.tenants.settings = settings
        self.shards.configure(settings)
        self.refresh()

    def refresh(self) -> None:
        """Drops what has been worked out ahead, after a change that makes it wrong or erases its text."""
        self._lessons = Lessons(self.shards, self.tenants)
        self.analysis = self._lessons.analysis

    def score(self, segment: Segment, base: BaseScores | None = None) -> Prediction:
        """A prediction that no post-edit will follow. It changes nothing."""
        return self._lessons.predict(segment, base, keep=False, time=self.clock)[0]

    def predict(self, segment: Segment, base: BaseScores | None = None) -> Prediction:
        """Scores a segment and keeps it. Post-edits that were waiting for it are learned."""
        prediction, _ = self._keep(segment, base)
        self.catch_up()
        return prediction

    def learn(self, edit: PostEdit, base: BaseScores | None = None) -> Label | Pending | Ignored:
        """Labels a post-edit and learns it, once."""
        answer = self._learn(Arrival(None, edit, None, base))
        self.catch_up()
        return answer

    def study(self, pair: Pair) -> None:
        """Learns a unit of a translation memory. It counts as no post-edit."""
        self._lessons.study(pair)

    def knows(self, edit: PostEdit) -> bool:
        """Whether this editor's version of this segment has been learned, or erased. It changes nothing."""
        decided = self.join.decide(edit)
        return decided.taught is not None if isinstance(decided, Match) else isinstance(decided, Ignored)

    def advance(self, time: float) -> None:
        """Moves the clock forward, in seconds, and lets go of what has been kept long enough."""
        self.set_clock(time)
        self.catch_up()

    def forget(self, editor: bytes) -> int:
        """Erases an editor, named by `editor_of`. Returns the number of streams that they had."""
        self.join.erase(editor)
        self.erased[editor] = self.clock
        self.refresh()
        return self.shards.forget(editor)

    def forget_tenant(self, tenant: str) -> int:
        """Erases all that a tenant has. Returns the number of its shards."""
        names = [name for name, shard in self.shards.items() if shard.tenant == tenant]
        self.join.erase_tenant(tenant, names)
        for name in names:
            self.join.unlearn(name, segments_too=True)
            del self.shards[name]
        self.tenants.remove(tenant)
        self.erased[tenant_of(tenant)] = self.clock
        self.refresh()
        return len(names)

    def set_glossary(self, tenant: str | None, domain: str | None, glossary: Glossary) -> None:
        """Replaces the tenant's general glossary, or a domain's. One without entries removes it."""
        self.tenants.set_glossary(tenant or None, domain or None, packed(glossary))

    def glossaries_of(self, segment: Segment | PostEdit) -> list[Glossary]:
        return self.tenants.glossaries_for(segment.tenant or None, segment.domain)

    def policy_of(self, event: Segment | PostEdit | Stream) -> Policy:
        return self._lessons.policy(event.tenant or None, event.source_lang, event.target_lang, event.domain)

    def explain(self) -> list[float]:
        """Each learner's HTER for the segment just predicted."""
        assert self._lessons.last
        return self._lessons.last[0].learners

    def streams(self) -> Iterator[Stream]:
        for shard in self.shards.values():
            yield from shard.streams()

    # A journal partition goes in single steps, each of which takes a bounded time, and raises no bad input.

    def set_clock(self, time: float) -> None:
        self.clock = max(self.clock, time)
        self.horizon = max(self.horizon, self.clock - self.settings.keep_days * DAY)
        self.join.expire(self.horizon)

    def receive(
        self, arrival: Arrival, in_turn: bool = False
    ) -> Prediction | Label | Pending | Ignored | Rejected:
        """Takes one event. The post-edits that were waiting for it only become due."""
        try:
            if arrival.segment:
                return self._keep(arrival.segment, arrival.base)[0]
            return self._learn(arrival, in_turn)
        except OverQuota as error:
            return self.reject(arrival, "quota", str(error))
        except InvalidInput as error:
            return self.reject(arrival, "invalid", str(error))
        except Ambiguous as error:
            return self.reject(arrival, "ambiguous", str(error))

    def next_due(self, group: bytes | None = None) -> Waiter | None:
        """A waiting post-edit that has expired, or else one that is due: of one group, or of any."""
        oldest = self.join.queue.oldest
        return oldest if oldest is None or oldest.time < self.horizon else self.join.queue.next_due(group)

    def resume(self, waiter: Waiter, failure: str | None = None) -> Arrival:
        """Deals with a post-edit that `next_due` has named, and returns it."""
        arrival = self.join.arrival_of(waiter)
        if failure:
            self.reject(arrival, "failed", failure)
        elif waiter.time < self.horizon:
            days = self.settings.keep_days
            self.reject(arrival, "expired", f"no segment came for this post-edit in {days:g} days")
        elif isinstance(self.receive(arrival, in_turn=True), Pending):
            self.join.queue.rest(waiter.key)
            return arrival
        self.join.queue.remove(waiter.key)
        return arrival

    def catch_up(self) -> None:
        while waiter := self.next_due():
            self.resume(waiter)

    def reject(self, arrival: Arrival, cause: Cause, reason: str) -> Rejected:
        return self._publish(rejection(cause, reason, arrival.origin, msgspec.json.encode(arrival.event)))

    def _publish[Published: Output](self, output: Published) -> Published:
        if self.outputs is not None:
            self.outputs.append(output)
        return output

    def _keep(self, segment: Segment, base: BaseScores | None) -> tuple[Prediction, Kept]:
        prediction, kept = self._lessons.predict(segment, base, keep=True, time=self.clock)
        self.join.keep(kept, self.clock)
        return self._publish(prediction), kept

    def _learn(self, arrival: Arrival, in_turn: bool = False) -> Label | Pending | Ignored:
        edit = arrival.post_edit
        assert edit
        if not edit.reviewed:
            return Ignored("not reviewed")
        self.analysis.tokens("post_edit", edit.post_edit)  # refuses one that is too long before it can wait
        if edit.shown:
            self.analysis.tokens("shown", edit.shown)
        match self.join.decide(edit, in_turn):
            case Ignored() as ignored:
                return ignored
            case Pending() as pending:
                if not in_turn:
                    if keys.waiting_key(edit) not in self.join.queue.waiters:
                        quotas.check_waiting(self.settings, self.join.queue.counts[edit.tenant or None])
                    self.join.wait(arrival, self.clock)
                return pending
            case Match(segment, kept, taught) as match:
                if taught:
                    self._lessons.revise(segment, kept.base if kept else None, taught, edit)
                else:
                    self._lessons.admit(segment, edit)
                    taught = self._lessons.teach(
                        kept or self._keep(segment, arrival.base)[1], edit, self.clock
                    )
                self.join.settle(match, edit, taught, self.clock)
                return self._publish(self._lessons.label(segment, edit.user, taught))
