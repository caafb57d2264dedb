"""Linear layers in 8-bit integers, for x86 processors that lack bfloat16."""

from typing import Any

import torch
from torch import Tensor, nn

WEIGHT_LEVELS = 63  # with 127, AVX2's sums of two products could overflow
INPUT_LEVELS = 255
OUTLIERS = 14  # input channels that stay in floating point; a few are far larger than the rest
PROBE_PIECES = 48


class Quantised(nn.Module):
    """Each token has its own range, so a segment's scores do not depend on its batch."""

    def __init__(self, layer: nn.Linear, seen: Tensor) -> None:
        """`seen` is an input that shows which channels are large."""
        super().__init__()
        weight = layer.weight.detach()
        self._outliers = seen.flatten(0, -2).square().mean(0).argsort(descending=True)[:OUTLIERS]
        self._rest = torch.ones(layer.in_features).index_fill(0, self._outliers, 0)
        self._scales = (weight * self._rest).abs().amax(1).clamp(min=1e-12) / WEIGHT_LEVELS
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        levels = (weight * self._rest / self._scales[:, None]).round().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(levels, None)
        bias = torch.zeros(len(weight)) if layer.bias is None else layer.bias.detach()
        self._exact = torch.vstack([weight.T[self._outliers], levels.sum(1) * self._scales, bias])

    def forward(self, x: Tensor) -> Tensor:
        rows = x.flatten(0, -2)
        rest = rows * self._rest
        low = rest.amin(1, keepdim=True)
        scale = (rest.amax(1, keepdim=True) - low).clamp(min=1e-6) / INPUT_LEVELS
        levels = torch.addcdiv(0.5 - low / scale, rest, scale, out=rest).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            levels,
            1.0,
            0,
            self._packed,
            self._scales,
            self._zeros,
            None,
            1.0,
            0,
            torch.float32,
            "none",
            [],
            "",
        )
        exact = torch.hstack([rows[:, self._outliers], low, torch.ones_like(low)])
        return product.mul_(scale).addmm_(exact, self._exact).unflatten(0, x.shape[:-1])


def quantise(encoder: Any) -> Any:
    names = {layer: name for name, layer in encoder.named_modules() if isinstance(layer, nn.Linear)}
    seen: dict[Any, Tensor] = {}
    for layer in names:
        layer.register_forward_pre_hook(lambda layer, inputs: seen.update({layer: inputs[0]}))
    with torch.no_grad():
        encoder(torch.arange(PROBE_PIECES)[None] * 97 % encoder.config.vocab_size)
    for layer, x in seen.items():
        encoder.set_submodule(names[layer], Quantised(layer, x))
    return encoder
