"""The 17 baseline features of QuEst (Specia et al. 2013), from the shard's own corpus."""

import numpy as np

from liveqe.compiled import Array, kernel
from liveqe.online.memory.aligner import band_start
from liveqe.online.memory.corpus import Evidence
from liveqe.text.scanner import LENGTH, PUNCTUATION, SHAPE, WORD

FEATURES = 17
(
    SOURCE_TOKENS, TARGET_TOKENS, SOURCE_TOKEN_LENGTH, SOURCE_LOG_PROBABILITY, TARGET_LOG_PROBABILITY,
    TARGET_OCCURRENCES, TRANSLATIONS, RARE_WORD_TRANSLATIONS, RARE, _, _, FREQUENT, _, _, SEEN,
    SOURCE_PUNCTUATION, TARGET_PUNCTUATION,
) = range(FEATURES)  # fmt: skip
FREQUENT_ABOVE = 3


@kernel
def quest_features(source: Array, mt: Array, evidence: Evidence) -> Array:
    """Fixed counts stand in for QuEst's frequency quartiles, which a growing corpus would keep moving."""
    source_counts, mt_counts, (seen_words, pairs, _) = evidence
    x = np.zeros(FEATURES)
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
