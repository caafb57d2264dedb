"""What goes into a model and what comes out."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import msgspec

from liveqe.compiled import Array
from liveqe.events import PostEdit, Segment
from liveqe.text.scanner import NO_TOKENS


class Context(NamedTuple):
    """The circumstances of a segment within its shard."""

    user: str | None = None
    domain: str | None = None
    engine: str | None = None
    document: str | None = None
    region: str | None = None


class BaseScores(msgspec.Struct, array_like=True):
    """A base model's HTER, and its P(BAD) for each word and, if it has them, each gap."""

    model: str
    hter: float
    words: list[float]
    gaps: list[float] | None


Scorer = Callable[[Sequence[Segment | PostEdit]], list[BaseScores | None]]  # the base models


class Example(msgspec.Struct):
    """A tokenised segment. A model may leave its work on it in `reading`, to reuse if it learns it next."""

    source: Array
    mt: Array
    context: Context
    reference: Array = NO_TOKENS
    base: BaseScores | None = None
    reading: Any = None


class Detail(msgspec.Struct):
    """What the adaptive model says beyond the score.

    `cdf` is P(HTER <= edge) at `distribution.EDGES`. `p_bad` has a row for the words and one for the gaps.
    `approved` says that an editor has delivered this very translation of this source.
    """

    cdf: Array
    interval: tuple[float, float]
    p_bad: Array
    tag_threshold: float
    approved: bool


class Estimate(msgspec.Struct):
    """`learners` has the HTER that each of the model's learners gives, the model's own first."""

    learners: list[float]
    detail: Detail | None = None
