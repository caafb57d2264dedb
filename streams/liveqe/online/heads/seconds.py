"""How long this editor will take. The logarithm of the time is linear in a few signals, with weights that
all share, each editor's own deviations from them, and a hashed weight for each word.
"""

from functools import partial
from typing import ClassVar

import msgspec
import numpy as np

from liveqe.compiled import Array, inner, kernel
from liveqe.events import Prediction
from liveqe.online.evidence import Evidence, Head, Note
from liveqe.online.example import Lesson
from liveqe.online.heads.expected import MEAN
from liveqe.online.learners.ratio import Ratio
from liveqe.online.memory.table import grown, has_room, limited, new_table, put_in, read
from liveqe.online.signals import put, squash
from liveqe.online.targets import LOST_WORD
from liveqe.online.times import counted, surprise
from liveqe.settings import Policy
from liveqe.text.scanner import LENGTH, PUNCTUATION, SHAPE, WORD

# Each signal's first weight. With no times, 15 words and 3 edits take 45 s, or 1,200 words an hour.
FIRST = {
    "constant": 3.6, "words": 0.6, "edits": 0.35, "no_edit": 0.0, "letters": 0.2, "growth": 0.0, "lost": 0.0,
    "lost_letters": 0.0, "rare_words": 0.0, "rare_pairs": 0.0, "jumps": 0.0, "hashed": 0.7,
}  # fmt: skip
WIDTH = len(FIRST)
# The variances of a weight and of the constant at first, and what the constant's gains with each post-edit.
SHARED, OWN = (0.08, 0.25, 1e-6), (0.008, 0.15, 2e-6)
NOISE = 0.5  # the variance of a time's logarithm
SKEW, PRIOR = 1.2, 2_000  # the mean time over the typical one at first, and the seconds that this counts for
WORD_RATE, WORD_PRIOR = 0.4, 20
KEEP = np.ones(2, np.float32)  # of a word's count and its weight
Inputs = tuple[Array, Array, Array]  # the words' keys, their sums, and the signals
Times = tuple[
    int, float, float
]  # the source's words, and the typical time by the shared weights and the editor's
_INPUTS, TIMES = Note[Inputs](), Note[Times]()


class Pace(msgspec.Struct):
    """A Kalman filter: row 0 holds the weights, and the rest is their covariance."""

    filter: Array
    skew: Ratio = msgspec.field(default_factory=Ratio)

    @classmethod
    def new(cls, weights: list[float], variances: tuple[float, float, float]) -> Pace:
        return cls(np.vstack([weights, np.diag([variances[1]] + [variances[0]] * (WIDTH - 1))]))


_BLANK = Pace.new([0.0] * WIDTH, OWN)


class Seconds(Head):
    """A revised post-edit leaves the time as it was learned."""

    name: ClassVar = "seconds"
    share: ClassVar = 0.01

    shared: Pace = msgspec.field(default_factory=partial(Pace.new, list(FIRST.values()), SHARED))
    editors: dict[int, Pace] = {}
    words: Array = msgspec.field(default_factory=partial(new_table, len(KEEP)))
    anyone: Ratio = msgspec.field(default_factory=Ratio)  # the real times over those of the shared weights

    def read(self, evidence: Evidence) -> None:
        source, mt = evidence.example.source, evidence.example.mt
        own, hter = self.editors.get(evidence.editor, _BLANK), evidence.notes[MEAN]
        evidence.notes[_INPUTS], evidence.notes[TIMES] = _predict(
            self.shared.filter, own.filter, self.words, source, mt, evidence.source_ngrams, evidence.aligned,
            evidence.p, hter, evidence.cdf.item(0),
        )  # fmt: skip

    def answer(self, evidence: Evidence, policy: Policy, prediction: Prediction) -> None:
        words, usual, typical = evidence.notes[TIMES]
        if own := self.editors.get(evidence.editor):
            seconds = typical * own.skew.value(self.shared.skew.value(SKEW, PRIOR), 10 * PRIOR)
        else:
            seconds = usual * self.anyone.value(SKEW, PRIOR)
        prediction.seconds = round(10 * counted(seconds, words)) / 10

    def learn(self, evidence: Evidence, lesson: Lesson) -> None:
        """A time of 0 was not measured."""
        if not lesson.seconds:
            return
        inputs, (words, usual, typical) = evidence.notes[_INPUTS], evidence.notes[TIMES]
        own = self.editors.get(evidence.editor) or self.editors.setdefault(
            evidence.editor, Pace(_BLANK.filter.copy())
        )
        seconds = counted(lesson.seconds, words)
        error = surprise(seconds, typical)
        while not _try_learn(self.shared.filter, own.filter, self.words, inputs, error, lesson.trusted):
            self.words = grown(self.words, len(inputs[0]))
        own.skew.learn(seconds, typical)
        if lesson.trusted:
            self.shared.skew.learn(seconds, typical)
            self.anyone.learn(seconds, usual)

    def forget(self, editor: int) -> None:
        self.editors.pop(editor, None)

    def limit(self, max_bytes: int) -> None:
        self.words = limited(self.words, max_bytes)


