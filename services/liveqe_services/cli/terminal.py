"""What the commands share: progress, tables, output files and the event loop."""

import os
import sys
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence, Sized
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

lazy import uvloop
lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TimeElapsedColumn, TimeRemainingColumn
lazy from rich.table import Table
lazy from rich.text import Text

from liveqe.errors import InvalidInput
lazy from liveqe.engine.scores import Stream
lazy from liveqe.logs.files import files_in

MAX_TABLE_ROWS = 200


def run[Item](work: Coroutine[Any, Any, Item]) -> Item:
    return uvloop.run(work)


@contextmanager
def bar(doing: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yields what moves it on. It shows only if the errors go to a terminal."""
    if not sys.stderr.isatty():
        yield lambda steps: None
        return

    clock = TimeRemainingColumn() if total else TimeElapsedColumn()
    columns = doing, BarColumn(), "{task.completed:,.0f}" + (f" of {total:,}" if total else ""), clock
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as shown:
        yield partial(shown.advance, shown.add_task(doing, total=total))


def progress[Item](items: Iterable[Item], doing: str) -> Iterator[Item]:
    with bar(doing, len(items) if isinstance(items, Sized) else None) as advance:
        for item in items:
            yield item
            advance(1)


def check_writable(path: Path, inputs: Iterable[Path]) -> None:
    if path.is_file() and any(other.exists() and path.samefile(other) for other in _files_among(inputs)):
        raise InvalidInput(f"{path} is an input, and would be overwritten")
    if not path.parent.is_dir():
        raise InvalidInput(f"{path} cannot be written: there is no folder {path.parent}")


@contextmanager
def writing(path: Path | None, inputs: Iterable[Path] = ()) -> Iterator[IO[bytes] | None]:
    """A file that takes the place of an older one only when it is complete."""
    if path is None or str(path) == "-":
        yield sys.stdout.buffer if path else None
        return
    check_writable(path, inputs)
    if path.exists() and (not path.is_file() or str(path).startswith(("/dev/std", "/dev/fd/", "/proc/"))):
        with path.open("wb") as file:
            yield file
    else:
        path = path.resolve()  # a link keeps pointing at the file
        draft = path.with_name(f".{path.name}.{os.getpid()}.partial")
        try:
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def _files_among(inputs: Iterable[Path]) -> Iterator[Path]:
    for given in inputs:
        yield from (path for path, format in files_in(given) if format)


def print_table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[str]], names: int, stderr: bool = False
) -> None:
    """The first `names` columns hold users' text, and the rest figures."""
    table = Table(title=title, box=None, pad_edge=False)
    for n, name in enumerate(header):
        table.add_column(name, justify="left" if n < names else "right", overflow="fold", no_wrap=n >= names)
    for row in rows:
        table.add_row(*(Text("".join(c if c.isprintable() else "?" for c in cell)) for cell in row))
    Console(stderr=stderr, width=None if Console(stderr=stderr).is_terminal else 200).print(table)


def print_streams(streams: Iterable[Stream], stderr: bool = False) -> None:
    """The largest streams, with each learner's mean absolute error in HTER points."""
    ranked = sorted(streams, key=lambda stream: -stream.post_edits)
    if not ranked:
        return
    learners, total = list(ranked[0].learners), sum(stream.post_edits for stream in ranked)

    def cells(post_edits: int, errors: Iterable[float]) -> list[str]:
        return [f"{post_edits:,}", *(f"{100 * error:.2f}" for error in errors)]

    rows = [
        [
            f"{s.tenant or ''} {s.source_lang}-{s.target_lang}".strip(),
            s.domain or "",
            s.user,
            *cells(s.post_edits, s.learners.values()),
        ]
        for s in ranked[:MAX_TABLE_ROWS]
    ]
    if len(ranked) > MAX_TABLE_ROWS:
        rows.append([f"{len(ranked) - MAX_TABLE_ROWS:,} more"])
    overall = (sum(s.learners[name] * s.post_edits for s in ranked) / total for name in learners)
    rows.append(["all", "", "", *cells(total, overall)])
    print_table(
        "Mean absolute error, in HTER points",
        ["shard", "domain", "user", "post-edits", *learners],
        rows,
        3,
        stderr,
    )
