"""Keeps the training rows' features on disk, in parts, so that memory holds only one part at a time."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from liveqe.compiled import Array
from liveqe.trained.job import Job
from liveqe.trained.linear.features import JOINED
from liveqe.trained.linear.sentences import Sentences
from liveqe.trained.linear.sequence import Features
from liveqe.trained.training import UNFINISHED

MAX_FEATURES = 2**22  # which bounds the weights in memory; 10,000 rows have about a million

Part = tuple[Sequence[int], Sentences]  # with the places of its rows among the job's


class Shelf:
    """`keys` has the sorted keys of the features that get weights."""

    def __init__(self, job: Job, parts: Iterable[Part]) -> None:
        self._paths = []
        for n, (places, (keys, real, bounds)) in enumerate(parts):
            gold = np.concatenate([np.append(job.train[place].bad, 0) for place in places]).astype(np.uint8)
            self._paths.append(path := job.folder / UNFINISHED / f"part-{n}.safetensors")
            save_file({"keys": keys.T.copy(), "real": real, "bounds": bounds, "gold": gold}, path)
        self.keys = np.sort(np.append(self._frequent(), np.arange(real.shape[1])))
        for path in self._paths:
            part = load_file(path)
            features = Sentences(part.pop("keys").T, part["real"], part["bounds"]).features(self.keys)
            save_file(part | features._asdict(), path)

    def shuffled(self, rng: np.random.Generator) -> Iterator[tuple[Features, Array, Array]]:
        """Each part's features, the bounds of its sentences, and its labels."""
        for n in rng.permutation(len(self._paths)):
            part = load_file(self._paths[n])
            yield Features._make(part[name] for name in Features._fields), part["bounds"], part["gold"]

    def _frequent(self) -> Array:
        """Without the rarest, if there are over MAX_FEATURES."""
        keys, counts, too_few = np.zeros(0, np.int64), np.zeros(0, np.int64), 0
        for k in range(len(JOINED)):
            column = np.concatenate([safe_open(path, "np").get_slice("keys")[k] for path in self._paths])
            keys, counts = map(np.append, (keys, counts), np.unique_counts(column), strict=True)
            if np.sum(counts > too_few) > MAX_FEATURES:
                too_few = np.partition(counts, -MAX_FEATURES)[-MAX_FEATURES]
            keys, counts = keys[counts > too_few], counts[counts > too_few]
        return keys
