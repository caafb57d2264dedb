"""One tenant's language pair: its model, and its streams' scores."""

import unicodedata
from collections.abc import Iterator

import msgspec

from liveqe.compiled import Array
from liveqe.engine.activity import Activity, Names
from liveqe.engine.join import Kept, Taught
from liveqe.engine.names import editor_of
from liveqe.engine.scores import Score, Stream
from liveqe.events import PostEdit, Prediction, identity_of
from liveqe.labels.ter import Edits
from liveqe.online.adaptive import Adaptive
from liveqe.online.baseline import Baseline
from liveqe.online.decisions import Verdict
from liveqe.online.evidence import rounded
from liveqe.online.example import Context, Example, Lesson
from liveqe.online.heads.suggestions.phrasebook import hashed
from liveqe.settings import Policy
from liveqe.text.languages import language


def _differ(mt: str, post_edit: str) -> bool:
    """White space at the ends is no edit, and nor is another way to encode an accent."""
    return (
        mt != post_edit and len({unicodedata.normalize("NFC", text.strip()) for text in (mt, post_edit)}) > 1
    )


class Shard(msgspec.Struct):
    tenant: str | None
    source_lang: str
    target_lang: str
    model: Adaptive | Baseline
    scores: dict[str, dict[str, Score]] = {}  # by user, then by domain
    spellings: dict[str, str] = {}  # the first that was learned of each domain and engine, by its folded case
    predictions: int = 0
    activity: Activity = msgspec.field(default_factory=Activity)

    def spelling(self, name: str | None) -> str | None:
        """The names of domains and engines meet without regard to case."""
        return self.spellings.get(name.casefold(), name) if name else None

    def predict(self, prediction_id: str, example: Example, policy: Policy) -> tuple[Prediction, Kept]:
        """Changes nothing."""
        segment, model = example.segment, self.model
        self._respell(example)
        prediction = Prediction(
            **identity_of(segment),
            prediction_id=prediction_id,
            user=segment.user,
            domain=segment.domain,
            metadata=segment.metadata,
            model=model.learners[0],
            learned_from=model.learned,
            hter=0.0,
            flags=[],
        )
        learners, verdict = model.predict(example, policy, prediction)
        if example.base and verdict:
            prediction.model += f"+{example.base.model}"
        if segment.metadata is not None:
            segment = msgspec.structs.replace(segment, metadata=None)
        suggested = hashed(prediction.suggested, example.tokenized) if prediction.suggested else None
        learners = list(map(rounded, learners))
        return prediction, Kept(prediction_id, segment, learners, verdict, example.base, suggested)

    def count(self, example: Example, verdict: Verdict | None, time: float) -> None:
        """Counts a prediction that is kept."""
        if verdict:
            for counts in self.activity.counts(self._names(example), time):
                counts.predicted(verdict)

    def learn(
        self,
        taught: Taught,
        example: Example,
        edits: Edits,
        foreseen: bool,
        edit: PostEdit,
        suggested: bytes | None,
        time: float,
    ) -> None:
        """Learns an editor's first version of a segment, and notes in `taught` how.

        Unless the prediction had `foreseen` this stream, it lacks the running mean that the model must beat.
        """
        user, domain, engine, *_ = self._respell(example)
        for name in filter(None, (domain, engine)):
            self.spellings.setdefault(name.casefold(), name)
        domains, learners = self.scores.setdefault(user or "", {}), len(taught.learners)
        score = domains.get(domain or "") or domains.setdefault(
            domain or "", Score([0.0] * learners, [0.0] * learners)
        )
        if not foreseen and score.post_edits and "mean" in self.model.learners[1:]:
            taught.learners = taught.learners[:]
            taught.learners[self.model.learners.index("mean")] = score.hter / score.post_edits
        taught.number = score.count(taught.learners, taught.verdict, edits.hter)
        if taught.verdict:
            for counts in self.activity.counts(self._names(example), time):
                counts.labelled(taught.learners, taught.verdict, edits.hter)
        changed = _differ(example.segment.mt, edit.post_edit)
        lesson = Lesson(
            edits, changed, edit.post_edit, edit.shown, edit.seconds, taught.verdict, suggested=suggested
        )
        self.model.learn(example, lesson)
        taught.shared = lesson.trusted

    def revise(self, taught: Taught, example: Example, old: Edits, new: Edits, edit: PostEdit) -> None:
        """`taught` still has the old text."""
        if taught.number is None:
            return
        user, domain, *_ = self._respell(example)
        score, mt = self.scores[user or ""][domain or ""], example.segment.mt
        score.add(taught.learners, taught.verdict, old.hter, taught.number, -1)
        score.add(taught.learners, taught.verdict, new.hter, taught.number, 1)
        if taught.verdict:
            counts = self.activity.group(self._names(example))
            counts.labelled(taught.learners, taught.verdict, old.hter, -1)
            counts.labelled(taught.learners, taught.verdict, new.hter)
        before, after = (
            Lesson(edits, _differ(mt, text), text, edit.shown, edit.seconds, taught.verdict, taught.shared)
            for edits, text in ((old, taught.post_edit), (new, edit.post_edit))
        )
        self.model.revise(example, before, after)

    def study(self, source: Array, target: Array, target_lang: str) -> None:
        """Learns the tokens of a plain pair from a translation memory."""
        self.model.study(source, target, Context(region=language(target_lang).region))

    def forget(self, editor: bytes) -> int:
        """Returns the number of streams that the editor had."""
        for user in self.scores:
            if editor_of(self.tenant, user) == editor:
                self.model.forget(user)
                self.activity.forget(user)
                return len(self.scores.pop(user))
        return 0

    def streams(self) -> Iterator[Stream]:
        pair = self.tenant, self.source_lang, self.target_lang
        for user, domains in self.scores.items():
            unread = isinstance(self.model, Adaptive) and self.model.editors.doubted(user)
            for domain, score in domains.items():
                stream = score.published(self.model.learners, *pair, user, domain or None)
                stream.unread = unread
                yield stream

    def _names(self, example: Example) -> Names:
        """Only an editor who has a stream is named, since erasure finds editors by their streams."""
        user, domain, engine = example.context[:3]
        return user if user and user in self.scores else "", domain or "", engine or ""

    def _respell(self, example: Example) -> Context:
        context = example.context
        domain, engine = self.spelling(context.domain), self.spelling(context.engine)
        if (domain, engine) != context[1:3]:
            example.context = context = context._replace(domain=domain, engine=engine)
        return context
