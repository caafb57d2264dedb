"""`liveqe replay`."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

from liveqe.errors import InvalidInput
from liveqe_services.cli.reports import Costs, check_distinct, check_name, reporting
from liveqe_services.cli.resources import Resources, Supply
from liveqe_services.cli.scorers import settings_over
from liveqe_services.cli.settings import Base, EngineOptions, Input, Logs, Model, WarmUp
from liveqe_services.cli.terminal import bar, print_streams, progress, writing
lazy from liveqe.engine.engine import Engine
lazy from liveqe.engine.exports import open_state
lazy from liveqe.logs.glossary import check_suffix, write_proposals
lazy from liveqe.logs.log import Log
lazy from liveqe.logs.reading import Row
lazy from liveqe.simulation.history import Replay
lazy from liveqe.simulation.passes import Counts, Plan
lazy from liveqe.simulation.report.figures import Circumstances, savings
lazy from liveqe.simulation.report.findings import Scope
lazy from liveqe.simulation.schedule import Timing, schedule
lazy from liveqe.simulation.states import split

LINES = ".jsonl", ".ndjson", ".json", ".txt", ".out"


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
    resources: Resources,
    order: Order,
    costs: Costs,
    model: Model = "adaptive",
    warm_up: WarmUp = None,
    resume: Annotated[Path | None, Option(help="Go on from what --state or an export saved.")] = None,
    out: Annotated[Path | None, Option(help="Write each row's label and prediction as JSON Lines.")] = None,
    report: Annotated[
        list[Path] | None, Option(help="Write the savings as a page (.html) or as data (.json).")
    ] = None,
    state: Annotated[Path | None, Option(help="Write what was learned, to score or serve with.")] = None,
    propose_terms: Annotated[
        Path | None, Option(help="Write the terms that editors keep correcting, as .csv, .xlsx or .tbx.")
    ] = None,
) -> None:
    """Predict each row of a log, then learn it."""

    prepared = [*filter(None, [resume]), *resources.paths()]
    if (
        state or report or propose_terms or base.base_model or base.live_encoder or prepared
    ) and model != "adaptive":
        raise InvalidInput(
            f"--model {model} only predicts HTER: it works with --out, and keeps or reports nothing"
        )
    check_name("--out", out, LINES)
    if propose_terms:
        check_suffix(propose_terms.suffix)
    outputs, rates = [out, state, propose_terms, *(report or ())], costs.rates()
    check_distinct(outputs)
    encoder = base.encoder()
    processes = order.processes or (1 if encoder else os.process_cpu_count() or 1)  # torch takes all cores
    with ExitStack() as stack:
        inputs = [*logs, *(warm_up or ()), *resources.paths(), *filter(None, [given.before])]
        archive = stack.enter_context(writing(state, inputs))  # it alone may replace the state resumed
        lines, terms = (
            stack.enter_context(writing(path, inputs + prepared)) for path in (out, propose_terms)
        )
        publish = stack.enter_context(reporting(report, inputs + prepared))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="liveqe-")))

        engine = open_state(resume, tenant=given.tenant) if resume else Engine()
        engine.configure(settings := settings_over(engine.settings, options))
        reading, timing = (
            given.reading(settings.tokenized),
            Timing(order.delay, order.file_order, order.time_format),
        )
        earlier, log = Log(warm_up or (), Row, reading), Log(logs, Row, reading)
        first = schedule(progress(earlier, "Reading"), folder / "warm-up", timing._replace(delay=0))
        main = schedule(progress(log, "Reading"), folder / "rows", timing, base.models(settings.tokenized))
        supply = Supply(resources, engine, reading)
        supply.serve([*first.tenants, *main.tenants])
        remarks = supply.remarks
        start = split(engine, folder / "start") if prepared else {}
        del engine, supply  # each pass has its own

        scope = Scope(len(main.ranks), order.max_seconds_per_word) if report else None
        plan = Plan(
            folder,
            settings,
            model,
            order.blind,
            scope,
            bool(out),
            bool(state),
            bool(report or terms),
            encoder,
        )
        work = Replay(plan, start, first, main)
        with bar("Replaying", work.rows) as advance:
            result = work.run(lines, archive, processes, advance)
        remarks += [f"Warm-up: {earlier.tally}"] * bool(warm_up)
        remarks += [str(log.tally), *_remarks(result.counts, main.timed)]
        if propose_terms and terms:
            write_proposals(terms, propose_terms.suffix, result.terms)
            remarks.append(f"Proposed {len(result.terms):,} terms.")
        if result.passes:
            run = Circumstances(
                [path.name for path in logs], log.tally, settings, order.blind, main.timed, order.delay
            )
            publish(found := savings(result.passes, run, rates, result.terms))
            remarks.append(found.summary())
    print_streams(result.streams, stderr=Path("-") in outputs)
    print(*remarks, sep="\n", file=sys.stderr)


def _remarks(counts: Counts, timed: bool) -> Iterator[str]:
    if timed:
        yield "Timestamps gave the order and the delay of the post-edits; --file-order ignores them."
    if counts.repeats:
        yield f"{counts.repeats:,} rows repeat or revise a post-edit that came before, and count once."
    if counts.scored:
        error = 100 * counts.scored_error / counts.scored
        yield f"{counts.scored:,} rows had been marked by `liveqe score`, with a mean error of {error:.2f}."
