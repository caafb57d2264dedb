"""`liveqe score`."""

import sys
from itertools import islice
from pathlib import Path
from typing import Annotated

import msgspec
from typer import Option

from liveqe.events import Segment
from liveqe_services.cli.settings import Base, EngineOptions, Input, Logs, Model, WarmUp
from liveqe_services.cli.terminal import progress, writing
lazy from liveqe.engine.engine import Engine
lazy from liveqe.logs.log import Log
lazy from liveqe.logs.reading import Row
lazy from liveqe.simulation.replay import replay

BATCH = 200


def score(
    files: Logs,
    options: EngineOptions,
    given: Input,
    base: Base,
    out: Annotated[
        Path, Option(help="Where the predictions go, as JSON Lines; - is the standard output.")
    ] = Path("-"),
    model: Model = "adaptive",
    warm_up: WarmUp = None,
) -> None:
    """Predict each segment of some files, and learn nothing from them."""

    engine, reading = Engine(options.settings(), model), given.reading(options.tokenized)
    earlier, log = Log(warm_up or (), Row, reading), Log(files, Segment, reading)
    with writing(out, [*files, *(warm_up or ())]) as lines:
        assert lines
        models, encoder = base.models(options.tokenized), msgspec.json.Encoder()
        for _ in progress(replay(engine, (row for _, row in earlier)), "Warming up"):
            pass
        segments = (segment for _, segment in progress(log, "Scoring"))
        while batch := list(islice(segments, BATCH)):
            engine.analysis.prepare(batch)
            lines.write(
                encoder.encode_lines(
                    map(engine.score, batch, models(batch) if models else [None] * BATCH, strict=False)
                )
            )
    print(f"Warm-up: {earlier.tally}\n" * bool(warm_up) + str(log.tally), file=sys.stderr)
