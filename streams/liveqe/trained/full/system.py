"""`full`.

Its members learn seven rows in eight, and the stacker learns from their predictions for the rest.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from liveqe.errors import InvalidInput
from liveqe.trained.ape.system import Ape
from liveqe.trained.encoder.system import Encoder
from liveqe.trained.full.stacker import Evidence, Stacker
from liveqe.trained.job import Job
from liveqe.trained.memory import FrozenMemory, learn_memory, logits
from liveqe.trained.samples import Sample, Scores
from liveqe.trained.stacked.system import Stacked
from liveqe.trained.training import train_member

MIN_HELD_OUT = 10
STACKER = "stacker.safetensors"


class Members:
    def __init__(self, folder: Path) -> None:
        self._stacked, self._encoder = Stacked(folder / "stacked"), Encoder(folder / "encoder")
        self._ape, self._memory = Ape(folder / "ape"), FrozenMemory(folder)

    def evidence(self, samples: Sequence[Sample]) -> list[Evidence]:
        edited = self._ape.vote(samples, self._ape.voters[0])  # each further voter would take as long again
        scores = self._stacked.score(samples), self._encoder.score(samples), edited
        found = []
        for sample, forced, stacked, encoder, ape in zip(
            samples, self._ape.forced(samples), *scores, strict=True
        ):
            assert encoder.gaps is not None
            p, median = self._memory.read(sample)
            words = np.pad(np.column_stack([stacked.words, encoder.words, ape.words]), ((0, 1), (0, 0)))
            columns = (
                words,
                encoder.gaps,
                logits(p),
                np.log(0.01 - forced),
                np.exp(forced),
            )
            found.append(Evidence(np.column_stack(columns), np.array([encoder.hter, ape.hter, median])))
        return found


class Full:
    USES = tuple(dict.fromkeys(Stacked.USES + Encoder.USES + Ape.USES))

    def __init__(self, folder: Path) -> None:
        self._members, self._stacker = Members(folder), Stacker(**load_file(folder / STACKER))

    def score(self, samples: Sequence[Sample]) -> list[Scores]:
        return list(map(self._stacker.score, self._members.evidence(samples)))

    @staticmethod
    def fit(job: Job) -> None:
        seen = [row for row in job.train if not row.held_out]
        held_out = [row for row in job.train if row.held_out]
        if sum(row.post_edit is not None for row in held_out) < MIN_HELD_OUT:
            raise InvalidInput("`full` needs some hundred post-edits with different sources")
        for name in ("stacked", "encoder", "ape"):
            train_member(name, job, seen)
        learn_memory(seen, job.folder)
        save_file(
            Stacker.fit(Members(job.folder).evidence(held_out), held_out)._asdict(), job.folder / STACKER
        )
