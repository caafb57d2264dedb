"""What the systems read, and what they answer."""

import zlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from liveqe.compiled import Array
from liveqe.text.tokens import spell, tokenize

HELD_OUT = 8  # one row in so many is kept from the members of `full`


@dataclass
class Text:
    raw: str
    tokens: Array
    parses: dict[str, Array] = field(default_factory=dict)  # by spaCy pipeline

    @classmethod
    def of(cls, raw: str, tokenized: bool) -> Text:
        return cls(raw, tokenize(raw, tokenized))

    @cached_property
    def words(self) -> list[str]:
        return spell(self.raw, self.tokens)

    def __len__(self) -> int:
        return len(self.tokens)


@dataclass
class Sample:
    source: Text
    mt: Text

    def fold(self, folds: int) -> int:
        """Rows with one source fall in one fold, so that none gives another's answer away."""
        return self._hash // HELD_OUT % folds

    @property
    def held_out(self) -> bool:
        return self._hash % HELD_OUT == 0

    @property
    def _hash(self) -> int:
        return zlib.crc32(self.source.raw.strip().encode())


@dataclass
class Labelled(Sample):
    """`bad` is 0 or 1 for each word, and `gaps` for each gap if they are known."""

    bad: Array
    gaps: Array | None
    hter: float
    post_edit: Text | None


class Scores(NamedTuple):
    """Higher means BAD, on the system's own scale. Without `hter`, the words give it."""

    words: Array
    gaps: Array | None = None
    hter: float | None = None
