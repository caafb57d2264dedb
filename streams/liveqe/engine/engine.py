"""The engine: scores segments, joins post-edits to them, and learns. It is told the time."""

from collections.abc import Iterator
from functools import lru_cache

import msgspec

from liveqe.engine import keys, quotas
from liveqe.engine.analysis import Analysis
from liveqe.engine.answers import Ignored, Output, Pending, label_of
from liveqe.engine.intake import rejection
from liveqe.engine.join import Ambiguous, Join, Match
from liveqe.engine.names import tenant_of
from liveqe.engine.scores import Stream
from liveqe.engine.shard import Shard
from liveqe.engine.shards import Shards
from liveqe.engine.stored.progress import Waiter
from liveqe.engine.stored.records import Arrival, Pair
from liveqe.engine.stored.rows import Kept, Taught
from liveqe.engine.tenants import Tenants, packed
from liveqe.errors import InvalidInput, OverQuota
from liveqe.events import Cause, Label, PostEdit, Prediction, Rejected, Segment
from liveqe.glossary.entries import Glossary
from liveqe.online.example import BaseScores, Example
from liveqe.settings import ModelName, Policy, Settings

__all__ = ["DAY", "Engine", "Ignored", "Output", "Pending", "label_of"]

DAY = 86_400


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
        self._analyses = lru_cache(Analysis)  # by `tokenized`
        self.analysis = self._analyses(self.settings.tokenized)
        self._last: tuple[Kept, Example] | None = None
        self._policy = lru_cache(maxsize=4096)(self.tenants.policy_for)

    def score(self, segment: Segment, base: BaseScores | None = None) -> Prediction:
        """A prediction that no post-edit will follow. It changes nothing."""
        example = self.analysis.example(
            segment, segment.user, segment.domain, base, self.glossaries_of(segment)
        )
        return self._score(self.shards.to_read(segment), 0, segment, example)[0]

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
        source, target = (
            self.analysis.tokens("source", pair.source),
            self.analysis.tokens("target", pair.target),
        )
        self.shards.to_change(pair).study(source, target, pair.target_lang)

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
        return self._policy(event.tenant or None, event.source_lang, event.target_lang, event.domain)

    def explain(self) -> list[float]:
        """Each learner's HTER for the segment just predicted."""
        assert self._last
        return self._last[0].learners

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

    def _score(
        self, shard: Shard, number: int, segment: Segment, example: Example
    ) -> tuple[Prediction, Kept]:
        return shard.predict(keys.prediction_id(segment, number), example, self.policy_of(segment))

    def _keep(self, segment: Segment, base: BaseScores | None) -> tuple[Prediction, Kept]:
        example = self.analysis.example(
            segment, segment.user, segment.domain, base, self.glossaries_of(segment)
        )
        shard = self.shards.to_change(segment)
        shard.predictions += 1
        prediction, kept = self._score(shard, shard.predictions, segment, example)
        self._last = kept, example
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
        decided = self.join.decide(edit, in_turn)
        if not isinstance(decided, Match):
            if isinstance(decided, Pending) and not in_turn:
                quotas.check_waiting(self.settings, self.join.queue.counts[edit.tenant or None])
                self.join.wait(arrival, self.clock)
            return decided
        taught = self._revise(decided, edit) if decided.taught else self._teach(decided, edit, arrival.base)
        self.join.settle(decided, edit, taught, self.clock)
        _, ter = self._analysis_of(taught).edits(decided.segment.mt, taught.post_edit)
        return self._publish(
            label_of(decided.segment, taught.prediction_id, taught.learners[0], edit.user, taught.domain, ter)
        )

    def _teach(self, match: Match, edit: PostEdit, base: BaseScores | None) -> Taught:
        """Learns an editor's first version of a segment."""
        segment, domain = match.segment, match.segment.domain or edit.domain
        if segment.origin != "locked":
            self.shards.admit_stream(segment, edit.user, domain)
        kept = match.kept or self._keep(segment, base)[1]
        taught = Taught(
            kept.prediction_id, domain, kept.learners, kept.verdict, edit.post_edit, edit.revision,
            number=None, shared=False, tokenized=self.settings.tokenized,
        )  # fmt: skip
        if segment.origin != "locked":
            example = self._example(kept, edit.user, domain)
            edits, _ = self.analysis.edits(segment.mt, edit.post_edit)
            foreseen = (segment.user, segment.domain or None) == example.context[:2]
            self.shards.to_change(segment).learn(taught, example, edits, foreseen, edit)
        return taught

    def _revise(self, match: Match, edit: PostEdit) -> Taught:
        """Replaces an editor's earlier version, unless that has a higher revision."""
        segment, taught = match.segment, match.taught
        assert taught
        if edit.revision is not None and edit.revision < (taught.revision or 0):
            return taught
        if edit.post_edit != taught.post_edit:
            analysis = self._analysis_of(taught)
            old, new = (analysis.edits(segment.mt, text)[0] for text in (taught.post_edit, edit.post_edit))
            example = analysis.example(
                segment, edit.user, taught.domain, match.kept.base if match.kept else None
            )
            self.shards.to_change(segment).revise(taught, example, old, new, edit)
        taught.post_edit, taught.revision = edit.post_edit, edit.revision or taught.revision
        return taught

    def _analysis_of(self, taught: Taught) -> Analysis:
        """A revision takes out what the first version put in, so it needs the tokens of that time."""
        return self.analysis if taught.tokenized is None else self._analyses(taught.tokenized)

    def _example(self, kept: Kept, user: str, domain: str | None) -> Example:
        """Reuses the model's work on the last segment if this is its post-edit, which changes no result."""
        if self._last:
            last, example = self._last
            if last is kept and example.context[:2] == (user, domain or None):
                return example
        return self.analysis.example(kept.segment, user, domain, kept.base)
