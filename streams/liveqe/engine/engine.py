"""The engine: scores segments, joins post-edits to them, and learns. It is told the time."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import msgspec

from liveqe.engine.analysis import Analysis
from liveqe.engine.intake import rejection
from liveqe.engine.join import Ambiguous, Join, Kept, Taught
from liveqe.engine.journal import Arrival
from liveqe.engine.ledger import Ledger
from liveqe.engine.names import editor_of, shard_named, shard_of
from liveqe.engine.scores import Stream
from liveqe.engine.shard import Shard
from liveqe.errors import InvalidInput
from liveqe.events import (
    Cause,
    Identity,
    Label,
    Position,
    PostEdit,
    Prediction,
    Rejected,
    Segment,
    identity_of,
)
from liveqe.labels.ter import Ter
from liveqe.online.adaptive import Adaptive
from liveqe.online.baseline import Baseline
from liveqe.online.decisions import policy_for
from liveqe.online.example import BaseScores, Example
from liveqe.settings import ModelName, Policy, Settings

DAY = 86_400
Output = Prediction | Label | Rejected


class Pending(msgspec.Struct):
    """The answer to a post-edit that waits for its segment."""

    pending: bool = True


class Ignored(msgspec.Struct):
    """The answer to a post-edit that teaches nothing, with the reason."""

    ignored: str


def label_of(
    segment: Identity, prediction_id: str, predicted: float, user: str, domain: str | None, ter: Ter
) -> Label:
    return Label(
        **identity_of(segment),
        prediction_id=prediction_id,
        user=user,
        domain=domain,
        hter=ter.hter,
        predicted_hter=predicted,
        tags=ter.tags[:],
        gaps=ter.gaps[:],
    )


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
        self.model = model
        self.clock = self.horizon = 0.0  # nothing written before the horizon is kept
        self.shards: dict[bytes, Shard] = {}
        self.changed: set[bytes] = set()  # the shards that the next checkpoint must write
        self.erased: dict[bytes, float] = {}  # when each editor was last erased
        self.join = Join(Ledger())
        self.outputs: list[Output] | None = None  # a list collects all that is to be published
        self._last: tuple[Kept, Example] | None = None
        self.configure(settings or Settings())

    def configure(self, settings: Settings) -> None:
        self.settings, self._last = settings, None
        self.analysis = Analysis(settings.tokenized)
        self._blank = lru_cache(maxsize=4)(self._new_shard)
        self._policy = lru_cache(maxsize=4096)(lambda *where: policy_for(settings, *where))
        for name, shard in self.shards.items():
            self.install(name, shard)

    def install(self, name: bytes, shard: Shard) -> None:
        shard.model.limit(self.settings.shard_megabytes * 2**20)
        self.shards[name], self._last = shard, None
        self.changed.add(name)

    def score(self, segment: Segment, base: BaseScores | None = None) -> Prediction:
        """A prediction that no post-edit will follow. It changes nothing."""
        shard = self.shards.get(shard_of(segment)) or self._blank(*shard_named(segment))
        return self._score(shard, 0, segment, base)[0]

    def predict(self, segment: Segment, base: BaseScores | None = None) -> Prediction:
        """Scores a segment and keeps it. Post-edits that were waiting for it are learned."""
        prediction, kept = self._keep(segment, base)
        for arrival in self.join.claim(kept.segment, self.clock):
            self.receive(arrival)
        return prediction

    def learn(
        self, edit: PostEdit, origin: Position | None = None, base: BaseScores | None = None
    ) -> Label | Pending | Ignored:
        """Labels a post-edit and learns it, once."""
        if not edit.reviewed:
            return Ignored("not reviewed")
        self.analysis.tokens("post_edit", edit.post_edit)  # refuses one that is too long before it can wait
        kept, fresh = self.join.find(edit), False
        if kept is None and edit.source is not None and edit.mt is not None:
            kept, fresh = self._keep(edit.segment(), base)[1], True
        if kept is None:
            self.join.wait(Arrival(None, edit, origin), self.clock)
            return Pending()
        answer = self._teach(kept, edit)
        for arrival in self.join.claim(kept.segment, self.clock) if fresh else ():
            self.receive(arrival)
        return answer

    def receive(self, arrival: Arrival) -> Prediction | Label | Pending | Ignored | Rejected:
        """`predict` or `learn`, with a rejection in place of an error."""
        event = arrival.event
        try:
            if isinstance(event, Segment):
                return self.predict(event, arrival.base)
            return self.learn(event, arrival.origin, arrival.base)
        except InvalidInput as error:
            return self.reject(arrival, "invalid", str(error))
        except Ambiguous as error:
            return self.reject(arrival, "ambiguous", str(error))

    def reject(self, arrival: Arrival, cause: Cause, reason: str) -> Rejected:
        return self._publish(rejection(cause, reason, arrival.origin, msgspec.json.encode(arrival.event)))

    def advance(self, time: float) -> None:
        """Moves the clock forward, in seconds, and lets go of what has been kept long enough."""
        self.clock = max(self.clock, time)
        self.horizon = max(self.horizon, self.clock - self.settings.keep_days * DAY)
        for arrival in self.join.expire(self.horizon):
            self.reject(
                arrival, "expired", f"no segment came for this post-edit in {self.settings.keep_days:g} days"
            )

    def forget(self, editor: bytes) -> int:
        """Erases an editor, named by `editor_of`. Returns the number of streams that they had."""
        streams = {name: shard.forget(editor) for name, shard in self.shards.items()}
        self.changed.update(name for name, count in streams.items() if count)
        self.join.erase(editor, self.clock)
        self.analysis = Analysis(self.settings.tokenized)
        self.erased[editor], self._last = self.clock, None
        return sum(streams.values())

    def policy_of(self, event: Segment | PostEdit) -> Policy:
        return self._policy(event.tenant or None, event.source_lang, event.target_lang, event.domain)

    def explain(self, risks: Sequence[float]) -> tuple[list[float], list[bool]]:
        """For the segment just scored: each learner's HTER, and whether each risk would have accepted it."""
        assert self._last
        kept = self._last[0]
        segment, gates = kept.segment, self._shard(kept.segment).gates
        policy = self.policy_of(segment)
        scores = kept.verdict.p_over if kept.verdict else None, kept.learners[0], kept.prediction_id
        verdicts = (
            gates.judge(segment.domain, msgspec.structs.replace(policy, risk=risk), *scores) for risk in risks
        )
        return kept.learners, [verdict.decision == "accept" for verdict in verdicts]

    def streams(self) -> Iterator[Stream]:
        for shard in self.shards.values():
            yield from shard.streams()

    def _publish[Published: Output](self, output: Published) -> Published:
        if self.outputs is not None:
            self.outputs.append(output)
        return output

    def _shard(self, segment: Segment) -> Shard:
        name = shard_of(segment)
        if name not in self.shards:
            self.install(name, self._new_shard(*shard_named(segment)))
        self.changed.add(name)
        return self.shards[name]

    def _new_shard(self, tenant: str | None, source_lang: str, target_lang: str) -> Shard:
        model = Adaptive() if self.model == "adaptive" else Baseline(self.model)
        model.limit(self.settings.shard_megabytes * 2**20)
        return Shard(tenant, source_lang, target_lang, model)

    def _score(
        self, shard: Shard, number: int, segment: Segment, base: BaseScores | None
    ) -> tuple[Prediction, Kept]:
        example = self.analysis.example(segment, segment.user, segment.domain, base)
        flags = list(self.analysis.flags(segment.source, segment.mt, segment.target_lang))
        prediction, kept = shard.predict(
            self.join.prediction_id(segment, number),
            segment,
            example,
            flags,
            self.policy_of(segment),
        )
        if number:
            self._last = kept, example
        return prediction, kept

    def _keep(self, segment: Segment, base: BaseScores | None) -> tuple[Prediction, Kept]:
        self.analysis.example(segment, None, None, None)  # refuses a text that is too long
        shard = self._shard(segment)
        shard.predictions += 1
        prediction, kept = self._score(shard, shard.predictions, segment, base)
        self.join.keep(kept, self.clock)
        return self._publish(prediction), kept

    def _teach(self, kept: Kept, edit: PostEdit) -> Label | Ignored:
        segment, key = kept.segment, self.join.taught_key(kept.segment, edit.user)
        known, taught = self.join.taught(key)
        if known and taught is None:
            return Ignored("this post-edit has been erased")
        if taught is None:
            taught = Taught(
                kept.prediction_id,
                segment.domain or edit.domain,
                kept.learners,
                kept.verdict,
                edit.post_edit,
                edit.revision,
            )
            if segment.origin != "locked":
                example = self._example(kept, edit.user, taught.domain)
                edits, _ = self.analysis.edits(segment.mt, edit.post_edit)
                foreseen = (segment.user, segment.domain or None) == example.context[:2]
                self._shard(segment).learn(taught, example, edits, foreseen)
        elif edit.revision is None or edit.revision >= (taught.revision or 0):
            if edit.post_edit != taught.post_edit:
                old, new = (
                    self.analysis.edits(segment.mt, text)[0] for text in (taught.post_edit, edit.post_edit)
                )
                example = self._example(kept, edit.user, taught.domain)
                self._shard(segment).revise(taught, example, old, new)
            taught.post_edit, taught.revision = edit.post_edit, edit.revision or taught.revision
        self.join.note(key, editor_of(edit.tenant, edit.user), taught, self.clock)
        _, ter = self.analysis.edits(segment.mt, taught.post_edit)
        return self._publish(
            label_of(segment, taught.prediction_id, taught.learners[0], edit.user, taught.domain, ter)
        )

    def _example(self, kept: Kept, user: str, domain: str | None) -> Example:
        """Reuses the model's work on the last segment if this is its post-edit, which changes no result."""
        if self._last:
            last, example = self._last
            if last is kept and example.context[:2] == (user, domain or None):
                return example
        return self.analysis.example(kept.segment, user, domain, kept.base)
