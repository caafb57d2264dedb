"""What editing is paid by, and what it costs."""

from math import inf

import msgspec
import numpy as np

from liveqe.compiled import Array
from liveqe.engine.names import shard_named
from liveqe.errors import InvalidInput
from liveqe.events import Identity
from liveqe.text.scanner import PUNCTUATION, SHAPE

HOUR = 3_600


def count_words(source: Array) -> int:
    """The tokens that are paid for: all but punctuation and tags."""
    return int(np.count_nonzero(source[:, SHAPE] < PUNCTUATION))


def pair_of(record: Identity) -> str:
    return "-".join(shard_named(record)[1:])


class Rates(msgspec.Struct, frozen=True):
    """Editing is paid by the word or by the hour."""

    word_rate: float | None = None
    hourly_rate: float | None = None
    currency: str = ""

    def __post_init__(self) -> None:
        given = [rate for rate in (self.word_rate, self.hourly_rate) if rate is not None]
        if len(given) > 1:
            raise InvalidInput("give a word rate or an hourly rate, not both")
        if not all(0 <= rate < inf for rate in given):
            raise InvalidInput("a rate must be a number from 0 up")

    def cost(self, words: float, hours: float | None) -> float | None:
        if self.word_rate is not None:
            return self.word_rate * words
        return None if self.hourly_rate is None or hours is None else self.hourly_rate * hours
