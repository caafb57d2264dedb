"""Weighs a base model's scores against the shard's own, by logistic regressions that learn online.

The shared model never sees the base model, so it keeps all that it has learned when that is swapped.
"""

from typing import ClassVar, NamedTuple

import msgspec
import numpy as np

from liveqe.compiled import Array
from liveqe.labels.ter import BAD_GAP, BAD_WORD, Edits
from liveqe.online.distribution import EDGES, monotone
from liveqe.online.evidence import Evidence, Head
from liveqe.online.example import BaseScores, Lesson

PRIOR = 40.0  # the curvature of the first weights, which keeps early steps small
KEEP = 0.999  # the weight that evidence keeps with each later post-edit
EQUAL_AT = 1_500  # post-edits, around which the first weights shift from the base model to the shard's own
SHARPNESS = 7.5  # of the distribution around the base model's HTER, on a square-root scale
MAX_BLENDS = 4
_ROOTS = np.sqrt(EDGES + 0.02)


def _logit(p: Array) -> Array:
    return np.log((p + 1e-3) / (1 + 1e-3 - p))


class Logistic(msgspec.Struct):
    """Takes one Newton step for each batch."""

    weights: Array
    curvature: Array

    @classmethod
    def starting_at(cls, *weights: float) -> Logistic:
        return cls(np.array(weights, float), np.zeros((len(weights), len(weights))))

    def predict(self, x: Array) -> Array:
        return 1 / (1 + np.exp(-np.clip(x @ self.weights, -15, 15)))

    def learn(self, x: Array, y: Array) -> None:
        p = self.predict(x)
        self.curvature = KEEP * self.curvature + (x.T * (p * (1 - p) + 0.01)) @ x
        self.weights -= np.linalg.solve(self.curvature + PRIOR * np.eye(x.shape[1]), (p - y) @ x)


class Blended(NamedTuple):
    """`p` has a column for the words and one for the gaps. `inputs` are those of the three regressions."""

    p: Array
    cdf: Array
    inputs: tuple[Array, Array, Array]


class Blend(msgspec.Struct):
    words: Logistic
    gaps: Logistic
    sentence: Logistic

    @classmethod
    def after(cls, learned: int, base: BaseScores) -> Blend:
        """The first weights, in a shard that has learned so many post-edits."""
        own = 0.15 + 0.45 * learned / (learned + EQUAL_AT)
        shares = own, 1.05 - own, 0.5, -0.3, 0.0  # an approved translation is the shard's to judge
        return cls(
            Logistic.starting_at(*shares, 0.0),
            Logistic.starting_at(*(shares if base.gaps else (1.0, 0.0, 0.0, 0.0, 0.0)), 0.0),
            Logistic.starting_at(*shares, 0.0, 0.0, 0.0),
        )

    def predict(self, base: BaseScores, p: Array, cdf: Array, approved: bool, habit: float) -> Blended:
        """`p` and `cdf` are the shared model's. `habit` is how much more than others the editor changes."""

        def inputs(own: Array, other: Array, *more: Array | float) -> Array:
            return np.column_stack(
                np.broadcast_arrays(own, other, approved * own, approved * other, 1.0, *more)
            )

        words = _logit(np.array(base.words))
        gaps = _logit(np.array(base.gaps)) if base.gaps else np.append(words, 0.0)
        x = inputs(_logit(p[:-1, BAD_WORD]), words, habit), inputs(_logit(p[:, BAD_GAP]), gaps, habit)
        blended = np.column_stack([np.append(self.words.predict(x[0]), 0.0), self.gaps.predict(x[1])])
        spread = SHARPNESS * (_ROOTS - np.sqrt(base.hter))
        whole = inputs(_logit(cdf), spread, habit, EDGES == 0, 2 * _ROOTS - 1)
        return Blended(
            blended.astype(p.dtype), monotone(self.sentence.predict(whole[None]).astype(p.dtype)), (*x, whole)
        )

    def learn(self, blended: Blended, edits: Edits) -> None:
        words, gaps, whole = blended.inputs
        self.words.learn(words, edits.bad[:-1, BAD_WORD])
        self.gaps.learn(gaps, edits.bad[:, BAD_GAP])
        self.sentence.learn(whole, edits.hter <= EDGES)


class Blends(Head):
    name: ClassVar = "blend"

    blends: dict[str, Blend] = {}  # by family, so that one outlasts a swap; the last used last

    def read(self, evidence: Evidence) -> None:
        if base := evidence.example.base:
            blend = self.blends.get(base.family) or Blend.after(evidence.learned, base)
            blended = blend.predict(base, evidence.p, evidence.cdf, evidence.approved, evidence.habit)
            evidence.notes[self.name], evidence.p_bad, evidence.cdf = (blend, blended), blended.p, blended.cdf

    def learn(self, evidence: Evidence, lesson: Lesson) -> None:
        if (base := evidence.example.base) and lesson.trusted:
            blend, blended = evidence.notes[self.name]
            blend.learn(blended, lesson.edits)
            others = [item for item in self.blends.items() if item[0] != base.family]
            self.blends = dict([*others, (base.family, blend)][-MAX_BLENDS:])
