"""Whether each word translates the source, and in the right place, by the shard's word aligner."""

from functools import partial
from typing import ClassVar

import msgspec
import numpy as np

from liveqe.compiled import Array, inner, kernel, nested
from liveqe.online.evidence import NOTHING, Block, Evidence
from liveqe.online.example import Lesson
from liveqe.online.memory.aligner import LEVELS, NEW_PAIRS, ONE, Alignment, align, band_start, count_alignment
from liveqe.online.memory.dependability import KEEP, NEW_RECORDS, count_dependability
from liveqe.online.memory.table import grown, has_room, limited, new_table
from liveqe.online.signals import at, each, put, squash
from liveqe.text.scanner import SHAPE, STEM, WORD

_PLACEMENT = (
    "copied posterior jump_before jump_after off_diagonal follows is_followed shares_source "
    "source_pair_seen source_surprise source_covered same_shape"
)
_TRANSLATION = (
    "best supported expected best_back mass_back seen "
    "source_lost left_lost right_lost all_lost source_best source_seen"
)
PLACEMENT, PER_LEVEL = len(_PLACEMENT.split()), len(_TRANSLATION.split())
_UNKNOWN = Alignment._make(
    [*(np.empty((0,) * rank, np.float32) for rank in (2, 3, 2)), np.empty(0, np.int64)]
)


