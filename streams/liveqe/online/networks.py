"""The two networks that a shard's streams share, and their starting weights.

The word network turns the memory's features into probabilities. The sentence network turns their summary
into a distribution of HTER.
"""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from liveqe.codec import decode
from liveqe.compiled import Array, inner, kernel
from liveqe.labels.ter import BAD_GAP, BAD_WORD
from liveqe.online.distribution import EDGES, at_most
from liveqe.online.learners.network import Pass, forward, learn, new_network
from liveqe.online.memory.lexicon import TARGETS
from liveqe.online.memory.memory import SENTENCE_FEATURES, WORD_FEATURES
from liveqe.online.memory.signals import put
from liveqe.online.quest import FEATURES

STARTING_WEIGHTS = files("liveqe.online") / "starting-weights.msgpack"
SUMMARY = 6 * TARGETS + 4
WORD_RATE, SENTENCE_RATE = 1.2e-3, 1e-3
WORD_SHAPE = (WORD_FEATURES, SENTENCE_FEATURES, 32, 16, TARGETS)
SENTENCE_SHAPE = (SUMMARY + FEATURES, SENTENCE_FEATURES, 24, 12, len(EDGES))


@inner
def _logit(p: float) -> float:
    return np.log((p + 0.01) / (1.01 - p))


@kernel
def summarise(p: Array, quest: Array) -> Array:
    """One row: statistics of each of the word network's outputs, and the z-scores of the QuEst features."""
    row, words = np.empty((1, SUMMARY + len(quest)), np.float32), max(1, len(p) - 1)
    total = 0.0
    for target in range(TARGETS):
        count = len(p) if target % 2 else words  # the last row has a gap and a pair, but no word
        mean = squares = highest = 0.0
        lowest = untouched = 1.0
        for j in range(count):
            mean, squares = mean + p[j, target] / count, squares + p[j, target] ** 2 / count
            highest = max(highest, p[j, target])
            lowest = min(lowest, p[j, target])
            untouched *= 1 - p[j, target]
        spread = np.sqrt(max(0.0, squares - mean * mean))
        put(
            row[0],
            6 * target,
            (
                _logit(mean) + 1.5,
                _logit(highest),
                _logit(lowest) / 2 + 1.5,
                5 * spread - 0.6,
                np.log(mean * count + 0.1) - 1,
                3 * untouched,
            ),
        )
        total += mean * (target in (BAD_WORD, BAD_GAP))
    put(row[0], 6 * TARGETS, (5 * total - 1.5, np.log(words) - 2.8, 3 / words, 1.0 * (len(p) == 1)))
    for k in range(len(quest)):
        row[0, SUMMARY + k] = 0.3 * quest[k]
    return row


class Networks(NamedTuple):
    words: Array
    sentence: Array


def untrained() -> Networks:
    return Networks(new_network(WORD_SHAPE, seed=1), new_network(SENTENCE_SHAPE, seed=2))


def starting() -> Networks:
    return decode([_starting_bytes()], Networks)


@cache
def _starting_bytes() -> bytes:
    return STARTING_WEIGHTS.read_bytes()


@kernel
def predict_sentence(networks: Networks, p: Array, sentence: Array, quest: Array) -> tuple[Array, Pass]:
    summary = summarise(p, quest)
    return summary, forward(networks.sentence, SENTENCE_SHAPE, summary, sentence)


@kernel
def predict_words(networks: Networks, words: Array, sentence: Array) -> Pass:
    return forward(networks.words, WORD_SHAPE, words, sentence)


@kernel
def train(
    networks: Networks,
    words: Array,
    sentence: Array,
    quest: Array,
    seen: Pass,
    targets: Array,
    hter: float,
    pace: float,
) -> None:
    """`seen` is from `predict_words`."""
    summary, overall = predict_sentence(networks, seen[0], sentence, quest)
    learn(networks.sentence, SENTENCE_SHAPE, summary, sentence, overall, at_most(hter), SENTENCE_RATE * pace)
    learn(networks.words, WORD_SHAPE, words, sentence, seen, targets, WORD_RATE * pace)
