"""The model that a shard's streams share, from tokens to distribution, as one compiled call each way.

A call from Python costs more than most of the steps inside, so the steps are joined here.
"""

import numpy as np

from liveqe.compiled import Array, kernel
from liveqe.online.calibration import interval, next_threshold
from liveqe.online.distribution import monotone, quantile
from liveqe.online.learners.network import Pass
from liveqe.online.learners.scaler import scale
from liveqe.online.memory.habits import context_keys, learn_habits
from liveqe.online.memory.lexicon import word_targets
from liveqe.online.memory.memory import Memory, count, lacks_room, recall
from liveqe.online.memory.sentences import remember
from liveqe.online.networks import Networks, predict_sentence, predict_words, train
from liveqe.online.quest import TARGET_TOKENS

DIGITS = 4
_ROUNDED = np.arange(10**DIGITS + 1) / 10**DIGITS  # a kernel's own division would not print as short

# What learning needs: the contexts, `recall`'s first five results, and the word network's pass.
Work = tuple[Array, Array, Array, Array, Array, Array, Pass]


# What is published: P(BAD) of the words and gaps, the experts' features, the median and the interval.
Summary = tuple[Array, Array, float, tuple[float, float]]


@kernel
def summary_of(p: Array, cdf: Array, length: float, level: float) -> Summary:
    median, p_bad, x = quantile(cdf, 0.5), np.empty((2, len(p))), np.empty(3)
    for j in range(len(p)):
        for k in range(2):
            p_bad[k, j] = _ROUNDED[int(p[j, k] * 10**DIGITS + 0.5)]
    x[0], x[1], x[2] = 2 * median - 0.5, cdf[0] - 0.2, length
    return p_bad, x, median, interval(cdf, level)


@kernel
def predict(
    memory: Memory, networks: Networks, moments: Array, level: float,
    names: tuple[int, int, int, int, int], source: Array, mt: Array, reference: Array,
) -> tuple[Work, Array, Summary, bool]:  # fmt: skip
    """The work, the distribution, their summary, and whether the translation has been approved."""
    contexts = context_keys(names, source, mt)
    words, sentence, quest, keys, sums, approved = recall(memory, source, mt, reference, contexts)
    seen, scaled = predict_words(networks, words, sentence), scale(moments, quest, False)
    cdf = monotone(predict_sentence(networks, seen[0], sentence, scaled)[1][0][0])
    work = contexts, words, sentence, quest, keys, sums, seen
    return work, cdf, summary_of(seen[0], cdf, 0.3 * scaled[TARGET_TOKENS], level), approved


@kernel
def learn(
    memory: Memory, networks: Networks, moments: Array, tag_counts: Array, work: Work, published: Array,
    source: Array, mt: Array, post_edit: Array, bad: Array, hter: float, pace: float,
) -> float:  # fmt: skip
    """Returns the new tag threshold, or -1 with nothing learned if the memory must grow first."""
    if lacks_room(memory, max(len(source), len(mt), len(post_edit))):
        return -1.0
    contexts, words, sentence, quest, keys, sums, seen = work
    targets = word_targets(mt, post_edit, bad)
    train(networks, words, sentence, scale(moments, quest, True), seen, targets, hter, pace)
    count(memory, source, post_edit, keys, sums, targets, seen[0], 1.0)
    remember(memory.postings, memory.ring, contexts, source, mt, post_edit, bad, hter)
    learn_habits(memory.habits, contexts, hter, True)
    return next_threshold(tag_counts, published, bad)
