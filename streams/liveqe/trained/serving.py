"""Scores events with the base model of their tenant and language pair."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from liveqe.engine.names import ShardName, shard_named
from liveqe.errors import InvalidInput
from liveqe.events import PostEdit, Segment
from liveqe.online.example import BaseScores
from liveqe.trained.model import Model
from liveqe.trained.samples import Sample, Text

DIGITS = 3


class BaseModels:
    """A model serves the shards that it was trained on.

    One trained on rows with no tenant serves every tenant.
    """

    def __init__(self, folders: Iterable[Path], tokenized: bool = False) -> None:
        self._tokenized = tokenized
        self.models: dict[ShardName, Model] = {}
        for folder in folders:
            model = Model(folder)
            for shard in model.card.shards:
                if self.models.setdefault(shard, model) is not model:
                    raise InvalidInput(f"{folder} is a second base model for {shard[1]}-{shard[2]}")

    def __call__(self, events: Sequence[Segment | PostEdit]) -> list[BaseScores | None]:
        """None for an event that has no model, or no text within the limits."""
        batches: dict[Model, dict[int, Sample]] = defaultdict(dict)
        for place, event in enumerate(events):
            tenant, *pair = shard_named(event)
            model = self.models.get((tenant, *pair)) or self.models.get((None, *pair))  # type: ignore[arg-type]
            if model and event.source is not None and event.mt is not None:
                with suppress(InvalidInput):
                    texts = Text.of(event.source, self._tokenized), Text.of(event.mt, self._tokenized)
                    batches[model][place] = Sample(*texts)
        scores: list[BaseScores | None] = [None] * len(events)
        for model, samples in batches.items():
            for place, (words, _, gaps, hter) in zip(
                samples, model.predict(list(samples.values())) if samples else (), strict=True
            ):
                rounded = None if gaps is None else gaps.round(DIGITS).tolist()
                scores[place] = BaseScores(
                    model.card.name, round(hter, DIGITS), words.round(DIGITS).tolist(), rounded
                )
        return scores
