"""How to read a log, and what a reader yields."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from liveqe.events import Name, PostEdit, RequiredName

Purpose = Literal["learn", "score", "send", "memory"]


@dataclass(frozen=True)
class Reading:
    """The first five fill in what rows lack. `columns` maps a field to a header."""

    pair: str | None = None
    user: str | None = None
    domain: str | None = None
    tenant: str | None = None
    engine: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str = "utf-8"
    before: Path | None = None
    assume_confirmed: bool = False
    memory_as_mt: bool = False
    tokenized: bool = False
    gold: bool = False  # whether to read the labels and features that parallel files have
    purpose: Purpose = "learn"


class Row(PostEdit, kw_only=True):
    """A post-edit with its segment. `timestamp` is when it was delivered."""

    segment_timestamp: float | Name | None = None
    gold_tags: str | None = None
    gold_hter: float | None = None
    gold_features: str | None = None


class Pair(msgspec.Struct, kw_only=True):
    """A source and its approved translation, from a translation memory."""

    source_lang: RequiredName
    target_lang: RequiredName
    source: str
    target: str
    tenant: Name | None = None
    domain: Name | None = None


class Skipped(NamedTuple):
    """A row that cannot be used. Only a faulty one has a `cause`, and only a locked one its `source`."""

    reason: str
    cause: str | None = None
    source: str | None = None


class Place(NamedTuple):
    """`at` is a line's number, or what the format's writer needs to find the row again."""

    path: Path
    at: Any

    def __str__(self) -> str:
        return f"{self.path}, {f'line {self.at}' if isinstance(self.at, int) else self.at}"


Fields = dict[str, Any]
Found = Iterator[tuple[Any, Fields | Skipped]]  # with a Place's `at`


def bad(cause: object) -> Skipped:
    return Skipped("bad row", str(cause))
