"""Linear layers in 8-bit integers, for x86 processors that lack bfloat16."""

import torch
from torch import Tensor, nn

WEIGHT_LEVELS = 63  # with 127, AVX2's sums of two products could overflow
INPUT_LEVELS, INPUT_ZERO = 127, 128


class Quantised(nn.Module):
    """Each token has its own scale, so a segment's scores do not depend on its batch."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight = layer.weight.detach()
        self._scales = weight.abs().amax(1).clamp(min=1e-12) / WEIGHT_LEVELS
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._bias = torch.zeros(len(weight)) if layer.bias is None else layer.bias.detach().clone()
        levels = (weight / self._scales[:, None]).round().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(levels, None)

    def forward(self, x: Tensor) -> Tensor:
        rows = x.flatten(0, -2)
        scale = torch.maximum(rows.amax(1), -rows.amin(1)).clamp(min=1e-12)[:, None] / INPUT_LEVELS
        levels = torch.addcdiv(torch.tensor(INPUT_ZERO + 0.5), rows, scale).to(torch.uint8)
        weights = self._packed, self._scales, self._zeros
        product = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, INPUT_ZERO, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, product, scale, out=product).unflatten(0, x.shape[:-1])


def quantise(model: nn.Module) -> nn.Module:
    for name, layer in list(model.named_modules()):
        if isinstance(layer, nn.Linear):
            model.set_submodule(name, Quantised(layer))
    return model
