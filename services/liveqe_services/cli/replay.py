"""`liveqe replay`."""

import os
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

from liveqe.errors import InvalidInput
from liveqe_services.cli.reports import Costs, reporting
from liveqe_services.cli.settings import Base, EngineOptions, Input, Logs, Model, WarmUp
from liveqe_services.cli.terminal import bar, print_streams, progress, writing
lazy from liveqe.logs.log import Log
lazy from liveqe.logs.reading import Row
lazy from liveqe.simulation.history import Replay
lazy from liveqe.simulation.passes import Plan
lazy from liveqe.simulation.report.figures import Circumstances, savings
lazy from liveqe.simulation.report.findings import Scope
lazy from liveqe.simulation.schedule import Timing, schedule


@dataclass
class Order:
    delay: Annotated[int, "Hold each post-edit back for this many rows.", {"min": 0}] = 0
    blind: Annotated[bool, "Learn nothing from accepted rows, as in production."] = False
    file_order: Annotated[bool, "Ignore timestamps."] = False
    time_format: Annotated[str | None, "Of timestamps that are not ISO 8601, such as '%d/%m/%Y %H:%M'."] = (
        None
    )
    processes: Annotated[int | None, "To run in parallel.  [default: the cores]", {"min": 1}] = None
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
        list[Path] | None, Option(help="Write the savings as a page (.html) or as data (.json).")
    ] = None,
    state: Annotated[Path | None, Option(help="Write what was learned, for `liveqe state import`.")] = None,
) -> None:
    """Predict each row of a log, then learn it."""

    if (state or report or base.base_model) and model != "adaptive":
        raise InvalidInput("--state, --report and --base-model need the adaptive model")
    settings, reading, rates = options.settings(), given.reading(options.tokenized), costs.rates()
    earlier, log = Log(warm_up or (), Row, reading), Log(logs, Row, reading)
    with ExitStack() as stack:
        inputs = [*logs, *(warm_up or ()), *filter(None, [given.before])]
        publish = stack.enter_context(reporting(report, inputs))
        lines, archive = (stack.enter_context(writing(path, inputs)) for path in (out, state))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="liveqe-")))
        timing = Timing(order.delay, order.file_order, order.time_format)
        models = base.models(options.tokenized)
        first = schedule(progress(earlier, "Reading"), folder / "warm-up", timing._replace(delay=0))
        main = schedule(progress(log, "Reading"), folder / "rows", timing, models)
        scope = Scope(len(main.ranks), order.max_seconds_per_word) if report else None
        work = Replay(
            Plan(folder, settings, model, order.blind, scope, bool(out), bool(state)), {}, first, main
        )
        with bar("Replaying", work.rows) as advance:
            result = work.run(lines, archive, order.processes or os.process_cpu_count() or 1, advance)
        if result.passes:
            how = order.blind, main.timed, order.delay
            run = Circumstances([path.name for path in logs], log.tally, settings, *how)
            publish(savings(result.passes, run, rates, []))
    print_streams(result.streams, stderr=Path("-") in (out, *(report or ())))
    print(f"Warm-up: {earlier.tally}\n" * bool(warm_up) + str(log.tally), file=sys.stderr)
    if main.timed:
        print(
            "Timestamps gave the order and the delay of the post-edits; --file-order ignores them.",
            file=sys.stderr,
        )
