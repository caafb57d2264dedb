"""A trained model: a folder with `model.json`, and its system's safetensors and JSON."""

import importlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol

import msgspec
import numpy as np
from safetensors import SafetensorError
from scipy.special import expit

from liveqe.compiled import Array
from liveqe.engine.names import ShardName
from liveqe.errors import InvalidInput
from liveqe.trained.job import Job
from liveqe.trained.measures import measures
from liveqe.trained.samples import Labelled, Sample, Scores

MODEL_VERSION = 4
CARD = "model.json"
_EXTRAS = {"torch": "train", "transformers": "train", "spacy": "syntax"}


class System(Protocol):
    """`fit` writes the files that the constructor reads. `USES` names the options that change them."""

    USES: ClassVar[tuple[str, ...]]

    def __init__(self, folder: Path) -> None: ...

    @staticmethod
    def fit(job: Job) -> None: ...

    def score(self, samples: Sequence[Sample]) -> list[Scores]: ...


@contextmanager
def extras() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name not in _EXTRAS:
            raise
        raise InvalidInput(
            f"this needs {error.name}: install liveqe[{_EXTRAS[error.name]}], as the manual says"
        ) from error


def system_named(name: str) -> type[System]:
    with extras():
        return getattr(importlib.import_module(f"liveqe.trained.{name}.system"), name.title())


class Card(msgspec.Struct, kw_only=True):
    """`name` changes with the data and the options. Scores from `threshold` up are BAD."""

    format: int = MODEL_VERSION
    system: str
    name: str
    shards: list[ShardName]
    tokenized: bool
    options: dict[str, Any]
    rows: int
    slope: float = 1.0
    bias: float = 0.0
    threshold: float = 0.0
    dev: dict[str, float] = {}


def read_card(folder: Path) -> Card:
    try:
        fields = msgspec.json.decode((folder / CARD).read_bytes(), type=dict)
        if isinstance(version := fields.get("format"), int) and version > MODEL_VERSION:
            raise InvalidInput(f"{folder} has format {version}, and this release reads {MODEL_VERSION}")
        return msgspec.convert(fields, Card)
    except (OSError, msgspec.DecodeError) as error:
        raise InvalidInput(f"{folder} is not a finished model from `liveqe train` ({error})") from error


class Verdicts(NamedTuple):
    p_bad: Array
    tags: Array
    gaps: Array | None
    hter: float


class Model:
    def __init__(self, folder: Path, card: Card | None = None) -> None:
        self.card = card or read_card(folder)
        try:
            self.system = system_named(self.card.system)(folder)
        except (OSError, SafetensorError, msgspec.DecodeError) as error:
            raise InvalidInput(f"the model in {folder} is damaged: {error}") from error

    @property
    def name(self) -> str:
        return self.card.name

    def predict(self, samples: Sequence[Sample]) -> list[Verdicts]:
        return [self.calibrated(scores) for scores in self.system.score(samples)]

    def calibrated(self, scores: Scores) -> Verdicts:
        """A system with no HTER of its own gives the expected share of BAD words."""
        p_bad = expit(self.card.slope * scores.words.astype(float) + self.card.bias)
        share = float(p_bad.mean()) if len(p_bad) else 1.0
        gaps = None if scores.gaps is None else expit(scores.gaps.astype(float))
        hter = share if scores.hter is None else min(1.0, max(0.0, scores.hter))
        return Verdicts(p_bad, scores.words >= self.card.threshold, gaps, hter)


def evaluate(verdicts: Sequence[Verdicts], samples: Sequence[Labelled]) -> dict[str, float]:
    return measures(np.concatenate([v.tags for v in verdicts]), np.array([v.hter for v in verdicts]), samples)
