"""The adaptive model as a member of the stack: it learns the training rows once, and is then frozen."""

from collections.abc import Sequence
from pathlib import Path

from safetensors.numpy import load_file, save_file

from liveqe.compiled import Array
from liveqe.labels.ter import compare
from liveqe.online.adaptive import Adaptive
from liveqe.online.distribution import quantile
from liveqe.online.example import Context, Example
from liveqe.online.memory.memory import Memory
from liveqe.online.networks import Networks
from liveqe.trained.samples import Labelled, Sample

MAX_BYTES = 2**28
FILE = "memory.safetensors"


def _example(sample: Sample) -> Example:
    return Example(sample.source.tokens, sample.mt.tokens, Context())


def learn_memory(rows: Sequence[Labelled], folder: Path) -> None:
    model = Adaptive()
    model.limit(MAX_BYTES)
    for row in rows:
        if row.post_edit is not None:
            model.learn(_example(row), compare(row.mt.tokens, row.post_edit.tokens))
    save_file({**model.memory._asdict(), **model.networks._asdict(), "moments": model.moments}, folder / FILE)


class FrozenMemory:
    def __init__(self, folder: Path) -> None:
        arrays = load_file(folder / FILE)
        networks, memory = (kind._make(arrays[name] for name in kind._fields) for kind in (Networks, Memory))
        self._model = Adaptive(networks, memory, arrays["moments"])  # type: ignore[arg-type]

    def read(self, sample: Sample) -> tuple[Array, float]:
        """The word network's four probabilities for each word and the end, and the median HTER."""
        reading = self._model.read(_example(sample))
        assert reading.estimate.detail
        return reading.work[-1][0], quantile(reading.estimate.detail.cdf, 0.5)
