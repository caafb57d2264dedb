"""What the network reads of a sentence, and what it is to learn."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from liveqe.compiled import Array
from liveqe.labels.ter import BAD_GAP, BAD_WORD
from liveqe.online.targets import word_targets
from liveqe.trained.annotation.annotator import ALIGNED, FOLDS, Annotated
from liveqe.trained.hardware import DEVICE, padded
from liveqe.trained.job import Job
from liveqe.trained.neural.rates import Rates, learn_rates
from liveqe.trained.neural.vocabulary import COLUMNS, EDGE, numbered
from liveqe.trained.samples import Labelled


class Inputs(NamedTuple):
    """`ids` goes by word, embedding and place in the context."""

    ids: Array
    signals: Array


def inputs(vocabularies: Sequence[Array], annotated: Annotated, rates: Array) -> Inputs:
    """The source of an unaligned word is EDGE throughout."""
    aligned, around = annotated.mt[:, ALIGNED, None], np.arange(3)
    places = np.where(aligned < 0, 0, aligned + around), np.arange(len(aligned))[:, None] + around
    columns = [
        np.concatenate([[EDGE], numbered(vocabulary, annotated[side][:, column]), [EDGE]])[places[side]]
        for vocabulary, (side, column) in zip(vocabularies, COLUMNS, strict=True)
    ]
    return Inputs(np.stack(columns, 1), np.hstack([annotated.signals[:-1], rates]))


def training_inputs(
    job: Job, annotated: Sequence[Annotated], vocabularies: Sequence[Array]
) -> tuple[Rates, list[Inputs], list[Array]]:
    """The rates of all rows, each row's inputs with rates that lack it, and its targets."""
    targets = list(map(_targets, job.train))
    rates, unseen = learn_rates(annotated, targets, [row.fold(FOLDS) for row in job.train])
    return rates, [inputs(vocabularies, *each) for each in zip(annotated, unseen, strict=True)], targets


def tensors(batch: Sequence[Inputs]) -> tuple[torch.Tensor, ...]:
    ids, mask = padded([row.ids for row in batch])
    signals = [torch.as_tensor(row.signals) for row in batch]
    return ids, torch.nn.utils.rnn.pad_sequence(signals, batch_first=True).to(DEVICE), mask


def _targets(row: Labelled) -> Array:
    """The adaptive model's four, for each word. Those that a row cannot tell are 0."""
    bad = np.zeros((len(row.mt) + 1, 2), np.uint8)
    bad[:-1, BAD_WORD], bad[:, BAD_GAP] = row.bad, 0 if row.gaps is None else row.gaps
    return word_targets(row.mt.tokens, (row.post_edit or row.mt).tokens, bad)[:-1]
