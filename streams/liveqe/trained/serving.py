"""Scores events with the base model of their tenant and language pair."""

from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import Protocol

from liveqe.engine.names import ShardName, digest, shard_named
from liveqe.errors import InvalidInput
from liveqe.events import PostEdit, Segment
from liveqe.online.example import BaseScores
from liveqe.trained.model import Model, Verdicts
from liveqe.trained.samples import Sample, Text

DIGITS = 3
REMEMBERED = 10_000  # segments, whose scores are kept under a hash of their text


class Predictor(Protocol):
    @property
    def name(self) -> str: ...

    def predict(self, samples: Sequence[Sample]) -> list[Verdicts]: ...


class Serving:
    """A segment that a model has scored lately is not scored again."""

    max_characters = inf  # of a source and its MT together

    def __init__(self, tokenized: bool) -> None:
        self._tokenized = tokenized
        self._recent: OrderedDict[bytes, BaseScores] = OrderedDict()

    def model_of(self, shard: ShardName) -> Predictor | None:
        raise NotImplementedError

    def __call__(self, events: Sequence[Segment | PostEdit]) -> list[BaseScores | None]:
        """None for an event that has no model, or no text within the limits."""
        keys: list[bytes] = []
        batches: dict[Predictor, dict[bytes, Sample]] = defaultdict(dict)
        for event in events:
            model = self.model_of(shard := shard_named(event))
            keys.append(key := digest(16, model.name if model else None, *shard, event.source, event.mt))
            if key in self._recent:
                self._recent.move_to_end(key)
            elif model and (sample := self._sample(event.source, event.mt)):
                batches[model][key] = sample
        for model, samples in batches.items():
            found = model.predict(list(samples.values()))
            self._recent |= {
                key: _rounded(model.name, each) for key, each in zip(samples, found, strict=True)
            }
        scores = [self._recent.get(key) for key in keys]
        while len(self._recent) > REMEMBERED:
            self._recent.popitem(last=False)
        return scores

    def _sample(self, source: str | None, mt: str | None) -> Sample | None:
        if source is not None and mt is not None and len(source) + len(mt) <= self.max_characters:
            with suppress(InvalidInput):
                return Sample(Text.of(source, self._tokenized), Text.of(mt, self._tokenized))
        return None


def _rounded(model: str, found: Verdicts) -> BaseScores:
    gaps = None if found.gaps is None else found.gaps.round(DIGITS).tolist()
    return BaseScores(model, round(found.hter, DIGITS), found.p_bad.round(DIGITS).tolist(), gaps)


class BaseModels(Serving):
    """A model serves the shards that it was trained on.

    One trained on rows with no tenant serves every tenant.
    """

    def __init__(self, folders: Iterable[Path], tokenized: bool = False) -> None:
        super().__init__(tokenized)
        self.models: dict[ShardName, Model] = {}
        for folder in folders:
            model = Model(folder)
            for shard in model.card.shards:
                if self.models.setdefault(shard, model) is not model:
                    raise InvalidInput(f"{folder} is a second base model for {shard[1]}-{shard[2]}")

    def model_of(self, shard: ShardName) -> Model | None:
        return self.models.get(shard) or self.models.get((None, shard[1], shard[2]))
