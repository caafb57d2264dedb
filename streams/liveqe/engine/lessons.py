"""Turns events into calls on their shards, with the text analysed and the tenant's policy and glossaries."""

from functools import lru_cache

from liveqe.engine import keys
from liveqe.engine.analysis import Analysis
from liveqe.engine.answers import label_of
from liveqe.engine.shards import Shards
from liveqe.engine.stored.records import Pair
from liveqe.engine.stored.rows import Kept, Taught
from liveqe.engine.tenants import Tenants
from liveqe.events import Label, PostEdit, Prediction, Segment
from liveqe.online.example import BaseScores, Example


class Lessons:
    """It holds only what has been worked out ahead, so a new one may take its place at any time."""

    def __init__(self, shards: Shards, tenants: Tenants) -> None:
        self._shards, self._tenants, self._tokenized = shards, tenants, tenants.settings.tokenized
        self._analyses = lru_cache(Analysis)  # by `tokenized`
        self.analysis = self._analyses(self._tokenized)
        self.policy = lru_cache(maxsize=4096)(tenants.policy_for)
        self.last: tuple[Kept, Example] | None = None  # the segment just predicted

    def predict(
        self, segment: Segment, base: BaseScores | None, keep: bool, time: float
    ) -> tuple[Prediction, Kept]:
        """A prediction that is not to be kept has the number 0, and changes nothing."""
        tenant, domain = segment.tenant or None, segment.domain
        glossaries = self._tenants.glossaries_for(tenant, domain)
        example = self.analysis.example(segment, segment.user, domain, base, glossaries)
        policy = self.policy(tenant, segment.source_lang, segment.target_lang, domain)
        if not keep:
            return self._shards.to_read(segment).predict(keys.prediction_id(segment, 0), example, policy)
        shard = self._shards.to_change(segment)
        shard.predictions += 1
        prediction, kept = shard.predict(keys.prediction_id(segment, shard.predictions), example, policy)
        shard.count(example, kept.verdict, time)
        self.last = kept, example
        return prediction, kept

    def admit(self, segment: Segment, edit: PostEdit) -> None:
        """Raises if the post-edit would start a stream that is over the tenant's quota."""
        if segment.origin != "locked":
            self._shards.admit_stream(segment, edit.user, segment.domain or edit.domain)

    def teach(self, kept: Kept, edit: PostEdit, time: float) -> Taught:
        """Learns an editor's first version of a segment."""
        segment, domain = kept.segment, kept.segment.domain or edit.domain
        taught = Taught(
            kept.prediction_id, domain, kept.learners, kept.verdict, edit.post_edit, edit.revision,
            number=None, shared=False, tokenized=self._tokenized,
        )  # fmt: skip
        if segment.origin != "locked":
            example = self._example(kept, edit.user, domain)
            edits, _ = self.analysis.edits(segment.mt, edit.post_edit)
            foreseen = (segment.user, segment.domain or None) == example.context[:2]
            self._shards.to_change(segment).learn(
                taught, example, edits, foreseen, edit, kept.suggested, time
            )
        return taught

    def revise(self, segment: Segment, base: BaseScores | None, taught: Taught, edit: PostEdit) -> None:
        """Replaces an editor's earlier version, unless that has a higher revision."""
        if edit.revision is not None and edit.revision < (taught.revision or 0):
            return
        if edit.post_edit != taught.post_edit:
            analysis = self._analysis_of(taught)
            old, new = (analysis.edits(segment.mt, text)[0] for text in (taught.post_edit, edit.post_edit))
            example = analysis.example(segment, edit.user, taught.domain, base)
            self._shards.to_change(segment).revise(taught, example, old, new, edit)
        taught.post_edit, taught.revision = edit.post_edit, edit.revision or taught.revision

    def study(self, pair: Pair) -> None:
        source, target = (
            self.analysis.tokens("source", pair.source),
            self.analysis.tokens("target", pair.target),
        )
        self._shards.to_change(pair).study(source, target, pair.target_lang)

    def label(self, segment: Segment, user: str, taught: Taught) -> Label:
        _, ter = self._analysis_of(taught).edits(segment.mt, taught.post_edit)
        return label_of(segment, taught.prediction_id, taught.learners[0], user, taught.domain, ter)

    def _analysis_of(self, taught: Taught) -> Analysis:
        """A revision takes out what the first version put in, so it needs the tokens of that time."""
        return self.analysis if taught.tokenized is None else self._analyses(taught.tokenized)

    def _example(self, kept: Kept, user: str, domain: str | None) -> Example:
        """Reuses the model's work on the last segment if this is its post-edit, which changes no result."""
        if self.last:
            last, example = self.last
            if last is kept and example.context[:2] == (user, domain or None):
                return example
        return self.analysis.example(kept.segment, user, domain, kept.base)
