"""One tenant's language pair: its model, its accept thresholds and its streams' scores."""

from collections.abc import Iterator
from math import ceil, floor

import msgspec

from liveqe.engine.join import Kept, Taught
from liveqe.engine.names import editor_of
from liveqe.engine.scores import Score, Stream
from liveqe.events import Prediction, Segment, Word, identity_of
from liveqe.labels.ter import TAGS, Edits
from liveqe.online.adaptive import Adaptive
from liveqe.online.baseline import Baseline
from liveqe.online.decisions import Gates
from liveqe.online.distribution import exceedance
from liveqe.online.example import Detail, Example
from liveqe.online.shared import DIGITS
from liveqe.settings import Policy
from liveqe.text.scanner import END, START

SCALE = 10**DIGITS


def _words(mt: str, example: Example, detail: Detail) -> tuple[list[Word], list[float]]:
    p_bad, gaps = detail.p_bad.tolist()
    spans = zip(example.mt[:, START].tolist(), example.mt[:, END].tolist(), p_bad, strict=False)
    (ok, bad), threshold = TAGS, detail.tag_threshold
    return [Word(mt[start:end], start, end, p, ok if p < threshold else bad) for start, end, p in spans], gaps


class Shard(msgspec.Struct):
    tenant: str | None
    source_lang: str
    target_lang: str
    model: Adaptive | Baseline
    gates: Gates = msgspec.field(default_factory=Gates)
    scores: dict[str, dict[str, Score]] = {}  # by user, then by domain
    predictions: int = 0

    def predict(
        self, prediction_id: str, segment: Segment, example: Example, found: list[str], policy: Policy
    ) -> tuple[Prediction, Kept]:
        """Changes nothing. `found` has the segment's flags."""
        estimate = self.model.predict(example)
        learners = [round(hter * SCALE) / SCALE for hter in estimate.learners]
        detail = estimate.detail
        verdict = None
        prediction = Prediction(
            **identity_of(segment),
            prediction_id=prediction_id,
            user=segment.user,
            domain=segment.domain,
            metadata=segment.metadata,
            model=self.model.learners[0],
            learned_from=self.model.learned,
            hter=learners[0],
            flags=found,
        )
        if detail:
            if example.base:
                prediction.model += f"+{example.base.model}"
            if detail.approved:
                found.clear()
            p_over = None if found else exceedance(detail.cdf, policy.max_hter)
            verdict = self.gates.judge(segment.domain, policy, p_over, learners[0], prediction_id)
            if verdict.audit:
                found.append("audit")
            low, high = detail.interval
            prediction.decision = verdict.decision
            prediction.interval = (floor(low * SCALE) / SCALE, ceil(high * SCALE) / SCALE)
            prediction.p_no_edit = round(detail.cdf.item(0) * SCALE) / SCALE
            prediction.words, prediction.gaps = _words(segment.mt, example, detail)
        if segment.metadata is not None:
            segment = msgspec.structs.replace(segment, metadata=None)
        return prediction, Kept(prediction_id, segment, learners, verdict, example.base)

    def learn(self, taught: Taught, example: Example, edits: Edits, foreseen: bool) -> None:
        """Learns an editor's first version of a segment, and notes in `taught` how.

        Unless the prediction had `foreseen` this stream, it lacks the running mean that the model must beat.
        """
        domains = self.scores.setdefault(example.context.user or "", {})
        if (score := domains.get(taught.domain or "")) is None:
            score = domains[taught.domain or ""] = Score(
                [0.0] * len(taught.learners), [0.0] * len(taught.learners)
            )
        if not foreseen and score.post_edits and "mean" in self.model.learners[1:]:
            taught.learners = taught.learners[:]
            taught.learners[self.model.learners.index("mean")] = score.hter / score.post_edits
        taught.number = score.count(taught.learners, taught.verdict, edits.hter)
        if taught.verdict is None:
            taught.shared = self.model.learn(example, edits)
            return
        gate = self.gates.of(taught.domain, taught.verdict)
        taught.shared = self.model.learn(example, edits, gate.weight(taught.verdict))
        if taught.shared:
            gate.learn(taught.verdict, edits.hter)

    def revise(self, taught: Taught, example: Example, old: Edits, new: Edits) -> None:
        if taught.number is None:
            return
        score = self.scores[example.context.user or ""][taught.domain or ""]
        score.add(taught.learners, taught.verdict, old.hter, taught.number, -1)
        score.add(taught.learners, taught.verdict, new.hter, taught.number, 1)
        self.model.revise(example, old, new, taught.shared)
        if taught.verdict and taught.shared:
            self.gates.of(taught.domain, taught.verdict).revise(taught.verdict, old.hter, new.hter)

    def forget(self, editor: bytes) -> int:
        """Returns the number of streams that the editor had."""
        for user in self.scores:
            if editor_of(self.tenant, user) == editor:
                self.model.forget(user)
                return len(self.scores.pop(user))
        return 0

    def streams(self) -> Iterator[Stream]:
        pair = self.tenant, self.source_lang, self.target_lang
        for user, domains in self.scores.items():
            for domain, score in domains.items():
                yield score.published(self.model.learners, *pair, user, domain or None)
