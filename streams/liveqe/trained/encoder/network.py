"""The encoder, its heads, and what they are trained on."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from liveqe.trained.encoder.pieces import Pieces
from liveqe.trained.hardware import DEVICE, padded
from liveqe.trained.samples import Labelled, Scores

WORD, GAP_BEFORE, GAP_AFTER, HTER = range(4)
FIRST_BIASES = (-1.4, -1.5, -1.5, -1.0)
GAP_WEIGHT, HTER_WEIGHT = 0.5, 0.7


class Logits(NamedTuple):
    """Those of a batch's samples, end to end. `counts` has each one's number of words."""

    words: Tensor
    gaps: Tensor
    hter: Tensor
    counts: list[int]

    def scores(self) -> list[Scores]:
        words = self.words.cpu().split(self.counts)
        gaps = self.gaps.cpu().split([count + 1 for count in self.counts])
        found = zip(words, gaps, self.hter.sigmoid().tolist(), strict=True)
        return [Scores(words.numpy(), gaps.numpy(), hter) for words, gaps, hter in found]

    def loss(self, rows: Sequence[Labelled]) -> Tensor:
        """The mean for a word. A row may lack the tags of its gaps."""
        sizes = np.array(self.counts) + 1
        gaps = [np.zeros(len(row.bad) + 1) if row.gaps is None else row.gaps for row in rows]
        has_gaps = np.repeat([row.gaps is not None for row in rows], sizes)
        terms = (
            (self.words, np.concatenate([row.bad for row in rows]), 1.0),
            (self.gaps, np.concatenate(gaps), GAP_WEIGHT * has_gaps),
            (self.hter, np.array([row.hter for row in rows]), HTER_WEIGHT * sizes),
        )
        losses = [cross_entropy(x, x.new_tensor(y), x.new_tensor(w), reduction="sum") for x, y, w in terms]
        return torch.stack(losses).sum() / int(sizes.sum())


class Network(nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder
        self.heads = nn.Linear(encoder.config.hidden_size, 4, device=DEVICE)
        self.heads.bias.data = torch.tensor(FIRST_BIASES, device=DEVICE)

    def forward(self, batch: Sequence[Pieces]) -> Logits:
        windows = [window for pieces in batch for window in pieces.windows]
        ids, mask = padded(windows, self.encoder.config.pad_token_id)
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        with torch.autocast(DEVICE.type, enabled=False):
            outputs = self.heads(states.float())
        kept = np.zeros(ids.shape, bool)
        for row, part in zip(kept, (part for pieces in batch for part in pieces.kept), strict=True):
            row[part] = True
        return _pooled(outputs.flatten(0, 1)[np.flatnonzero(kept)], batch)


def _pooled(outputs: Tensor, batch: Sequence[Pieces]) -> Logits:
    """A word has the mean of its pieces, and a gap the sum of the two around it."""
    sums = nn.functional.pad(outputs.double().cumsum(0), (0, 0, 1, 0))

    def mean(column: int, starts: Any, stops: Any) -> Tensor:
        return ((sums[stops, column] - sums[starts, column]) / sums.new_tensor(stops - starts)).float()

    edges = np.cumsum([0, *(sum(part.stop - part.start for part in pieces.kept) for pieces in batch)])
    starts = np.concatenate([first + pieces.starts for first, pieces in zip(edges, batch, strict=False)])
    stops = np.concatenate([first + pieces.stops for first, pieces in zip(edges, batch, strict=False)])
    counts = [len(pieces.starts) for pieces in batch]
    ends = np.cumsum(counts)
    after, before = np.insert(starts, ends, edges[1:] - 1), np.insert(stops - 1, ends - counts, edges[:-1])
    gaps = outputs[after, GAP_BEFORE] + outputs[before, GAP_AFTER]
    return Logits(mean(WORD, starts, stops), gaps, mean(HTER, edges[:-1], edges[1:]), counts)
