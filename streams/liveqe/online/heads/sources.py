"""The chance that each word of the source was mistranslated or lost.

As WMT defines it, a source word is BAD if it is aligned to a word of the post-edit that the MT lacks.
"""

from functools import partial
from typing import ClassVar

import msgspec
import numpy as np

from liveqe.compiled import Array, inner, kernel
from liveqe.events import Prediction
from liveqe.labels.alignment import align
from liveqe.labels.ter import BAD_GAP, BAD_WORD
from liveqe.online.evidence import Evidence, Head, Note
from liveqe.online.example import Lesson
from liveqe.online.learners.network import Network, Pass, matrices
from liveqe.online.memory.aligner import band_start
from liveqe.online.signals import each, put, squash
from liveqe.online.starting import pace
from liveqe.online.tagging import BINS, FIRST_THRESHOLD, next_threshold, tagged
from liveqe.online.targets import LOST_WORD
from liveqe.settings import Policy
from liveqe.text.scanner import LENGTH, PUNCTUATION, SHAPE, WORD

SIGNALS = (
    *each("partner", "bad lost gap_before gap_after"),
    *each("covered copied punctuation length"),
    *each("word stem", "seen found fit lost"),
)
WHOLE = ("bad", "no_edit")
COLUMNS, FIRST_OF_LEVEL = len(SIGNALS), SIGNALS.index("word.seen")
HIDDEN, RATE = (8, 8), 4e-3
ALIGNED = 0.3  # the least posterior at which a word of the post-edit blames its source word
_WORK = Note[tuple[Array, Array, Pass]]()


def _starting() -> Network:
    """A source word starts out as doubtful as its translation."""
    network = Network.blank(SIGNALS, WHOLE, HIDDEN, ("bad",), seed=0)
    matrices(network.values[0], network.shape)[0][SIGNALS.index("partner.bad"), HIDDEN[0]] = 1
    return network


class Sources(Head):
    name: ClassVar = "sources"

    network: Network = msgspec.field(default_factory=_starting)
    counts: Array = msgspec.field(default_factory=partial(np.zeros, (BINS, 2)))
    threshold: float = FIRST_THRESHOLD

    def connect(self, word_signals: tuple[str, ...], sentence_signals: tuple[str, ...]) -> None:
        self.network = self.network.connected(SIGNALS, WHOLE)

    def read(self, evidence: Evidence) -> None:
        example, (seen, pairs, posterior, _) = evidence.example, evidence.alignment
        rows, whole = _signals(
            example.source, example.mt, seen, pairs, posterior, evidence.p_bad, evidence.p, evidence.cdf
        )
        evidence.notes[_WORK] = rows, whole, self.network.forward(rows, whole)

    def answer(self, evidence: Evidence, policy: Policy, prediction: Prediction) -> None:
        """Post-edits seldom show a swapped term, so the meaning check's doubt is added to what they teach."""
        example, p = evidence.example, evidence.notes[_WORK][2][0]
        if len(evidence.harm):
            p = p[:-1] + (1 - p[:-1]) * evidence.harm[:, None].astype(p.dtype)
        prediction.source_words, _ = tagged(example.segment.source, example.source, p, self.threshold)

    def learn(self, evidence: Evidence, lesson: Lesson) -> None:
        if lesson.trusted:
            example, (rows, whole, seen) = evidence.example, evidence.notes[_WORK]
            bad = source_tags(len(example.source), example.mt, lesson.edits.post_edit, lesson.posterior)
            self.network.learn(rows, whole, seen, bad, RATE * pace(evidence.learned, lesson.weight))
            self.threshold = next_threshold(self.counts, seen[0], bad)


@kernel
def source_tags(words: int, mt: Array, post_edit: Array, posterior: Array) -> Array:
    """A row for each source word, and one for the end. `posterior` aligns the post-edit with the source."""
    edited, offered = post_edit[:, WORD].copy(), mt[:, WORD].copy()
    partner, bad = align(edited, offered)[1], np.zeros((words + 1, 1), np.float32)
    for j in range(len(edited)):
        start = band_start(words, len(edited), j)
        if partner[j] < 0 or offered[partner[j]] != edited[j]:
            for k in range(posterior.shape[1]):
                bad[start + k, 0] = max(bad[start + k, 0], posterior[j, k] > ALIGNED)
    return bad


@inner
def _logit(p: float) -> float:
    return np.log((p + 0.002) / (1.002 - p))


@kernel
def _signals(
    source: Array, mt: Array, seen: Array, pairs: Array, posterior: Array, p_bad: Array, p: Array, cdf: Array
) -> tuple[Array, Array]:
    """A word's partner is the MT's words, each as far as it is aligned to it. The last row is the end's."""
    words, mean = len(source), 0.0 if len(mt) else 1.0
    rows, whole = np.zeros((words + 1, COLUMNS), np.float32), np.empty(2, np.float32)
    for j in range(len(mt)):
        start, mean = band_start(words, len(mt), j), mean + p_bad[j, BAD_WORD] / len(mt)
        partner = p_bad[j, BAD_WORD], p[j, LOST_WORD], p_bad[j, BAD_GAP], p_bad[j + 1, BAD_GAP]
        for k in range(posterior.shape[1]):
            row, share = rows[start + k], posterior[j, k]
            for n in range(4):
                row[n] += share * partner[n]
            row[4], row[5] = row[4] + share, max(row[5], source[start + k, WORD] == mt[j, WORD])
            for level in range(2):
                at = FIRST_OF_LEVEL + 4 * level
                row[at + 1] += pairs[level, j, k]
                row[at + 2] += share * pairs[level, j, k]
    for i in range(words):
        row = rows[i]
        for n in range(4):
            row[n] = _logit((row[n] + 0.1 * mean) / (row[4] + 0.1))
        put(row, 4, (np.log(row[4] + 0.1), 1.0 * row[5], 1.0 * (source[i, SHAPE] == PUNCTUATION)))
        row[7] = 6 * squash(source[i, LENGTH]) - 2
        for level in range(2):
            at, known = FIRST_OF_LEVEL + 4 * level, 1.0 * squash(seen[level, i])
            found, fit = row[at + 1] / (seen[level, i] + 1), row[at + 2] / (seen[level, i] + 1)
            lost = 3 * known * max(0.0, 1 - 3 * found)  # familiar, yet none of its translations is here
            put(
                row,
                at,
                (3 * known - 1, 2 * np.sqrt(min(1.0, found)) - 1, 2 * np.sqrt(min(1.0, fit)) - 1, lost),
            )
    rows[words, 0], whole[0], whole[1] = -8, _logit(mean), _logit(cdf[0]) / 2
    return rows, whole
