"""The 17 baseline features of QuEst (Specia et al. 2013), from the shard's own corpus."""

from functools import partial
from typing import ClassVar

import msgspec
import numpy as np

from liveqe.compiled import Array, kernel
from liveqe.online.evidence import NOTHING, Block, Evidence, Note
from liveqe.online.example import Lesson
from liveqe.online.learners.scaler import new_moments, scale
from liveqe.online.memory.aligner import Alignment, band_start
from liveqe.online.signals import each
from liveqe.text.scanner import LENGTH, PUNCTUATION, SHAPE, WORD

FEATURES = 17
(
    SOURCE_TOKENS, TARGET_TOKENS, SOURCE_TOKEN_LENGTH, SOURCE_LOG_PROBABILITY, TARGET_LOG_PROBABILITY,
    TARGET_OCCURRENCES, TRANSLATIONS, RARE_WORD_TRANSLATIONS, RARE, _, _, FREQUENT, _, _, SEEN,
    SOURCE_PUNCTUATION, TARGET_PUNCTUATION,
) = range(FEATURES)  # fmt: skip
FREQUENT_ABOVE = 3
SCALE = 0.3  # of the z-scores, which brings them to the size of the other signals
_FEATURES = Note[Array]()


class Quest(Block):
    name: ClassVar = "quest"
    sentence_signals: ClassVar = (
        *each("source_tokens target_tokens source_token_length source_surprise target_surprise"),
        *each("target_occurrences translations rare_word_translations"),
        *each("rare frequent", "words pairs triples"),
        *each("seen source_punctuation target_punctuation"),
    )

    moments: Array = msgspec.field(default_factory=partial(new_moments, FEATURES))

    def recall(self, evidence: Evidence) -> tuple[Array, Array]:
        example = evidence.example
        evidence.notes[_FEATURES], row = _recall(
            self.moments,
            example.source,
            example.mt,
            evidence.source_ngrams,
            evidence.mt_ngrams,
            evidence.alignment,
        )
        return NOTHING, row

    def learn(self, evidence: Evidence, lesson: Lesson) -> None:
        if lesson.trusted:
            scale(self.moments, evidence.notes[_FEATURES], True)


@kernel
def _recall(
    moments: Array, source: Array, mt: Array, source_counts: Array, mt_counts: Array, alignment: Alignment
) -> tuple[Array, Array]:
    x = quest_features(source, mt, source_counts, mt_counts, alignment)
    scores, row = scale(moments, x, False), np.empty(FEATURES, np.float32)
    for k in range(FEATURES):
        row[k] = SCALE * scores[k]
    return x, row


@kernel
def quest_features(
    source: Array, mt: Array, source_counts: Array, mt_counts: Array, alignment: Alignment
) -> Array:
    """Fixed counts stand in for QuEst's frequency quartiles, which a growing corpus would keep moving."""
    x, seen_words, pairs = np.zeros(FEATURES), alignment.seen, alignment.pairs
    x[SOURCE_TOKENS], x[TARGET_TOKENS] = len(source), len(mt)
    likeliest = np.zeros(len(source))
    types = 0
    for j in range(len(mt)):
        x[TARGET_LOG_PROBABILITY] -= mt_counts[j + 1, -1]
        x[TARGET_PUNCTUATION] += mt[j, SHAPE] == PUNCTUATION
        first = 0
        while mt[first, WORD] != mt[j, WORD]:
            first += 1
        types += first == j
        start = band_start(len(source), len(mt), j)
        for k in range(pairs.shape[2]):
            likeliest[start + k] = max(likeliest[start + k], pairs[0, j, k] / (seen_words[0, start + k] + 1))
    x[TARGET_OCCURRENCES] = len(mt) / max(1, types)
    for i in range(len(source)):
        seen = source_counts[i + 1, 0]
        # As many equally likely translations as would give the one in this MT its probability.
        translations = np.log(min(seen + 1, 1 / (likeliest[i] + 1e-3)))
        x[SOURCE_TOKEN_LENGTH] += source[i, LENGTH] / len(source)
        x[SOURCE_LOG_PROBABILITY] -= source_counts[i + 1, -1]
        x[TRANSLATIONS] += translations / len(source)
        x[RARE_WORD_TRANSLATIONS] += translations / np.sqrt(1 + seen) / len(source)
        x[SEEN] += (seen > 0) / len(source)
        x[SOURCE_PUNCTUATION] += source[i, SHAPE] == PUNCTUATION
        for n in range(min(3, i + 1)):
            x[RARE + n] += (0 < source_counts[i + 1, n] <= 1) / (len(source) - n)
            x[FREQUENT + n] += (source_counts[i + 1, n] > FREQUENT_ABOVE) / (len(source) - n)
    return x
