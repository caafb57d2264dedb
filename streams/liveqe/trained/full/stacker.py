"""Linear models over the members' predictions, for words, gaps and HTER."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit
lazy from sklearn.linear_model import LogisticRegression, Ridge

from liveqe.compiled import Array
from liveqe.trained.samples import Labelled, Scores

WORD_PENALTY = 333  # on standardised features
SENTENCE_PENALTY = 30.0


class Evidence(NamedTuple):
    """The members' values for each word and the end, and their HTERs."""

    words: Array
    hters: Array


def _in_context(evidence: Evidence) -> Array:
    """Each position's values, those of its neighbours, and the sentence's."""
    x = evidence.words
    around = np.pad(x, ((1, 1), (0, 0)))
    whole = np.broadcast_to(np.append(x.mean(0), evidence.hters), (len(x), x.shape[1] + len(evidence.hters)))
    return np.column_stack([x, around[:-2], around[2:], whole, np.arange(len(x)) == len(x) - 1])


def _of_sentence(evidence: Evidence, words: Array, gaps: Array) -> Array:
    """First the paper's estimate: the share of BAD words."""
    count = max(1, len(words))
    return np.array([expit(words).sum() / count, expit(gaps).sum() / count, np.log(count), *evidence.hters])


def _apply(weights: Array, x: Array) -> Array:
    return x @ weights[:-1] + weights[-1]


def _fitted(x: Array, y: Array, classes: bool) -> Array:
    """The weights and, last, the bias."""
    if len(np.unique(y)) < 2:
        return np.append(np.zeros(x.shape[1]), 0.0)
    mean, spread = x.mean(0), x.std(0) + 1e-6
    model = (
        LogisticRegression(alpha=WORD_PENALTY, solver="newton-cholesky")
        if classes
        else Ridge(SENTENCE_PENALTY)
    )
    weights = model.fit((x - mean) / spread, y).coef_.ravel() / spread
    return np.append(weights, model.intercept_ - mean @ weights)


class Stacker(NamedTuple):
    words: Array
    gaps: Array
    sentence: Array

    def score(self, evidence: Evidence) -> Scores:
        words, gaps = self._logits(evidence)
        return Scores(words, gaps, float(_apply(self.sentence, _of_sentence(evidence, words, gaps))))

    @classmethod
    def fit(cls, evidence: Sequence[Evidence], rows: Sequence[Labelled]) -> Stacker:
        contexts = list(map(_in_context, evidence))
        with_gaps = [(x, row.gaps) for x, row in zip(contexts, rows, strict=True) if row.gaps is not None]
        words = _fitted(
            np.vstack([x[:-1] for x in contexts]), np.concatenate([row.bad for row in rows]), True
        )
        gaps = _fitted(np.vstack([x for x, _ in with_gaps]), np.concatenate([y for _, y in with_gaps]), True)
        partial = cls(words, gaps, np.zeros(0))
        sentences = np.array([_of_sentence(each, *partial._logits(each)) for each in evidence])
        return cls(words, gaps, _fitted(sentences, np.array([row.hter for row in rows]), False))

    def _logits(self, evidence: Evidence) -> tuple[Array, Array]:
        x = _in_context(evidence)
        return _apply(self.words, x[:-1]), _apply(self.gaps, x)
