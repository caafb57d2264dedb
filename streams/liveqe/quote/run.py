"""Scores a job's rows, and keeps count for its quote and its summary."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import batched
from pathlib import Path

from liveqe.events import Prediction, Segment
from liveqe.logs.log import Log
from liveqe.logs.marks import Mark
from liveqe.logs.reading import Place, bad
from liveqe.pages.obstacles import Obstacles
from liveqe.quote.job import Job

BATCH = 200

Score = Callable[[list[Segment]], Sequence[Prediction | str]]  # a str says why a segment has no prediction


class Run:
    def __init__(self, score: Score, job: Job | None, name_of: Callable[[Path], str] = str) -> None:
        self._name_of = name_of
        self.job, self.locks = job, Counter[bool]()
        self._score, self._decisions, self._obstacles = score, Counter[str | None](), Obstacles()

    def marks(self, rows: Iterator[tuple[Place, Segment]], log: Log[Segment]) -> Iterator[Mark]:
        for batch in batched(rows, BATCH, strict=False):
            answers = self._score([segment for _, segment in batch])
            for (place, segment), answer in zip(batch, answers, strict=True):
                if isinstance(answer, str):
                    log.tally.read -= 1
                    log.skip(place, bad(answer))
                    continue
                self._decisions[answer.decision] += 1
                if not self._decisions["accept"]:
                    self._obstacles.add(answer)
                if self.job:
                    self.job.add(self._name_of(place.path), segment, answer)
                yield Mark(place.at, segment, answer)

    def add_locked(self, place: Place, source: str) -> None:
        if self.job:
            self.job.add_locked(self._name_of(place.path), source)

    def summary(self) -> Iterator[str]:
        accepted, light, full = (self._decisions[name] for name in ("accept", "light_edit", "full_edit"))
        if accepted or light or full:
            yield f"Decisions: {accepted:,} accept, {light:,} light_edit, {full:,} full_edit."
        if not accepted and (causes := self._obstacles.lines()):
            yield "Nothing could be accepted, for these reasons:"
            yield from (f"  {cause}" for cause in causes)
        if self.locks[True]:
            yield f"Locked {self.locks[True]:,} accepted segments."
        if self.locks[False]:
            yield (
                f"Left {self.locks[False]:,} accepted segments open: their target is not the MT that was "
                "scored, or the file cannot lock them alone."
            )