@kernel
def _predict(
    shared: Array, own: Array, table: Array, source: Array, mt: Array, ngrams: Array, aligned: Array,
    p: Array, hter: float, no_edit: float,
) -> tuple[Inputs, Times]:  # fmt: skip
    keys = np.empty(len(source) + len(mt), np.int64)
    for i in range(len(keys)):
        keys[i] = source[i, WORD] if i < len(source) else ~mt[i - len(source), WORD]
    sums = read(table, keys)
    x, words, letters, mt_letters = np.empty(WIDTH), 0, 5.0, 5.0
    rare = rare_pairs = lost = lost_letters = jumps = hashed = 0.0
    for i in range(len(source)):
        words, letters = words + (source[i, SHAPE] < PUNCTUATION), letters + source[i, LENGTH]
        rare += (0.5 - squash(ngrams[i + 1, 0])) / len(source)
        rare_pairs += (0.5 - squash(ngrams[i + 1, 1])) / len(source)
    for j in range(len(mt)):
        mt_letters, lost = mt_letters + mt[j, LENGTH], lost + p[j, LOST_WORD]
        lost_letters += p[j, LOST_WORD] * mt[j, LENGTH]
        jumps += (min(4, abs(aligned[j + 1] - aligned[j] - 1)) - 1) / len(mt)
    for i in range(len(sums)):
        hashed += sums[i, 1] / max(np.sqrt(len(sums)), len(sums) / 10)
    edits, lost = hter * max(len(mt), len(source) / 2) + 0.5, lost + 0.3
    k = put(
        x,
        0,
        (
            1.0,
            np.log((words + 1) / 16),
            np.log(edits / 3.5),
            no_edit - 0.2,
            np.log(letters / (words + 1) / 5.5),
        ),
    )
    k = put(x, k, (np.log(mt_letters / letters), np.log(lost / edits), np.log((lost_letters + 2) / lost / 6)))
    put(x, k, (2 * rare, 2 * rare_pairs, jumps, hashed))
    usual = deviation = 0.0
    for k in range(WIDTH):
        usual, deviation = usual + shared[0, k] * x[k], deviation + own[0, k] * x[k]
    return (keys, sums, x), (words, np.exp(usual), np.exp(usual + deviation))


@inner
def _gain(pace: Array, x: Array, gain: Array) -> float:
    """Returns how unsure the weights are about these signals."""
    variance = 0.0
    for i in range(WIDTH):
        for k in range(WIDTH):
            gain[i] += pace[1 + i, k] * x[k]
        variance += gain[i] * x[i]
    return variance


@inner
def _update(pace: Array, gain: Array, error: float, variance: float, drift: float) -> None:
    for i in range(WIDTH):
        pace[0, i] += gain[i] * error / variance
        for k in range(WIDTH):
            pace[1 + i, k] -= gain[i] * gain[k] * (1 / variance)
    pace[1, 0] += drift


@kernel
def _try_learn(shared: Array, own: Array, table: Array, inputs: Inputs, error: float, trusted: bool) -> bool:
    """Each filter takes as much of the error as it was unsure."""
    keys, sums, x = inputs
    if trusted and not has_room(table, len(keys)):
        return False
    gains, amounts = np.zeros((2, WIDTH)), np.empty((len(sums), 2), np.float32)
    variance = NOISE + _gain(shared, x, gains[0]) + _gain(own, x, gains[1])
    if trusted:
        _update(shared, gains[0], error, variance, SHARED[2])
    _update(own, gains[1], error, variance, OWN[2])
    for i in range(len(sums)):
        amounts[i, 0], amounts[i, 1] = (
            1,
            WORD_RATE * error / np.sqrt(len(sums) * (WORD_PRIOR + sums[i, 0])),
        )
    if trusted:
        put_in(table, KEEP, keys, amounts)
    return True
