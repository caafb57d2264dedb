"""Where torch computes, and in batches of what size."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
BF16 = (
    torch.cuda.is_bf16_supported(including_emulation=False)
    if DEVICE.type == "cuda"
    else bool(torch.cpu.get_capabilities().get("avx512_bf16"))
)
INT8 = DEVICE.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx2"))


def mixed_precision() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=BF16)


def buckets(sizes: Sequence[int], budget: int, rng: np.random.Generator | None = None) -> list[list[int]]:
    """Batches of places whose items have like sizes and, padded, fill about `budget`. `rng` shuffles them."""
    jitter = rng.uniform(0.95, 1.05, len(sizes)) if rng else 1
    batches: list[list[int]] = []
    for place in np.argsort(np.array(sizes) * jitter, kind="stable").tolist():
        if not batches or (len(batches[-1]) + 1) * max(1, sizes[place]) > budget:
            batches.append([])
        batches[-1].append(place)
    if rng:
        rng.shuffle(batches)
    return batches


def in_buckets[Item](
    run: Callable[[list[Item]], Sequence[Any]], items: Sequence[Item], sizes: Sequence[int], budget: int
) -> list[Any]:
    """The result of `run` for each item, in the items' order."""
    results: dict[int, Any] = {}
    with torch.no_grad():
        for places in buckets(sizes, budget):
            results.update(zip(places, run([items[place] for place in places]), strict=True))
    return [results[place] for place in range(len(items))]


def padded(rows: Sequence[Any], value: int = 0) -> tuple[torch.Tensor, torch.Tensor]:
    """The rows of integers as one tensor, and its mask."""
    tensors = [torch.as_tensor(row, dtype=torch.long) for row in rows]
    batch = torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=value)
    mask = torch.arange(batch.shape[1]) < torch.tensor([len(row) for row in rows])[:, None]
    return batch.to(DEVICE), mask.to(DEVICE)
