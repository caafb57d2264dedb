"""One training: its data, its settings, and the folder that it writes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from liveqe.events import Identity
from liveqe.text.languages import language
from liveqe.trained.options import Options
from liveqe.trained.samples import Labelled

Track = Callable[[Sequence[Any], str], Iterable[Any]]
Shard = tuple[str | None, str, str]  # the tenant and the two languages


def shard_named(record: Identity) -> Shard:
    return record.tenant or None, language(record.source_lang).name, language(record.target_lang).name


def _silently(steps: Sequence[Any], doing: str) -> Iterable[Any]:
    return steps


@dataclass(frozen=True)
class Job:
    """`track` wraps each long loop, to show its progress."""

    train: list[Labelled]
    dev: list[Labelled]
    shards: list[Shard]
    tokenized: bool
    options: Options
    folder: Path
    track: Track = _silently
