"""The adaptive model as a member of a stack: it learns the training rows once, and is then frozen."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec
import numpy as np
from safetensors.numpy import load_file

from liveqe import codec
from liveqe.compiled import Array
from liveqe.engine.shard import Shard
from liveqe.engine.stored.shard import dump_shard, load_shard
from liveqe.engine.stored.shard_1_weights import TABLES, named_parts
from liveqe.labels.ter import compare
from liveqe.online.adaptive import PARTS, Adaptive
from liveqe.online.distribution import quantile
from liveqe.online.example import Context, Example, Lesson
from liveqe.trained.samples import Labelled, Sample

MAX_BYTES = 2**28
FILE, OLD_FILE = "memory.msgpack", "memory.safetensors"  # the latter up to format 2


def _example(sample: Sample) -> Example:
    return Example(sample.source.tokens, sample.mt.tokens, Context())


def _learned(rows: Iterable[Labelled]) -> Adaptive:
    model = Adaptive()
    model.limit(MAX_BYTES)
    for row in rows:
        if row.post_edit is not None:
            edits = compare(row.mt.tokens, row.post_edit.tokens)
            model.learn(_example(row), Lesson(edits, changed=edits.count > 0))
    return model


def learn_memory(rows: Sequence[Labelled], folder: Path) -> None:
    (folder / FILE).write_bytes(msgspec.msgpack.encode(dump_shard(Shard(None, "", "", _learned(rows)))))


def logits(p: Array) -> Array:
    return np.log((p + 0.01) / (1.01 - p))


def jackknifed(rows: Sequence[Labelled], folds: int) -> list[Array]:
    """Each row's probabilities, as in `read`, from a memory that has learned only the other folds."""
    found: dict[int, Array] = {}
    for fold in range(folds):
        model = _learned(row for row in rows if row.fold(folds) != fold)
        found |= {n: model.read(_example(row)).p for n, row in enumerate(rows) if row.fold(folds) == fold}
    return [found[n] for n in range(len(rows))]


def _from_format_2(path: Path) -> Adaptive:
    arrays = load_file(path)
    fields = named_parts(
        [arrays[name] for name in TABLES], (arrays["words"], arrays["sentence"]), arrays["moments"]
    )
    blank = {kind: msgspec.structs.asdict(kind()) for kind in PARTS if kind.name in fields}
    return Adaptive(codec.decode(codec.encode(own | fields[kind.name]), kind) for kind, own in blank.items())


class FrozenMemory:
    def __init__(self, folder: Path) -> None:
        if (folder / FILE).exists():
            model = load_shard(msgspec.msgpack.decode((folder / FILE).read_bytes(), type=list[bytes])).model
        else:
            model = _from_format_2(folder / OLD_FILE)
        assert isinstance(model, Adaptive)
        self._model = model

    def read(self, sample: Sample) -> tuple[Array, float]:
        """The word network's four probabilities for each word and the end, and the median HTER."""
        evidence = self._model.read(_example(sample))
        return evidence.p, quantile(evidence.cdf, 0.5)