class Adequacy(Block):
    name: ClassVar = "adequacy"
    share: ClassVar = 0.21
    word_signals: ClassVar = (*each(_PLACEMENT), *each("word stem", _TRANSLATION))

    pairs: Array = msgspec.field(default_factory=partial(new_table, 1))
    dependable: Array = msgspec.field(default_factory=partial(new_table, len(KEEP)))

    def recall(self, evidence: Evidence) -> tuple[Array, Array]:
        evidence.translations = self.pairs, self.dependable
        alignment, rows, evidence.aligned = _recall(
            self.pairs, evidence.example.source, evidence.example.mt, evidence.source_ngrams
        )
        evidence.alignment = Alignment(*alignment)
        return rows, NOTHING

    def learn(self, evidence: Evidence, lesson: Lesson) -> None:
        if lesson.trusted:
            known = _UNKNOWN if lesson.changed else evidence.alignment
            lesson.posterior = self._count(evidence.example.source, lesson.edits.post_edit, known, 1.0)

    def revise(self, evidence: Evidence, old: Lesson, new: Lesson) -> None:
        for lesson, weight in ((old, -1.0), (new, 1.0)) if old.trusted else ():
            self._count(evidence.example.source, lesson.edits.post_edit, _UNKNOWN, weight, False)

    def study(self, source: Array, target: Array, contexts: Array) -> None:
        self._count(source, target, _UNKNOWN, 1.0)

    def limit(self, max_bytes: int) -> None:
        self.pairs, self.dependable = (
            limited(self.pairs, 2 * max_bytes // 3),
            limited(self.dependable, max_bytes // 3),
        )

    def _count(
        self, source: Array, target: Array, known: Alignment, weight: float, first: bool = True
    ) -> Array:
        """Returns the posterior. Only a `first` version counts towards the words' dependability."""
        while (
            found := _try_count(self.pairs, self.dependable, source, target, known, weight, first)
        ) is None:
            words = len(source) + len(target)
            self.pairs = grown(self.pairs, NEW_PAIRS * words)
            self.dependable = grown(self.dependable, NEW_RECORDS * words)
        return found


@kernel
def _recall(table: Array, source: Array, mt: Array, source_ngrams: Array) -> tuple[Alignment, Array, Array]:
    alignment = align(table, source, mt)
    rows, aligned = adequacy(source, mt, source_ngrams, alignment)
    return alignment, rows, aligned


@kernel
def _try_count(
    pairs: Array,
    dependable: Array,
    source: Array,
    target: Array,
    known: Alignment,
    weight: float,
    first: bool,
) -> Array | None:
    words = len(source) + len(target)
    if not (has_room(pairs, NEW_PAIRS * words) and has_room(dependable, NEW_RECORDS * words)):
        return None
    alignment = known if len(known.keys) else align(pairs, source, target)
    if first:
        count_dependability(dependable, source, target, alignment)
    count_alignment(pairs, alignment, weight)
    return alignment.posterior


@inner
def _overlap(posterior: Array, words: int, j: int, step: int) -> float:
    """The chance that word j is aligned `step` source words after the word before it."""
    count, width = posterior.shape
    if not 0 < j < count:
        return float(posterior[0, 0] if j == 0 else posterior[-1, -1]) if step and posterior.size else 0.0
    shift, total = band_start(words, count, j - 1) - band_start(words, count, j) + step, np.float32(0)
    for k in range(max(0, -shift), min(width, width - shift)):
        total += posterior[j - 1, k] * posterior[j, k + shift]
    return float(total)


@inner
def _signed(jump: int) -> float:
    return 2.0 * np.sign(jump) * squash(abs(jump))


@nested
def _translation(
    rows: Array, source: Array, mt: Array, alignment: Alignment, aligned: Array, level: int
) -> None:
    """How well the word and its source word go together, as words or as stems."""
    seen, pairs, posterior = alignment.seen[level], alignment.pairs[level], alignment.posterior
    words, first, column = len(source), PLACEMENT + level * PER_LEVEL, LEVELS[level]
    per_source = np.empty(words + 1, np.float32)
    found = np.zeros(words + 1, np.float32)
    likeliest = np.zeros(words + 1, np.float32)
    for i in range(words):
        per_source[i] = ONE / (seen[i] + ONE)
    for j in range(len(mt)):
        start, repeats = band_start(words, len(mt), j), 0
        best = expected = supported = strongest = mass = np.float32(0)
        for k in range(pairs.shape[1]):
            i = start + k
            p = min(ONE, pairs[j, k] * per_source[i])
            best, expected, supported = max(best, p), expected + p, supported + p * posterior[j, k]
            strongest, mass = max(strongest, pairs[j, k]), mass + pairs[j, k]
            found[i], likeliest[i] = found[i] + p, max(likeliest[i], p)
        for other in range(max(0, j - 32), min(len(mt), j + 32)):
            repeats += mt[other, column] == mt[j, column]
        per_target = 1 / (seen[words + j] + 1)
        k = put(
            rows[j],
            first,
            (np.sqrt(1.0 * best), np.sqrt(1.0 * supported), np.log((expected + 0.02) / repeats) / 2 + 0.5),
        )
        put(
            rows[j],
            k,
            (
                np.sqrt(min(1.0, strongest * per_target)),
                min(1.5, mass * per_target),
                2.0 * squash(seen[words + j]) - 1,
            ),
        )
    lost = 0.0
    for i in range(words):
        found[i] = squash(seen[i]) * max(0.0, 1 - 2 * found[i])  # familiar, yet not translated
        lost += found[i] / words
    for j in range(len(rows)):
        i = aligned[j]
        k = put(
            rows[j], first + 6, (2.0 * found[i], 2.0 * found[i - 1], 2.0 * found[min(i + 1, words)], 4 * lost)
        )
        put(rows[j], k, (np.sqrt(1.0 * likeliest[i]) - 0.5, 2.0 * squash(seen[i]) - 1 if i < words else 0.0))


@kernel
def adequacy(source: Array, mt: Array, source_ngrams: Array, alignment: Alignment) -> tuple[Array, Array]:
    """The signals, and the source word that each word is aligned to."""
    posterior = alignment.posterior
    words = len(source)
    rows = np.zeros((len(mt) + 1, PLACEMENT + 2 * PER_LEVEL), np.float32)
    aligned = np.full(len(mt) + 1, words)
    covered = np.zeros(words + 1)
    for j in range(len(mt) if words else 0):
        start, best, alike = band_start(words, len(mt), j), 0, 0.0
        for k in range(posterior.shape[1]):
            i = start + k
            best = k if posterior[j, k] > posterior[j, best] else best
            alike = max(
                alike, 1.0 if source[i, WORD] == mt[j, WORD] else 0.5 * (source[i, STEM] == mt[j, STEM])
            )
            covered[i] += posterior[j, k]
        aligned[j], rows[j, 0], rows[j, 1] = start + best, alike, posterior[j, best]
    for j in range(len(rows)):
        i, before, after = aligned[j], aligned[j - 1] if j else -1, aligned[min(j + 1, len(mt))]
        k = put(
            rows[j],
            2,
            (
                _signed(i - before - 1),
                _signed(after - i - 1),
                2 * abs(i / max(1, words) - j / max(1, len(mt))),
            ),
        )
        k = put(
            rows[j],
            k,
            (
                2 * _overlap(posterior, words, j, 1) - 1,
                2 * _overlap(posterior, words, j + 1, 1) - 1,
                2 * _overlap(posterior, words, j, 0),
            ),
        )
        k = put(rows[j], k, (2.0 * squash(source_ngrams[i + 1, 1]), source_ngrams[i + 1, -1] / 4.0 - 1.2))
        put(rows[j], k, (min(covered[i], 3.0) - 1, 1.0 * (at(source, i, SHAPE) == at(mt, j, SHAPE))))
    for level in range(len(LEVELS)):
        _translation(rows, source, mt, alignment, aligned, level)
    return rows, aligned
