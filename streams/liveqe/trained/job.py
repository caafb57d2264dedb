"""One training: its data, its settings, and the folder that it writes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from liveqe.engine.names import ShardName
from liveqe.trained.options import Options
from liveqe.trained.samples import Labelled

Track = Callable[[Sequence[Any], str], Iterable[Any]]


def _silently(steps: Sequence[Any], doing: str) -> Iterable[Any]:
    return steps


@dataclass(frozen=True)
class Job:
    """`track` wraps each long loop, to show its progress."""

    train: list[Labelled]
    dev: list[Labelled]
    shards: list[ShardName]
    tokenized: bool
    options: Options
    folder: Path
    track: Track = _silently
