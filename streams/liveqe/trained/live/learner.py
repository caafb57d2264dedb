"""Gradient steps on one set of weights."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from liveqe.trained.encoder.pieces import cut
from liveqe.trained.hardware import buckets
from liveqe.trained.live.backbone import Backbone, Weights
from liveqe.trained.live.examples import Triple

BATCH_PIECES = 1_024  # a row with more is not learned
WARM_UP = 30  # steps, over which the rate rises
AVERAGED = 400  # about the most steps that the average spans


class Learner:
    """`averaged` follows the weights slowly. It is steadier than they are, and is what gets served."""

    def __init__(self, backbone: Backbone, start: Weights) -> None:
        self._backbone, self._steps = backbone, 0
        self._weights = {path: weight.clone().requires_grad_() for path, weight in start.items()}
        self.averaged = {path: weight.clone() for path, weight in start.items()}
        self._optimiser = torch.optim.AdamW(self._weights.values(), betas=(0.9, 0.98), fused=True)

    def learn(self, rows: Sequence[Triple], rate: float) -> None:
        weights, averaged = list(self._weights.values()), list(self.averaged.values())
        for loss, _ in self._losses(self._weights, rows):
            self._steps += 1
            self._optimiser.param_groups[0]["lr"] = rate * min(1.0, self._steps / WARM_UP)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            self._optimiser.step()
            self._optimiser.zero_grad()
            with torch.no_grad():
                torch._foreach_lerp_(averaged, weights, max(1 / AVERAGED, 4 / (self._steps + 4)))

    def loss(self, weights: Weights, rows: Sequence[Triple]) -> float:
        """The mean for a word, of any weights."""
        with torch.no_grad():
            found = [(loss.item(), words) for loss, words in self._losses(weights, rows)]
        return sum(loss * words for loss, words in found) / max(1, sum(words for _, words in found))

    def _losses(self, weights: Weights, triples: Sequence[Triple]) -> Iterator[tuple[torch.Tensor, int]]:
        """Each batch's loss, and the number of words and gaps that it is the mean of."""
        rows = [triple.labelled() for triple in triples]
        pieces = cut(self._backbone.tokeniser, rows)
        sizes = [each.size for each in pieces]
        for places in buckets(sizes, BATCH_PIECES, np.random.default_rng(self._steps)):
            if sizes[places[0]] <= BATCH_PIECES:
                logits = self._backbone.run(weights, [pieces[place] for place in places])
                yield logits.loss([rows[place] for place in places]), len(logits.gaps)
