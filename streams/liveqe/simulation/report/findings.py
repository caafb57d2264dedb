"""Sums over replayed rows, of a size that does not grow with their number."""

import zlib
from collections import Counter, defaultdict
from functools import partial
from typing import NamedTuple

import numpy as np

from liveqe.compiled import Array
from liveqe.engine.engine import Engine
from liveqe.events import Label, PostEdit, Prediction
from liveqe.online.adaptive import Adaptive
from liveqe.simulation.replay import Played
from liveqe.simulation.report.corrections import corrections
from liveqe.text.scanner import PUNCTUATION, SHAPE

RISKS = (0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3)
BINS = 10
MAX_STEPS, MIN_STEP_ROWS = 30, 25  # of a learning curve
MAX_CORRECTIONS = 20_000  # then the rarer half goes
SAMPLES = 3  # for each decision
SAMPLE_WORDS = range(4, 61)
IDLE_ALLOWANCE = 30  # seconds that any segment may take, besides those for its words

Example = tuple[tuple[bool, int], PostEdit, Prediction, Label]  # first, its place in a fixed lottery


class Scope(NamedTuple):
    rows: int
    max_seconds_per_word: float

    @property
    def steps(self) -> int:
        return max(1, min(MAX_STEPS, self.rows // MIN_STEP_ROWS))


class Totals(NamedTuple):
    rows: float
    words: float
    hter: float
    error: float
    timed_rows: float
    seconds: float
    accepted: float
    accepted_words: float
    accepted_seconds: float
    over_limit: float


class Findings:
    """`totals` is by origin, then by editor, domain and engine.

    Only MT counts in the last three and in `by_risk`.
    """

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.totals: dict[tuple[str, str], Array] = defaultdict(partial(np.zeros, len(Totals._fields)))
        self.by_risk = np.zeros((len(RISKS), 3))  # accepted rows, their words, and those over the limit
        self.curves = np.zeros((scope.steps, 1 + len(Adaptive.learners)))  # rows, and each learner's error
        self.calibration = np.zeros((3, BINS, 3))  # of HTER, p_no_edit and p_bad: cases, predicted, real
        self.corrections: Counter[tuple[str, str]] = Counter()
        self.examples: dict[str, list[Example]] = defaultdict(list)
        self.repeats = 0

    def add(self, played: Played, engine: Engine) -> None:
        row, prediction, label = played.turn.row, played.prediction, played.label
        if label is None or played.explained is None:
            return
        if label.prediction_id != prediction.prediction_id:
            self.repeats += 1
            return
        origin, (learners, acceptable) = row.origin or "mt", played.explained
        words = int(np.count_nonzero(engine.analysis.tokens("source", row.source)[:, SHAPE] < PUNCTUATION))
        seconds = min(row.seconds or 0, IDLE_ALLOWANCE + self.scope.max_seconds_per_word * words)
        over, error = label.hter > engine.policy_of(row).max_hter, abs(label.hter - prediction.hter)
        saved = (1, words, seconds, over) if prediction.decision == "accept" else (0, 0, 0, 0)
        totals = np.array((1, words, label.hter, error, row.seconds is not None, seconds, *saved), float)
        self.totals["origin", origin] += totals
        if origin == "locked":
            return
        if origin == "mt":
            for group in (("editor", row.user), ("domain", row.domain or ""), ("engine", row.engine or "")):
                self.totals[group] += totals
            if any(acceptable):
                self.by_risk[acceptable] += 1, words, over
        step = played.turn.rank * len(self.curves) // self.scope.rows
        self.curves[step] += 1, *(abs(label.hter - hter) for hter in learners)
        self._calibrate(prediction, label)
        if label.hter:
            texts = row.mt or "", engine.analysis.tokens("mt", row.mt), row.post_edit
            self.corrections.update(corrections(*texts, engine.analysis.tokens("post_edit", row.post_edit)))
        draw = len(label.tags) not in SAMPLE_WORDS, zlib.crc32(prediction.prediction_id.encode())
        self._keep(prediction.decision or "", [(draw, row, prediction, label)])

    def merge(self, other: Findings) -> None:
        for group, totals in other.totals.items():
            self.totals[group] += totals
        self.by_risk += other.by_risk
        self.curves += other.curves
        self.calibration += other.calibration
        self.corrections.update(other.corrections)
        self.repeats += other.repeats
        for decision, examples in other.examples.items():
            self._keep(decision, examples)

    def _calibrate(self, prediction: Prediction, label: Label) -> None:
        for kind, (said, real) in enumerate(
            ((prediction.hter, label.hter), (prediction.p_no_edit or 0, label.hter == 0))
        ):
            self.calibration[kind, min(BINS - 1, int(said * BINS))] += 1, said, real
        cases = [
            (1, word.p_bad, tag == "BAD")
            for word, tag in zip(prediction.words or (), label.tags, strict=True)
        ]
        words = np.array(cases, float).reshape(-1, 3)
        np.add.at(self.calibration[2], np.minimum(BINS - 1, (words[:, 1] * BINS).astype(int)), words)

    def _keep(self, decision: str, examples: list[Example]) -> None:
        self.examples[decision] = sorted(self.examples[decision] + examples, key=lambda each: each[0])[
            :SAMPLES
        ]
        if len(self.corrections) > MAX_CORRECTIONS:
            self.corrections = Counter(dict(self.corrections.most_common(MAX_CORRECTIONS // 2)))
