"""A large set of 64-bit numbers, in a form that is stored and restored without any work for each number."""

from bisect import bisect_left
from collections.abc import Iterable

import numpy as np

BATCH = 1_024  # numbers that wait in a plain set before they become a run
MAX_RUN = 2**21  # numbers; merging two runs takes some tens of milliseconds at most


class Marks:
    """`runs` are sorted arrays that never change, oldest first. Runs of a like size are merged.

    >>> marks = Marks()
    >>> marks.extend([7, 3])
    >>> marks.add(5)
    >>> 3 in marks, 4 in marks, sorted(marks.between(4, 8))
    (True, False, [5, 7])
    """

    def __init__(self, runs: Iterable[bytes] = (), recent: Iterable[int] = ()) -> None:
        self.runs, self.recent = list(runs), set(recent)
        self.views = [memoryview(run).cast("Q") for run in self.runs]

    def __bool__(self) -> bool:
        return bool(self.runs or self.recent)

    def __contains__(self, mark: int) -> bool:
        for view in self.views:
            place = bisect_left(view, mark)
            if place < len(view) and view[place] == mark:
                return True
        return mark in self.recent

    def between(self, low: int, high: int) -> list[int]:
        found = [mark for mark in self.recent if low <= mark < high]
        for view in self.views:
            found += view[bisect_left(view, low) : bisect_left(view, high)].tolist()
        return found

    def add(self, mark: int) -> None:
        self.recent.add(mark)
        if len(self.recent) >= BATCH:
            self.extend(self.recent)
            self.recent = set()

    def extend(self, marks: Iterable[int]) -> None:
        self.merge(np.sort(np.fromiter(marks, np.uint64)).tobytes())

    def merge(self, run: bytes) -> None:
        """Takes in a sorted run."""
        if not run:
            return
        merged = np.frombuffer(run, np.uint64)
        while self.views and len(self.views[-1]) <= min(3 * len(merged), MAX_RUN - len(merged)):
            self.views.pop()
            merged = np.concatenate([np.frombuffer(self.runs.pop(), np.uint64), merged])
            merged.sort(kind="stable")  # which finds the two sorted halves
            merged = merged[np.append(True, merged[1:] != merged[:-1])]
        self.runs.append(merged.tobytes())
        self.views.append(memoryview(self.runs[-1]).cast("Q"))

    def trim(self, count: int) -> None:
        """Lets go of the oldest runs, but of none of the newest `count` numbers."""
        while self.views and sum(map(len, self.views[1:])) >= count:
            del self.runs[0], self.views[0]

    def as_runs(self) -> list[bytes]:
        return [*self.runs, np.array(sorted(self.recent), np.uint64).tobytes()]
