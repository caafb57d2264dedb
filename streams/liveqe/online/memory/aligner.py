"""An online word aligner: IBM model 1 with a diagonal prior, trained by one EM step a sentence."""

import numpy as np

from liveqe.compiled import Array, inner, kernel
from liveqe.online.memory.ngrams import COUNTS
from liveqe.online.memory.table import add, read
from liveqe.text.scanner import STEM, WORD, mix

BAND = 48  # the source words that a target word may align to, around the diagonal
MIN_POSTERIOR = 0.04  # less is not stored
UNALIGNED = 0.004


@inner
def band_start(source_words: int, target_words: int, j: int) -> int:
    return max(0, min(source_words - BAND, j * source_words // target_words - BAND // 2))


@kernel
def _keys(source: Array, target: Array) -> Array:
    width = min(BAND, len(source))
    keys = np.empty(len(target) * width, np.int64)
    for j in range(len(target)):
        start = band_start(len(source), len(target), j)
        for k in range(width):
            keys[j * width + k] = mix(source[start + k, WORD], target[j, WORD])
    return keys


FORWARD, BACKWARD, POSTERIOR = range(3)


@kernel
def _links(source: Array, target: Array, source_counts: Array, target_counts: Array, pairs: Array) -> Array:
    """For each target word and source word of its band: t(target|source), t(source|target), the posterior."""
    width = min(BAND, len(source))
    links = np.empty((3, len(target), width), np.float32)
    claimed = np.full(len(source), 1e-3, np.float32)
    for j in range(len(target)):
        start, total = band_start(len(source), len(target), j), UNALIGNED
        for k in range(width):
            i, count = start + k, pairs[j * width + k, 0]
            seen_source, seen_target = (
                max(count, source_counts[i + 1, 0]),
                max(count, target_counts[j + 1, 0]),
            )
            links[FORWARD, j, k], links[BACKWARD, j, k] = count / (seen_source + 1), count / (seen_target + 1)
            alike = 1.0 if source[i, WORD] == target[j, WORD] else 0.3 * (source[i, STEM] == target[j, STEM])
            off_diagonal = abs((i + 0.5) / len(source) - (j + 0.5) / len(target))
            affinity = (count + 0.05) / np.sqrt((seen_source + 1) * (seen_target + 1)) + alike
            links[POSTERIOR, j, k] = score = affinity / (1 + 4 * off_diagonal) ** 2
            total += score
        for k in range(width):
            links[POSTERIOR, j, k] /= total
            claimed[start + k] += links[POSTERIOR, j, k]
    for j in range(len(target)):  # a source word that many claim is worth less to each
        start, total = band_start(len(source), len(target), j), 0.02
        for k in range(width):
            links[POSTERIOR, j, k] /= 0.3 + claimed[start + k]
            total += links[POSTERIOR, j, k]
        for k in range(width):
            links[POSTERIOR, j, k] /= total
    return links


@kernel
def read_links(
    table: Array, source: Array, target: Array, source_counts: Array, target_counts: Array
) -> Array:
    """The counts are `read_ngrams` of the two sentences."""
    return _links(source, target, source_counts, target_counts, read(table, _keys(source, target)))


@kernel
def learn_links(table: Array, source: Array, target: Array, links: Array, weight: float) -> None:
    keys, width = _keys(source, target), links.shape[2]
    amounts = np.empty((len(keys), 1), np.float32)
    for j in range(len(target)):
        for k in range(width):
            posterior = links[POSTERIOR, j, k]
            amounts[j * width + k, 0] = weight * posterior if posterior > MIN_POSTERIOR else 0.0
    add(table, COUNTS, keys, amounts)
