"""What the commands share: progress, tables, output files and the event loop."""

import os
import sys
from collections.abc import Coroutine, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeVar

from liveqe.errors import InvalidInput

if TYPE_CHECKING:
    from liveqe.engine.scores import Stream

Item = TypeVar("Item")
MAX_TABLE_ROWS = 200


def run(work: Coroutine[Any, Any, Item]) -> Item:
    import uvloop

    return uvloop.run(work)


def progress(items: Iterable[Item], doing: str) -> Iterator[Item]:
    """A bar with the count so far, if the errors go to a terminal."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = doing, BarColumn(), "{task.completed:,.0f} rows", TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        yield from bar.track(items)


@contextmanager
def writing(path: Path | None, inputs: Iterable[Path] = ()) -> Iterator[IO[bytes] | None]:
    """A file that takes the place of an older one only when it is complete."""
    if path is None:
        yield None
    elif str(path) == "-":
        yield sys.stdout.buffer
    elif path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
        raise InvalidInput(f"{path} is an input, and would be overwritten")
    elif path.exists() and (path.is_symlink() or not path.is_file()):
        with path.open("wb") as file:
            yield file
    elif not path.parent.is_dir():
        raise InvalidInput(f"{path} cannot be written: there is no folder {path.parent}")
    else:
        partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
        try:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def print_streams(streams: "Iterable[Stream]", stderr: bool = False) -> None:
    """The largest streams, with each learner's mean absolute error in HTER points."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    ranked = sorted(streams, key=lambda stream: -stream.post_edits)
    if not ranked:
        return
    learners, total = list(ranked[0].learners), sum(stream.post_edits for stream in ranked)
    more = f"and {len(ranked) - MAX_TABLE_ROWS:,} smaller streams" if len(ranked) > MAX_TABLE_ROWS else None
    table = Table(title="Mean absolute error, in HTER points", caption=more, box=None, pad_edge=False)
    for name in ("shard", "domain", "user"):
        table.add_column(name, overflow="fold")
    for name in ("post-edits", *learners):
        table.add_column(name, justify="right", no_wrap=True)
    for stream in ranked[:MAX_TABLE_ROWS]:
        names = (
            f"{stream.tenant or ''} {stream.source_lang}-{stream.target_lang}".strip(),
            stream.domain or "",
            stream.user,
        )
        plain = [Text("".join(c if c.isprintable() else "?" for c in name)) for name in names]
        table.add_row(
            *plain, f"{stream.post_edits:,}", *(f"{100 * error:.2f}" for error in stream.learners.values())
        )
    overall = (
        sum(stream.learners[name] * stream.post_edits for stream in ranked) / total for name in learners
    )
    table.add_row("all", "", "", f"{total:,}", *(f"{100 * error:.2f}" for error in overall), style="bold")
    console = Console(stderr=stderr)
    Console(stderr=stderr, width=None if console.is_terminal else 200).print(table)
