"""`liveqe replay`, `score` and `ter`, which work on files alone."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
from typer import Argument, Option

from liveqe.errors import InvalidInput
from liveqe.events import Label, PostEdit, Prediction, Segment
from liveqe.settings import ModelName
from liveqe_services.cli.settings import EngineOptions, Text
from liveqe_services.cli.terminal import print_streams, progress, writing

if TYPE_CHECKING:
    from liveqe.engine.engine import Engine

Logs = Annotated[
    list[Path], Argument(metavar="LOG...", help="JSON Lines, plain or gzip, or the prefix of parallel files.")
]
Pair = Annotated[
    str | None, Option(help="The languages of rows that name none, such as en-de or en-US:de-DE.")
]
WarmUp = Annotated[list[Path] | None, Option(help="A log to learn first.")]
Model = Annotated[ModelName, Option(help="The default model, or one of the 2014 baselines.")]

_json = msgspec.json.Encoder()


def _engine(
    options: EngineOptions, model: ModelName, warm_up: list[Path] | None, pair: str | None
) -> "Engine":
    from liveqe.engine.engine import Engine
    from liveqe.logs.reader import read_log
    from liveqe.simulation.replay import replay

    engine = Engine(options.settings(), model)
    for _ in progress(replay(engine, read_log(warm_up or (), PostEdit, pair)), "Warming up"):
        pass
    return engine


def _line(prediction: Prediction, label: Label | None) -> bytes:
    """The label's fields, and `prediction`."""
    fields = label or {"segment_id": prediction.segment_id, "hter": None, "predicted_hter": prediction.hter}
    return b'%b,"prediction":%b}\n' % (_json.encode(fields)[:-1], _json.encode(prediction))


def replay(
    logs: Logs,
    options: EngineOptions,
    model: Model = "adaptive",
    delay: Annotated[int, Option(min=0, help="Hold each post-edit back for this many rows.")] = 0,
    blind: Annotated[
        bool, Option("--blind", help="Learn nothing from accepted rows, as in production.")
    ] = False,
    warm_up: WarmUp = None,
    pair: Pair = None,
    out: Annotated[Path | None, Option(help="Write each row's label and prediction as JSON Lines.")] = None,
    state: Annotated[Path | None, Option(help="Write what was learned, for `liveqe state import`.")] = None,
) -> None:
    """Predict each row of a log, then learn it."""
    from liveqe.engine.archive import Writer
    from liveqe.engine.scores import since
    from liveqe.engine.transfer import units_of
    from liveqe.logs.reader import read_log
    from liveqe.simulation.replay import replay

    if state and model != "adaptive":
        raise InvalidInput("a server runs the adaptive model, so --state needs it too")
    inputs = [*logs, *(warm_up or ())]
    with writing(out, inputs) as lines, writing(state, inputs) as archive:
        engine, rows = _engine(options, model, warm_up, pair), 0
        before = list(engine.streams())
        for prediction, label in progress(
            replay(engine, read_log(logs, PostEdit, pair), delay, blind), "Replaying"
        ):
            rows += 1
            if lines:
                lines.write(_line(prediction, label))
        if not rows:
            raise InvalidInput(f"{logs[0]} has no rows")
        if archive:
            writer = Writer(archive)
            writer.write(units_of(engine))
            writer.close()
    print_streams(since(before, engine.streams()), stderr=str(out) == "-")


def score(
    file: Annotated[Path, Argument(help="Segments, in a log's format. Their post-edits are not read.")],
    options: EngineOptions,
    out: Annotated[
        Path, Option(help="Where the predictions go, as JSON Lines; - is the standard output.")
    ] = Path("-"),
    model: Model = "adaptive",
    warm_up: WarmUp = None,
    pair: Pair = None,
) -> None:
    """Predict each segment of a file, and learn nothing from it."""
    from liveqe.logs.reader import read_log

    with writing(out, [file, *(warm_up or ())]) as lines:
        assert lines
        engine = _engine(options, model, warm_up, pair)
        for place, segment in progress(read_log([file], Segment, pair), "Scoring"):
            try:
                lines.write(_json.encode(engine.score(segment)) + b"\n")
            except InvalidInput as error:
                raise error.at(place) from None


def ter(mt_file: Path, pe_file: Path, text: Text) -> None:
    """Print HTER, edits, word tags and gap tags for each pair of lines, as JSON Lines."""
    from liveqe.labels.ter import ter
    from liveqe.logs.lines import read_together

    write = sys.stdout.buffer.write
    for number, (mt, post_edit) in enumerate(read_together(mt_file, pe_file), 1):
        try:
            write(_json.encode(ter(mt, post_edit, text.tokenized)) + b"\n")
        except InvalidInput as error:
            raise error.at(f"{mt_file} and {pe_file}, line {number}") from None
