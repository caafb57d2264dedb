"""A version of what a shard's encoder has learned."""

import hashlib
from typing import NamedTuple

import safetensors.torch

from liveqe.trained.hardware import DEVICE
from liveqe.trained.live.backbone import Backbone, Weights


class Snapshot(NamedTuple):
    """`data` has the weights by their order, since transformers may rename an encoder's layers."""

    number: int
    name: str
    data: bytes

    @classmethod
    def of(cls, backbone: Backbone, number: int, weights: Weights) -> Snapshot:
        """A number comes again after a rollback, so the name also has a hash of the weights."""
        data = safetensors.torch.save({str(n): weights[path].half() for n, path in enumerate(backbone.blank)})
        return cls(number, f"{backbone.family}@{number}.{hashlib.sha256(data).hexdigest()[:6]}", data)

    def weights(self, backbone: Backbone) -> Weights:
        stored = safetensors.torch.load(self.data)
        return {path: stored[str(n)].to(DEVICE).float() for n, path in enumerate(backbone.blank)}
