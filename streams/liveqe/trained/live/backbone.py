"""The pretrained encoder, which never changes and which all shards share.

What a shard learns is a low-rank adapter beside each linear layer (Hu et al. 2022), and the heads. That is a
few megabytes, so a snapshot is cheap to store, to send and to swap.
"""

import hashlib
from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.func import functional_call
from transformers import AutoModel

from liveqe.errors import InvalidInput
from liveqe.trained import pretrained
from liveqe.trained.encoder.network import Logits, Network
from liveqe.trained.encoder.pieces import Pieces
from liveqe.trained.encoder.quantised import quantise
from liveqe.trained.hardware import BF16, DEVICE, INT8

DEPTH = 2 / 3  # the share of the layers that is used
RANK = 16
GAIN = 2  # of an adapter's output

Weights = dict[str, Tensor]


class Adapted(nn.Module):
    def __init__(self, frozen: nn.Module, inputs: int, outputs: int) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Parameter((2 * torch.rand(inputs, RANK) - 1).to(DEVICE) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(RANK, outputs, device=DEVICE))

    def forward(self, x: Tensor) -> Tensor:
        rows = x.flatten(0, -2)
        y = self.frozen(rows).addmm_(rows @ self.down.to(x.dtype), self.up.to(x.dtype), alpha=GAIN)
        return y.unflatten(0, x.shape[:-1])


class Backbone:
    """`name` is a hub name or a folder. One that only serves is in 8-bit integers where that is faster."""

    def __init__(self, name: str, serves: bool) -> None:
        encoder, self.tokeniser = pretrained.load(AutoModel, name)
        if self.tokeniser.cls_token_id is None or self.tokeniser.sep_token_id is None:
            raise InvalidInput(
                f"{name} is not an encoder of BERT's kind, such as FacebookAI/xlm-roberta-base"
            )
        layers = next(module for module in encoder.modules() if isinstance(module, nn.ModuleList))
        del layers[ceil(DEPTH * len(layers)) :]
        self.family, self.fingerprint = Path(name).resolve().name, _fingerprint(layers)
        linear = {
            path: (layer.in_features, layer.out_features)
            for path, layer in layers.named_modules()
            if isinstance(layer, nn.Linear)
        }
        encoder.requires_grad_(False)
        encoder = encoder.to(torch.bfloat16) if BF16 else quantise(encoder) if INT8 and serves else encoder
        torch.manual_seed(0)
        for path, shape in linear.items():
            layers.set_submodule(path, Adapted(layers.get_submodule(path), *shape))
        self._network = Network(encoder).eval()
        self._network.heads.weight.data.zero_()
        self.blank: Weights = {
            path: weight.detach() for path, weight in self._network.named_parameters() if weight.requires_grad
        }

    def run(self, weights: Weights, batch: Sequence[Pieces]) -> Logits:
        return functional_call(self._network, weights, (batch,), tie_weights=False)


def _fingerprint(layers: Any) -> str:
    """Tells one encoder from another by its biases, whatever its name or its folder."""
    biases = (weight.detach().cpu().numpy() for weight in layers.parameters() if weight.dim() == 1)
    return hashlib.sha256(b"".join(bias.tobytes() for bias in biases)).hexdigest()[:16]
