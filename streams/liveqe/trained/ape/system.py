"""`ape`."""

import logging
from collections.abc import Sequence
from functools import cache
from itertools import chain, islice
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import msgspec
import numpy as np

from liveqe.compiled import Array
from liveqe.errors import InvalidInput
from liveqe.labels.ter import BAD_WORD
from liveqe.trained.ape.decoding import Voice, decode
from liveqe.trained.ape.round_trip import round_trip
from liveqe.trained.ape.translator import Translator
from liveqe.trained.ape.triples import Triple, edits_between, parts
from liveqe.trained.job import Job
from liveqe.trained.measures import all_bad, best_threshold
from liveqe.trained.samples import Sample, Scores

NAMES = ("from-source", "from-mt")
EPOCHS = 1
MAX_OVERSAMPLING = 20  # of the real triples against the round-trip ones
SHARES, PENALTIES = (1.0, 0.85, 0.7, 0.55), (0.0, 0.5, 1.0, 1.5, 2.0, 3.0)
TUNING_ROWS = 250
AROUND = ((0, 0), (-0.15, -0.7), (-0.3, -1.5), (1, 0.5))  # the voters' distances from the tuned weights
WEIGHTS = "weights.json"

log = logging.getLogger(__name__)


class Weights(NamedTuple):
    """The source model's share against the MT model's, and the cost of a piece that the MT lacks."""

    share: float
    penalty: float


class Ape:
    USES = ("seed", "epochs", "seq2seq", "monolingual")

    def __init__(self, folder: Path, voters: list[Weights] | None = None) -> None:
        """The first voter has the tuned weights. In format 1 it is the only one."""
        self._translators = [Translator(folder / name).for_serving() for name in NAMES]
        stored: Any = voters or msgspec.json.decode(
            (folder / WEIGHTS).read_bytes(), type=list[float | Weights]
        )
        self.voters = list(map(Weights._make, np.reshape(stored, (-1, 2)).tolist()))

    def score(self, samples: Sequence[Sample]) -> list[Scores]:
        """The share of the voters' post-edits that change each word, and their mean HTER."""
        return [
            Scores(np.mean([v.words for v in votes], 0), None, fmean(v.hter or 0 for v in votes))
            for votes in zip(*(self.vote(samples, weights) for weights in self.voters), strict=True)
        ]

    def vote(self, samples: Sequence[Sample], weights: Weights) -> list[Scores]:
        """The tags and HTER of one automatic post-edit."""
        (share, penalty), (from_source, from_mt) = weights, self._translators
        split = [parts(sample.source.words, sample.mt.words) for sample in samples]
        sources, mts = zip(*chain.from_iterable(split), strict=True)
        outputs = iter(
            decode([Voice(from_source, share, sources), Voice(from_mt, 1 - share, mts)], mts, penalty)
        )
        scores = []
        for sample, own in zip(samples, split, strict=True):
            # A word with a letter that the model lacks is compared as the model would write it.
            mt = ["".join(from_source.words(from_source.spelling(word))) or word for word in sample.mt.words]
            edits = edits_between(mt, list(chain.from_iterable(islice(outputs, len(own)))))
            scores.append(Scores(edits.bad[:-1, BAD_WORD].astype(float), None, edits.hter))
        return scores

    def forced(self, samples: Sequence[Sample]) -> list[Array]:
        """Both translators' `forced` columns, for each word of the MT and its end."""
        split = [parts(sample.source.words, sample.mt.words) for sample in samples]
        found = [
            translator.forced([(part[side], part[1]) for part in chain.from_iterable(split)])
            for side, translator in enumerate(self._translators)
        ]
        both = map(np.hstack, zip(*found, strict=True))
        joined = (list(islice(both, len(own))) for own in split)
        return [np.vstack([*(rows[:-1] for rows in own[:-1]), own[-1]]) for own in joined]

    @staticmethod
    def fit(job: Job) -> None:
        triples: list[Triple] = [
            part  # type: ignore[misc]
            for row in job.train
            if row.post_edit is not None
            for part in parts(row.source.words, row.mt.words, row.post_edit.words)
        ]
        if not triples:
            raise InvalidInput("`ape` learns from post-edits, and these rows have only tags")
        if job.options.monolingual:
            made = round_trip(job, triples, job.options.epochs or EPOCHS)
            triples = made + triples * max(1, min(MAX_OVERSAMPLING, len(made) // len(triples)))
        for side, name in enumerate(NAMES):
            translator = Translator(job.options.seq2seq)
            translator.prompt_for(*job.shards[0][1:])
            pairs = [(triple[side], triple[2]) for triple in triples]
            translator.fit(job, name, pairs, job.options.epochs or EPOCHS)
            translator.save(job.folder / name)
        share, penalty = _tuned(job)
        voters = [Weights(min(1.0, share + a), penalty + b) for a, b in AROUND]
        (job.folder / WEIGHTS).write_bytes(msgspec.json.encode(voters))


def _tuned(job: Job) -> Weights:
    """Climbs the grid of weights towards the best F1-mult on dev."""
    ape, dev = Ape(job.folder, [Weights(1, 0)]), job.dev[:TUNING_ROWS]

    @cache
    def f1_mult(spot: tuple[int, int]) -> float:
        weights = Weights(SHARES[spot[0]], PENALTIES[spot[1]])
        found, _ = best_threshold(
            np.concatenate([each.words for each in ape.vote(dev, weights)]), all_bad(dev)
        )
        log.info("Share %g and penalty %g: F1-mult %.4f", *weights, found)
        return found

    spot, last = (2, 2), None
    while spot != last:
        i, j = last = spot
        around = (i, j), (i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1)
        spot = max((s for s in around if 0 <= s[0] < len(SHARES) and 0 <= s[1] < len(PENALTIES)), key=f1_mult)
    return Weights(SHARES[spot[0]], PENALTIES[spot[1]])
