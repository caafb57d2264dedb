"""`encoder`."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel

from liveqe.trained import pretrained
from liveqe.trained.descent import Plan, descend
from liveqe.trained.encoder.network import Network
from liveqe.trained.encoder.pieces import cut
from liveqe.trained.encoder.quantised import quantise
from liveqe.trained.hardware import BF16, INT8, in_buckets
from liveqe.trained.job import Job
from liveqe.trained.samples import Sample, Scores

EPOCHS = 2
BATCH_PIECES = 900
RATE = 0.04  # over the encoder's width
HEADS_RATE = 1e-3
FROZEN = 0.25  # the share of the layers that, like the embeddings, stay as they are
HEADS = "heads.safetensors"


class Encoder:
    USES = ("seed", "epochs", "encoder")

    def __init__(self, folder: Path) -> None:
        encoder, self._tokeniser = pretrained.load(AutoModel, folder)
        self._network = Network(
            encoder.to(torch.bfloat16) if BF16 else quantise(encoder) if INT8 else encoder
        )
        self._network.heads.load_state_dict(load_file(folder / HEADS))

    def score(self, samples: Sequence[Sample]) -> list[Scores]:
        pieces = cut(self._tokeniser, samples)
        sizes = [each.size for each in pieces]
        return in_buckets(lambda batch: self._network(batch).scores(), pieces, sizes, BATCH_PIECES)

    @staticmethod
    def fit(job: Job) -> None:
        torch.manual_seed(job.options.seed)
        encoder, tokeniser = pretrained.load(AutoModel, job.options.encoder)
        network, pieces = Network(encoder), cut(tokeniser, job.train)

        def loss(places: list[int]) -> torch.Tensor:
            return network([pieces[n] for n in places]).loss([job.train[n] for n in places])

        groups = [
            {"params": _thaw(network), "lr": RATE / encoder.config.hidden_size},
            {"params": network.heads.parameters(), "lr": HEADS_RATE},
        ]
        plan = Plan("encoder", job.options.epochs or EPOCHS, [each.size for each in pieces], BATCH_PIECES)
        descend(job, plan, torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True), loss)
        for part in (encoder, tokeniser):
            part.save_pretrained(job.folder)
        save_file(network.heads.state_dict(), job.folder / HEADS)


def _thaw(network: Network) -> list[torch.nn.Parameter]:
    """The weights to train."""
    network.encoder.requires_grad_(False)
    layers = next(module for module in network.encoder.modules() if isinstance(module, torch.nn.ModuleList))
    return list(layers[int(FROZEN * len(layers)) :].requires_grad_(True).parameters())
