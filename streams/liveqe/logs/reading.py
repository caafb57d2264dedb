"""How to read a log, and what a reader yields."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from liveqe.events import Name, PostEdit


@dataclass(frozen=True)
class Reading:
    """`pair`, `user`, `domain` and `tenant` fill in what rows lack. `columns` maps a field to a header."""

    pair: str | None = None
    user: str | None = None
    domain: str | None = None
    tenant: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str = "utf-8"
    before: Path | None = None
    assume_confirmed: bool = False
    memory_as_mt: bool = False
    tokenized: bool = False
    gold: bool = False  # whether to read the labels and features that parallel files have


class Row(PostEdit, kw_only=True):
    """A post-edit with its segment. `timestamp` is when it was delivered."""

    segment_timestamp: float | Name | None = None
    gold_tags: str | None = None
    gold_hter: float | None = None
    gold_features: str | None = None


class Skipped(NamedTuple):
    """A row that cannot be used. Only a faulty one has a `cause`."""

    reason: str
    cause: str | None = None


class Place(NamedTuple):
    path: Path
    line: int | str

    def __str__(self) -> str:
        return f"{self.path}, {f'line {self.line}' if isinstance(self.line, int) else self.line}"


Fields = dict[str, Any]
Found = Iterator[tuple[int | str, Fields | Skipped]]  # with the line, or a spreadsheet's sheet and row


def bad(cause: object) -> Skipped:
    return Skipped("bad row", str(cause))
