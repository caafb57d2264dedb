"""`liveqe experiment`."""

import sys
from dataclasses import replace
from itertools import groupby
from typing import Annotated

import msgspec
from typer import Option

from liveqe.errors import InvalidInput
from liveqe.settings import Settings
from liveqe_services.cli.settings import Input, Json, Logs, Text
from liveqe_services.cli.terminal import print_table, progress
lazy from liveqe.logs.log import Log
lazy from liveqe.logs.reading import Row
lazy from liveqe.simulation.experiment.instances import instances
lazy from liveqe.simulation.experiment.models import MODELS
lazy from liveqe.simulation.experiment.protocol import SIGNIFICANT, correlations, results
lazy from liveqe.simulation.experiment.scenarios import scenarios


def experiment(
    logs: Logs,
    text: Text,
    given: Input,
    shuffles: Annotated[int, Option(min=0, help="Of the first table, whose errors are their mean.")] = 3,
    seed: int = 0,
    json: Json = False,
) -> None:
    """Compare batch, adaptive and empty models as Turchi et al. (2014) did, beside the default model."""

    log = Log(logs, Row, replace(given.reading(text.tokenized), gold=True))
    planned = scenarios(instances(progress(log, "Reading"), text.tokenized), shuffles, seed)
    print(log.tally, file=sys.stderr)
    if not planned:
        raise InvalidInput(
            "too few post-edits: an experiment needs 25, or two editors with 20 each in a domain"
        )
    found = results(progress(planned, "Comparing"), Settings(text.tokenized))
    related = correlations(found)
    if json:
        print(msgspec.json.encode({"results": found, "delta_hter_correlations": related}).decode())
        return
    for table, group in groupby(found, lambda result: result.table):
        rows = [
            [r.train, r.test, f"{100 * r.delta_hter:.1f}"]
            + [f"{100 * r.mae[name]:.1f}{'*' if r.p[name] <= SIGNIFICANT else ' '}" for name in MODELS]
            for r in group
        ]
        print_table(
            f"MAE, {table}",
            ["train", "test", "ΔHTER", *(name.replace(" ", "\n") for name in MODELS)],
            rows,
            2,
        )
    print(f"* differs from batch at p ≤ {SIGNIFICANT}, by approximate randomisation")
    if related:
        print_table(
            "Correlation of ΔHTER with MAE", MODELS, [[f"{value:.2f}" for value in related.values()]], 0
        )
