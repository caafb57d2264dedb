"""The training loop of the networks. Resumed after an interruption, it ends with the same weights."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from liveqe.trained.hardware import buckets, mixed_precision
from liveqe.trained.job import Job
from liveqe.trained.training import UNFINISHED

SAVE_STEPS = 100
WARM_UP = 0.06  # the share of the steps over which the rate rises; it then falls to 0

log = logging.getLogger(__name__)


class Plan(NamedTuple):
    """`budget` is the total of the rows' `sizes` in a batch."""

    name: str
    epochs: int
    sizes: Sequence[int]
    budget: int


def descend(
    job: Job, plan: Plan, optimiser: torch.optim.Optimizer, loss: Callable[[list[int]], torch.Tensor]
) -> None:
    """`loss` takes the places of a batch's rows."""
    rng, path = np.random.default_rng(job.options.seed), job.folder / UNFINISHED / f"{plan.name}.safetensors"
    batches = [batch for _ in range(plan.epochs) for batch in buckets(plan.sizes, plan.budget, rng)]
    rates = [group["lr"] for group in optimiser.param_groups]
    weights = [weight for group in optimiser.param_groups for weight in group["params"]]
    losses = []
    for step in job.track(range(_restore(path, weights, optimiser), len(batches)), plan.name):
        torch.manual_seed(job.options.seed * 1_000_003 + step)
        pace = min((step + 1) / (WARM_UP * len(batches)), (1 - step / len(batches)) / (1 - WARM_UP), 1.0)
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * pace
        with mixed_precision():
            value = loss(batches[step])
        value.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(value.item())
        if (step + 1) % SAVE_STEPS == 0 or step + 1 == len(batches):
            _save(path, step + 1, weights, optimiser)
            log.info("%s: step %d of %d, loss %.3f", plan.name, step + 1, len(batches), np.mean(losses))
            losses = []


def _save(path: Path, steps: int, weights: list[torch.Tensor], optimiser: torch.optim.Optimizer) -> None:
    tensors = {"steps": torch.tensor(steps)} | {str(k): weight.detach() for k, weight in enumerate(weights)}
    for k, state in optimiser.state_dict()["state"].items():
        tensors |= {f"{k}.{name}": value for name, value in state.items()}
    save_file(tensors, path.with_suffix(".partial"))
    path.with_suffix(".partial").replace(path)


def _restore(path: Path, weights: list[torch.Tensor], optimiser: torch.optim.Optimizer) -> int:
    """Returns the number of steps already taken."""
    if not path.exists():
        return 0
    tensors, state = load_file(path), optimiser.state_dict()
    steps = int(tensors.pop("steps"))
    for key, value in tensors.items():
        k, _, name = key.partition(".")
        if name:
            state["state"].setdefault(int(k), {})[name] = value.clone()
        else:
            weights[int(k)].data.copy_(value)
    optimiser.load_state_dict(state)
    return steps
