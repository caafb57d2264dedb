"""The default model: the shard's shared model, then each stream's experts."""

import zlib
from functools import lru_cache
from typing import Any, ClassVar

import msgspec

from liveqe.compiled import Array
from liveqe.labels.ter import Edits
from liveqe.online import experts, shared
from liveqe.online.blend import Blend, Blended
from liveqe.online.calibration import COVERAGE, FIRST_THRESHOLD, new_tag_counts, next_level
from liveqe.online.editors import Editors
from liveqe.online.example import BaseScores, Detail, Estimate, Example
from liveqe.online.learners.scaler import new_moments
from liveqe.online.memory.habits import PAIR, USER, USER_HTER, learn_habits, revise_habits, user_key
from liveqe.online.memory.lexicon import word_targets
from liveqe.online.memory.memory import Memory, count, new_memory, with_room
from liveqe.online.memory.sentences import erase, remember
from liveqe.online.networks import Networks, starting
from liveqe.online.quest import FEATURES

SETTLING = 1_500  # post-edits over which the networks' pace starts to fall
MIN_PACE = 0.25
MAX_BLENDS = 4
MAX_WEIGHT = 3.0  # of one post-edit in the networks, however many it stands for


@lru_cache(maxsize=4096)
def _hashes(*names: str | None) -> Any:
    return tuple(zlib.crc32(name.encode()) + 1 if name else 0 for name in names)


class Reading(msgspec.Struct):
    """All the work on one example, valid until the model next changes."""

    version: int
    work: shared.Work
    x: Array
    estimate: Estimate
    blended: Blended | None

    @property
    def p(self) -> Array:
        """The probabilities that are published."""
        return self.blended.p if self.blended else self.work[-1][0]


class Adaptive(msgspec.Struct, tag="adaptive"):
    learners: ClassVar = ("adaptive", *experts.NAMES)

    networks: Networks = msgspec.field(default_factory=starting)
    memory: Memory = msgspec.field(default_factory=new_memory)
    moments: Array = msgspec.field(default_factory=lambda: new_moments(FEATURES))
    editors: Editors = msgspec.field(default_factory=Editors)
    level: float = COVERAGE
    tag_counts: Array = msgspec.field(default_factory=new_tag_counts)
    tag_threshold: float = FIRST_THRESHOLD
    blends: dict[str, Blend] = {}  # by base model, the last used last
    max_bytes: int = 0
    learned: int = 0
    version: int = 0

    def predict(self, example: Example) -> Estimate:
        """An unknown editor gets the mean of known ones: the networks expect an editor's own statistics."""
        salts = self.editors.stand_ins(*example.context[:2])
        if not salts:
            return self.read(example).estimate
        readings = [self._read_as(salt, example) for salt in salts]
        details = [each.estimate.detail for each in readings if each.estimate.detail]
        p: Any = sum(each.p for each in readings) / len(salts)
        cdf: Any = sum(each.cdf for each in details) / len(salts)
        summary = shared.summary_of(p, cdf, readings[0].x[2], self.level)
        return self._estimate(example, cdf, summary, details[0].approved)

    def learn(self, example: Example, edits: Edits, weight: float = 1.0) -> bool:
        """Returns whether the editor was trusted to teach the shared model."""
        reading, context, hter = self.read(example), example.context, edits.hter
        trusted = self.editors.learn(
            context.user or "", context.domain or "", reading.x, reading.estimate.learners, hter
        )
        if trusted:
            pace = max(MIN_PACE, (1 + self.learned / SETTLING) ** -0.5) * min(weight, MAX_WEIGHT)
            lesson = (
                reading.work,
                reading.p,
                example.source,
                example.mt,
                edits.post_edit,
                edits.bad,
                hter,
                pace,
            )
            while (
                threshold := shared.learn(self.memory, self.networks, self.moments, self.tag_counts, *lesson)
            ) < 0:
                self._make_room(example, edits)
            if example.base and reading.blended:
                self._learn_blend(example.base, reading.blended, edits)
            assert reading.estimate.detail
            low, high = reading.estimate.detail.interval
            self.tag_threshold = threshold
            self.level = next_level(self.level, low <= hter <= high, self.learned)
        else:
            self._make_room(example, edits)
            learn_habits(self.memory.habits, reading.work[0], hter, False)
        self.learned += 1
        self.version += 1
        return trusted

    def revise(self, example: Example, old: Edits, new: Edits, trusted: bool) -> None:
        """Replaces a post-edit in the memory and the mean. The gradient steps that it caused stay."""
        contexts, *_, keys, sums, (p, _, _) = self.read(example).work
        self._make_room(example, new)
        memory, source, mt = self.memory, example.source, example.mt
        self.editors.experts(example.context.user, example.context.domain).mean.revise(old.hter, new.hter)
        revise_habits(memory.habits, contexts, old.hter, new.hter, trusted)
        if trusted:
            for edits, weight in ((old, -1.0), (new, 1.0)):
                count(
                    memory,
                    source,
                    edits.post_edit,
                    keys,
                    sums,
                    word_targets(mt, edits.post_edit, edits.bad),
                    p,
                    weight,
                )
            erase(memory.ring, contexts[USER], contexts[PAIR])
            remember(memory.postings, memory.ring, contexts, source, mt, new.post_edit, new.bad, new.hter)
        self.version += 1

    def forget(self, user: str) -> None:
        erase(self.memory.ring, user_key(self.editors.salt(user)))
        self.editors.forget(user)
        self.version += 1

    def limit(self, max_bytes: int) -> None:
        """Caps the edit memory. It must be called before the model learns."""
        if max_bytes != self.max_bytes:
            self.memory, self.max_bytes = with_room(self.memory, max_bytes, 0), max_bytes
            self.version += 1

    def read(self, example: Example) -> Reading:
        if example.reading is None or example.reading.version != self.version:
            example.reading = self._read_as(self.editors.salt(example.context.user), example)
        return example.reading

    def _read_as(self, salt: int, example: Example) -> Reading:
        names: Any = (salt, *_hashes(*example.context[1:]))
        texts, blended = (example.source, example.mt, example.reference), None
        work, cdf, summary, approved = shared.predict(
            self.memory, self.networks, self.moments, self.level, names, *texts
        )
        if example.base:
            habit = float(work[2][USER_HTER])
            blended = self._blend(example.base).predict(example.base, work[-1][0], cdf, approved, habit)
            cdf = blended.cdf
            summary = shared.summary_of(blended.p, blended.cdf, summary[1][2], self.level)
        return Reading(
            self.version, work, summary[1], self._estimate(example, cdf, summary, approved), blended
        )

    def _estimate(self, example: Example, cdf: Array, summary: shared.Summary, approved: bool) -> Estimate:
        p_bad, x, median, (low, high) = summary
        learners = self.editors.experts(*example.context[:2]).predict(x, median)
        interval = min(low, learners[0]), max(high, learners[0])
        return Estimate(learners, Detail(cdf, interval, p_bad, self.tag_threshold, approved))

    def _blend(self, base: BaseScores) -> Blend:
        return self.blends.get(base.model) or Blend.after(self.learned, base)

    def _learn_blend(self, base: BaseScores, blended: Blended, edits: Edits) -> None:
        blend = self._blend(base)
        blend.learn(blended, edits)
        others = [item for item in self.blends.items() if item[0] != base.model]
        self.blends = dict([*others, (base.model, blend)][-MAX_BLENDS:])

    def _make_room(self, example: Example, edits: Edits) -> None:
        words = max(len(example.source), len(example.mt), len(edits.post_edit))
        self.memory = with_room(self.memory, self.max_bytes, words)
