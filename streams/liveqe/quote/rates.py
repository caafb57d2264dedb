"""What editing is paid by, and what it costs."""

import msgspec
import numpy as np

from liveqe.compiled import Array
from liveqe.engine.names import shard_named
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

    def cost(self, words: float, hours: float | None) -> float | None:
        if self.word_rate is not None:
            return self.word_rate * words
        return None if self.hourly_rate is None or hours is None else self.hourly_rate * hours
