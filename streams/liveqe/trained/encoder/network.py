"""The encoder, and its heads."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from liveqe.trained.encoder.pieces import Pieces
from liveqe.trained.hardware import DEVICE, padded

WORD, GAP_BEFORE, GAP_AFTER, HTER = range(4)
FIRST_BIASES = (-1.4, -1.5, -1.5, -1.0)


class Network(nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder
        self.heads = nn.Linear(encoder.config.hidden_size, 4, device=DEVICE)
        self.heads.bias.data = torch.tensor(FIRST_BIASES, device=DEVICE)

    def forward(self, batch: Sequence[Pieces]) -> list[tuple[Tensor, Tensor, Tensor]]:
        """The logits of each sample's words, gaps and HTER."""
        ids, mask = padded(
            [window for pieces in batch for window in pieces.windows], self.encoder.config.pad_token_id
        )
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        with torch.autocast(DEVICE.type, enabled=False):
            rows = iter(self.heads(states.float()).cpu())
            return [
                _pooled(torch.cat([next(rows)[kept] for kept in pieces.kept]), pieces) for pieces in batch
            ]


def _pooled(outputs: Tensor, pieces: Pieces) -> tuple[Tensor, Tensor, Tensor]:
    starts, stops = torch.as_tensor(pieces.starts), torch.as_tensor(pieces.stops)
    sums, pad = nn.functional.pad(outputs[:, WORD].cumsum(0), (1, 0)), nn.functional.pad
    gaps = outputs[pad(starts, (0, 1), value=-1), GAP_BEFORE] + outputs[pad(stops - 1, (1, 0)), GAP_AFTER]
    return (sums[stops] - sums[starts]) / (stops - starts), gaps, outputs[:, HTER].mean()
