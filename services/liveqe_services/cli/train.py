"""`liveqe train` and `liveqe evaluate`."""

import logging
import sys
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from typer import Argument, Option

from liveqe.errors import InvalidInput
from liveqe.trained.options import Options
from liveqe_services.cli.settings import FORMATS, Input, Json, Logs, Text
from liveqe_services.cli.terminal import progress
lazy from liveqe.trained import training as trainer
lazy from liveqe.trained.data import read_data
lazy from liveqe.trained.job import Job
lazy from liveqe.trained.model import Model, system_named
lazy from liveqe.trained.model import evaluate as evaluated

System = Literal["linear", "neural", "stacked", "ape", "encoder", "full"]
EVALUATION_BATCH = 1_000
_DEFAULTS = Options()


@dataclass
class Training:
    seed: Annotated[int, "Of every random choice.", {"min": 0, "max": 2**31}] = _DEFAULTS.seed
    epochs: Annotated[int | None, "Passes over the data.  [default: the system's own]", {"min": 1}] = None
    folds: Annotated[int, "The networks of `neural`.", {"min": 2, "max": 10}] = _DEFAULTS.folds
    source_spacy: Annotated[str | None, "A spaCy pipeline for the source, such as en_core_web_md."] = None
    target_spacy: Annotated[str | None, "And for the target."] = None
    encoder: Annotated[str, "The Hugging Face model, or folder, that `encoder` starts from."] = (
        _DEFAULTS.encoder
    )
    seq2seq: Annotated[str, "The one that `ape` starts from."] = _DEFAULTS.seq2seq
    monolingual: Annotated[str | None, "Target-language text, a sentence a line, for `ape`'s round trip."] = (
        None
    )


def train(
    system: Annotated[
        System, Argument(metavar="SYSTEM", help="linear, neural, stacked, ape, encoder or full.")
    ],
    train: Annotated[list[Path], Option(help=f"{FORMATS}.")],
    dev: Annotated[list[Path], Option(help="Other rows, which set the threshold.")],
    out: Annotated[Path, Option(help="The model's folder. The same command resumes a training there.")],
    text: Text,
    given: Input,
    training: Training,
) -> None:
    """Train a base model."""

    logging.getLogger("liveqe").setLevel(logging.INFO)
    system_named(system)  # says at once what is to be installed
    rows, held = (read_data(paths, given.reading(text.tokenized)) for paths in (train, dev))
    print(f"Train: {rows.tally}\nDev: {held.tally}", file=sys.stderr)
    options = Options(**asdict(training))
    trainer.train(system, Job(rows.rows, held.rows, rows.shards, text.tokenized, options, out, progress))


def evaluate(
    model: Annotated[Path, Argument(metavar="DIR", help="A folder from `liveqe train`.")],
    data: Logs,
    text: Text,
    given: Input,
    json: Json = False,
) -> None:
    """Measure a base model on rows that have post-edits or gold tags."""

    loaded = Model(model)
    pairs = {f"{source}:{target}" for _, source, target in loaded.card.shards}
    given = replace(given, pair=given.pair or (pairs.pop() if len(pairs) == 1 else None))
    rows, _, tally = read_data(data, given.reading(text.tokenized or loaded.card.tokenized))
    if not any(len(row.mt) for row in rows):
        raise InvalidInput("the rows have no words")
    starts = progress(range(0, len(rows), EVALUATION_BATCH), "Scoring")
    found = evaluated(
        [each for start in starts for each in loaded.predict(rows[start : start + EVALUATION_BATCH])], rows
    )
    print(tally, file=sys.stderr)
    print(
        msgspec.json.encode(found).decode() if json else "\n".join(f"{k:9} {v:.4f}" for k, v in found.items())
    )
