"""`liveqe score`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from liveqe.errors import InvalidInput
from liveqe.events import Segment
from liveqe_services.cli.reports import Costs, reporting
from liveqe_services.cli.resources import Resources
from liveqe_services.cli.scorers import Knowledge
from liveqe_services.cli.settings import Base, EngineOptions, Input, Logs, Model, Remote, WarmUp
from liveqe_services.cli.terminal import check_writable, progress, writing
lazy from liveqe.logs.log import Log
lazy from liveqe.logs.scored import Output, folder_outputs, jobs_in
lazy from liveqe.quote.job import Job
lazy from liveqe.quote.run import Run


def score(
    files: Logs,
    options: EngineOptions,
    given: Input,
    base: Base,
    resources: Resources,
    remote: Remote,
    costs: Costs,
    state: Annotated[Path | None, Option(help="Score with what `replay --state` or an export saved.")] = None,
    out: Annotated[
        str,
        Option(
            metavar="PATH",
            help="The job with its scores, in the format that the name's ending gives, or a folder. "
            "- is JSON Lines on the standard output.",
        ),
    ] = "-",
    lock_accepted: Annotated[
        bool, Option("--lock-accepted", help="Lock the accepted units in --out.")
    ] = False,
    report: Annotated[
        list[Path] | None, Option(help="Write the quote as a page (.html) or as data (.json).")
    ] = None,
    model: Model = "adaptive",
    warm_up: WarmUp = None,
) -> None:
    """Score a new job, mark it for the editors and quote it. Nothing is learned from it."""

    if (report or lock_accepted) and model != "adaptive":
        raise InvalidInput("--report and --lock-accepted need the adaptive model")
    knowledge = Knowledge(state, remote, warm_up or [], model, base, options, given, resources)
    rates, inputs = costs.rates(), [*files, *knowledge.paths()]
    if folder := _folder(out, files):
        outputs = folder_outputs(folder, files, given.reading(), lock_accepted)
    else:
        outputs = {Path(): Output(Path(out), jobs_in(files), given.reading(), lock_accepted)}
        check_writable(Path(out), inputs)
    with reporting(report, inputs) as publish:
        scorer = knowledge.scorer()
        run = Run(scorer.score, Job(rates, scorer.tokenized) if report else None)
        log = Log(files, Segment, given.reading(scorer.tokenized), run.add_locked)
        for path, rows in log.files() if folder else [(Path(), iter(log))]:
            if output := outputs.get(path):
                if folder:
                    output.path.parent.mkdir(parents=True, exist_ok=True)
                with writing(output.path, knowledge.paths()) as file:
                    assert file
                    output.write(progress(run.marks(rows, log), "Scoring"), file)
                run.locks += output.locks
        if run.job:
            publish(run.job.quote(log.tally))
    print(*scorer.remarks, log.tally, *run.summary(), sep="\n", file=sys.stderr)


def _folder(out: str, files: list[Path]) -> Path | None:
    path, several = Path(out), len(files) > 1 or files[0].is_dir()
    is_new = several and out != "-" and not path.suffix and not path.exists()
    return path if is_new or out.endswith(("/", "\\")) or path.is_dir() else None
