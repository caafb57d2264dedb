"""A shard's post-edits as the trainer holds them. The newest are kept for trials, and not learned."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from liveqe.online.heads.suggestions.phrasebook import Text
from liveqe.trained.live.examples import Triple

HELD_OUT = 200
MAX_ROWS = 50_000
MIXING = 3  # a row may be drawn before one that has been read up to this many times less

Key = tuple[str, str, int]  # the source, the MT and the editor


@dataclass(slots=True)
class _Entry:
    row: Triple
    reads: int = 0


class Buffer:
    def __init__(self, passes: int) -> None:
        self._passes, self._rng = passes, np.random.default_rng(0)
        self._held: dict[Key, _Entry] = {}
        self._open: dict[Key, _Entry] = {}

    def __len__(self) -> int:
        return len(self._open)

    @property
    def owed(self) -> int:
        """The reads that are still to be made."""
        return max(0, self._passes * len(self) - sum(entry.reads for entry in self._open.values()))

    @property
    def unread(self) -> int:
        return sum(not entry.reads for entry in self._open.values())

    def add(self, texts: Iterable[Text]) -> None:
        """A row that comes again takes its own place."""
        for text in texts:
            key, row = (
                (text.source, text.mt, text.editor),
                Triple(text.source, text.mt, text.post_edit, text.tokenized),
            )
            (self._open.get(key) or self._held.setdefault(key, _Entry(row))).row = row
        for key in list(islice(self._held, max(0, len(self._held) - HELD_OUT))):
            self._open[key] = self._held.pop(key)
        for key in list(islice(self._open, max(0, len(self) - MAX_ROWS))):
            del self._open[key]

    def skip_all_but(self, newest: int) -> None:
        """Counts the older rows as learned."""
        for entry in islice(self._open.values(), max(0, len(self) - newest)):
            entry.reads = self._passes

    def draw(self, count: int) -> list[Triple]:
        """Mostly of the rows that have been read least. If many are unread, this samples them."""
        entries = list(self._open.values())
        reads = np.array([entry.reads for entry in entries]) + MIXING * self._rng.random(len(entries))
        drawn = [entries[place] for place in np.argsort(reads)[:count].tolist()]
        for entry in drawn:
            entry.reads += 1
        return [entry.row for entry in drawn]

    def unseen(self) -> list[Triple]:
        """The rows for a trial. One that another editor has done before is no longer unseen."""
        seen = {key[:2] for key in self._open}
        return [entry.row for key, entry in self._held.items() if key[:2] not in seen]
