"""Sums a job's predictions into its quote."""

from collections import defaultdict
from heapq import heappush, heappushpop
from typing import Any, get_args

import msgspec

from liveqe.events import Decision, Prediction, Segment
from liveqe.logs.log import Tally
from liveqe.pages.marked import doubtful, pieces
from liveqe.pages.obstacles import Obstacles
from liveqe.pages.render import render
from liveqe.quote.rates import HOUR, Rates, count_words, pair_of
from liveqe.quote.spread import COVERAGE, Spread
from liveqe.text.tokens import tokenize

QUOTE_VERSION = 1
HARDEST = 10

Figures = dict[str, Any]


class Work(msgspec.Struct):
    """The `edit_` sums are of the segments that go to an editor."""

    segments: int = 0
    words: int = 0
    seconds: float = 0
    edit_segments: int = 0
    edit_words: int = 0
    edit_seconds: float = 0

    def add(self, words: int, seconds: float, edited: bool) -> None:
        self.segments += 1
        self.words += words
        self.seconds += seconds
        self.edit_segments += edited
        self.edit_words += edited * words
        self.edit_seconds += edited * seconds


class Job:
    """A segment whose source and MT came before is a repeat. Repeats and locked units are not priced."""

    def __init__(self, rates: Rates, tokenized: bool = False) -> None:
        self._rates, self._tokenized = rates, tokenized
        self._total, self._repeats, self._locked = Work(), Work(), Work()
        self._decisions = {name: Work() for name in get_args(Decision)}
        self._files: dict[str, Work] = defaultdict(Work)
        self._pairs: dict[str, Work] = defaultdict(Work)
        self._spread, self._obstacles = Spread(), Obstacles()
        self._seen: set[int] = set()
        self._hardest: list[tuple[float, int, str, Segment, Prediction]] = []

    def add(self, file: str, segment: Segment, prediction: Prediction) -> None:
        if segment.origin == "locked":
            self.add_locked(file, segment.source)
            return
        assert prediction.decision, "the 2014 baselines decide nothing"
        pair, edited = pair_of(segment), prediction.decision != "accept"
        work = self._words(segment.source), prediction.seconds or 0, edited
        if (key := hash((segment.tenant, pair, segment.source, segment.mt))) in self._seen:
            self._repeats.add(*work)
            return
        self._seen.add(key)
        for part in self._total, self._decisions[prediction.decision], self._files[file], self._pairs[pair]:
            part.add(*work)
        if edited:
            self._spread.add(pair, prediction)
            self._obstacles.add(prediction)
            entry = prediction.expected_hter or 0, -self._total.segments, file, segment, prediction
            (heappush if len(self._hardest) < HARDEST else heappushpop)(self._hardest, entry)

    def add_locked(self, file: str, source: str) -> None:
        self._files.setdefault(file, Work())
        self._locked.add(self._words(source), 0, False)

    def quote(self, tally: Tally) -> Quote:
        total, hours = self._priced(self._total), [seconds / HOUR for seconds in self._spread.range()]
        costs = [self._rates.cost(self._total.edit_words, each) for each in hours]
        return Quote(
            version=QUOTE_VERSION,
            run={"tally": tally, **msgspec.structs.asdict(self._rates), "range_coverage": COVERAGE},
            total=total | {"hours_range": hours, "cost_range": None if None in costs else costs},
            decisions={name: self._priced(work) for name, work in self._decisions.items()},
            files={name: self._priced(work) for name, work in self._files.items()},
            pairs={name: self._priced(work) for name, work in self._pairs.items()},
            repeats=self._priced(self._repeats),
            locked={"segments": self._locked.segments, "words": self._locked.words},
            obstacles=self._obstacles.figures(),
            hardest=[_shown(*entry[2:]) for entry in sorted(self._hardest, reverse=True)],
        )

    def _words(self, source: str) -> int:
        return count_words(tokenize(source, self._tokenized))

    def _priced(self, work: Work) -> Figures:
        hours, all_hours = work.edit_seconds / HOUR, work.seconds / HOUR
        return {
            "segments": work.segments,
            "words": work.words,
            "segments_to_edit": work.edit_segments,
            "words_to_edit": work.edit_words,
            "hours": hours,
            "cost": self._rates.cost(work.edit_words, hours),
            "hours_editing_everything": all_hours,
            "cost_editing_everything": self._rates.cost(work.words, all_hours),
        }


class Quote(msgspec.Struct):
    version: int
    run: Figures
    total: Figures
    decisions: dict[str, Figures]
    files: dict[str, Figures]
    pairs: dict[str, Figures]
    repeats: Figures
    locked: Figures
    obstacles: list[Figures]
    hardest: list[Figures]

    def page(self) -> str:
        return render("liveqe.quote", self)


def _shown(file: str, segment: Segment, prediction: Prediction) -> Figures:
    return {
        "file": file,
        **{name: getattr(segment, name) for name in ("segment_id", "source_lang", "target_lang")},
        **{name: getattr(prediction, name) for name in ("decision", "expected_hter", "seconds")},
        "reasons": [reason.message for reason in prediction.reasons],
        "source": pieces(segment.source),
        "mt": pieces(segment.mt, predicted=doubtful(prediction)),
        "suggested": prediction.suggested and pieces(prediction.suggested),
    }
