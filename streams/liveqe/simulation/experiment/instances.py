"""A log's rows with their HTER and their 17 QuEst features."""

import zlib
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from liveqe.compiled import Array
from liveqe.engine.names import shard_of
from liveqe.errors import InvalidInput
from liveqe.labels.ter import compare
from liveqe.logs.reading import Place, Row
from liveqe.online.blocks.quest import FEATURES, quest_features
from liveqe.online.memory.corpus import Corpus
from liveqe.text.tokens import tokenize

MAX_STREAM_ROWS = 3_000  # an editor's later rows in a domain are left out
FOLDS = 10


class Instance(NamedTuple):
    row: Row
    hter: float
    features: Array


def instances(log: Iterable[tuple[Place, Row]], tokenized: bool) -> list[Instance]:
    """The features are the files' own if every row has them."""
    rows, counts = [], Counter[tuple[bytes, str, str | None]]()
    for place, row in log:
        if row.reviewed and row.origin != "locked":
            counts[stream := (shard_of(row), row.user, row.domain)] += 1
            rows += [(place, row)] * (counts[stream] <= MAX_STREAM_ROWS)
    texts = [
        [tokenize(text or "", tokenized) for text in (row.source, row.mt, row.post_edit)] for _, row in rows
    ]
    if all(row.gold_features for _, row in rows):
        features = [_given(*each) for each in rows]
    else:
        features = _computed([row for _, row in rows], texts)
    return [
        Instance(row, compare(mt, post_edit).hter, x)
        for (_, row), (_, mt, post_edit), x in zip(rows, texts, features, strict=True)
    ]


def _given(place: Place, row: Row) -> Array:
    try:
        return np.asarray_chkfinite((row.gold_features or "").split(), float).reshape(FEATURES)
    except ValueError:
        raise InvalidInput(f"{place}: the features are not {FEATURES} numbers") from None


def _computed(rows: list[Row], texts: list[list[Array]]) -> list[Array]:
    """The post-edits of other sources stand in for the corpus that QuEst would have."""
    shards: dict[bytes, list[tuple[int, int]]] = {}
    for n, row in enumerate(rows):
        shards.setdefault(shard_of(row), []).append((n, zlib.crc32((row.source or "").encode()) % FOLDS))
    features = {}
    for members in shards.values():
        for fold in range(FOLDS):
            corpus = Corpus.of((texts[n][0], texts[n][2]) for n, own in members if own != fold)
            for n in (n for n, own in members if own == fold):
                source, mt, _ = texts[n]
                features[n] = quest_features(source, mt, *corpus.read(source, mt))
    return [features[n] for n in range(len(rows))]
