"""`liveqe replay`."""

import os
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Annotated

import msgspec
from typer import Option

from liveqe.errors import InvalidInput
from liveqe_services.cli.settings import Base, EngineOptions, Input, Logs, Model, WarmUp
from liveqe_services.cli.terminal import bar, print_streams, progress, writing
lazy from liveqe.logs.log import Log
lazy from liveqe.logs.reading import Row
lazy from liveqe.simulation.history import Plan, run
lazy from liveqe.simulation.report.figures import Circumstances, Figures, figures
lazy from liveqe.simulation.report.findings import Scope
lazy from liveqe.simulation.report.page import page
lazy from liveqe.simulation.schedule import Timing, schedule


@dataclass
class Order:
    delay: Annotated[int, "Hold each post-edit back for this many rows.", {"min": 0}] = 0
    blind: Annotated[bool, "Learn nothing from accepted rows, as in production."] = False
    file_order: Annotated[bool, "Ignore timestamps."] = False
    time_format: Annotated[str | None, "Of timestamps that are not ISO 8601, such as '%d/%m/%Y %H:%M'."] = (
        None
    )
    processes: Annotated[int | None, "For shards in parallel.  [default: the cores]", {"min": 1}] = None


@dataclass
class Costs:
    word_rate: Annotated[float | None, "What post-editing costs a word, for the report.", {"min": 0}] = None
    currency: Annotated[str, "What the report writes after sums of money."] = ""
    max_seconds_per_word: Annotated[float, "More, beyond 30 s a segment, is idle time.", {"min": 0}] = 6


def replay(
    logs: Logs,
    options: EngineOptions,
    given: Input,
    base: Base,
    order: Order,
    costs: Costs,
    model: Model = "adaptive",
    warm_up: WarmUp = None,
    out: Annotated[Path | None, Option(help="Write each row's label and prediction as JSON Lines.")] = None,
    report: Annotated[
        list[Path] | None, Option(help="Write the savings as a page or, to a .json, as data.")
    ] = None,
    state: Annotated[Path | None, Option(help="Write what was learned, for `liveqe state import`.")] = None,
) -> None:
    """Predict each row of a log, then learn it."""

    if (state or report or base.base_model) and model != "adaptive":
        raise InvalidInput("--state, --report and --base-model need the adaptive model")
    settings, reading = options.settings(), given.reading(options.tokenized)
    earlier, log = Log(warm_up or (), Row, reading), Log(logs, Row, reading)
    with ExitStack() as stack:
        inputs = [*logs, *(warm_up or ()), *filter(None, [given.before])]
        lines, archive, *pages = (
            stack.enter_context(writing(path, inputs)) for path in (out, state, *(report or ()))
        )
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="liveqe-")))
        timing = Timing(order.delay, order.file_order, order.time_format)
        models = base.models(options.tokenized)
        first = schedule(progress(earlier, "Reading"), folder / "warm-up", timing._replace(delay=0))
        main = schedule(progress(log, "Reading"), folder / "rows", timing, models)
        scope = Scope(len(main.ranks), costs.max_seconds_per_word) if report else None
        plan = Plan(folder, settings, model, order.blind, scope)
        with bar("Replaying", len(first.ranks) + len(main.ranks)) as advance:
            streams, findings = run(
                plan, first, main, lines, archive, order.processes or os.cpu_count() or 1, advance
            )
        if findings:
            how = order.blind, main.timed, order.delay, costs.word_rate, costs.currency
            found = figures(findings, Circumstances([path.name for path in logs], log.tally, settings, *how))
            for path, file in zip(report or (), pages, strict=True):
                _write_report(found, path, file)
    print_streams(streams, stderr=Path("-") in (out, *(report or ())))
    print(f"Warm-up: {earlier.tally}\n" * bool(warm_up) + str(log.tally), file=sys.stderr)
    if main.timed:
        print(
            "Timestamps gave the order and the delay of the post-edits; --file-order ignores them.",
            file=sys.stderr,
        )


def _write_report(found: Figures, path: Path, file: IO[bytes] | None) -> None:
    assert file
    if path.suffix.lower() == ".json":
        file.write(msgspec.json.format(msgspec.json.encode(found)))
    else:
        file.write(page(found).encode())
