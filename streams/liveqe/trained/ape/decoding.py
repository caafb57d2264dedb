"""Greedy decoding from a log-linear combination of translators that share a vocabulary."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from liveqe.trained.ape.translator import Translator, Words
from liveqe.trained.hardware import DEVICE, in_buckets

BATCH_WORDS = 2_500
ENDED_SHARE = 0.2  # of a batch's rows, at which those are taken out


class Voice(NamedTuple):
    """A translator, its weight, and its input for each row."""

    translator: Translator
    weight: float
    inputs: Sequence[Words]


def decode(voices: Sequence[Voice], familiar: Sequence[Words], penalty: float = 0.0) -> list[Words]:
    """Each piece that is not among those of a row's `familiar` words costs `penalty`."""
    voices = [voice for voice in voices if voice.weight]
    first = voices[0].translator

    def run(places: list[int]) -> list[Words]:
        known = [first.output_ids(familiar[place]) for place in places]
        limits = torch.tensor([int(1.5 * len(ids)) + 8 for ids in known], device=DEVICE)
        bonus = torch.zeros(len(places), first.model.config.vocab_size, device=DEVICE)
        for row, ids in enumerate(known):
            bonus[row, ids] = penalty
        states = [voice.translator.encode([voice.inputs[place] for place in places]) for voice in voices]
        last = torch.full((len(places),), first.model.config.decoder_start_token_id, device=DEVICE)
        chosen = torch.full((len(places), int(limits.max()) + 1), first.end, device=DEVICE)
        rows, ended = torch.arange(len(places), device=DEVICE), limits < 0
        for step in range(chosen.shape[1]):
            scores = bonus[rows]
            for voice, state in zip(voices, states, strict=True):
                output = voice.translator.model(**state, decoder_input_ids=last[:, None], use_cache=True)
                state["past_key_values"] = output.past_key_values
                scores.add_(output.logits[:, 0], alpha=voice.weight)  # a softmax would change no choice
            chosen[rows, step] = last = scores.argmax(1).masked_fill(
                ended | (limits[rows] <= step), first.end
            )
            ended = last == first.end
            if ended.all():
                break
            if ended.sum() > ENDED_SHARE * len(rows):
                going = (~ended).nonzero()[:, 0]
                rows, last, ended = rows[going], last[going], ended[going]
                for state in states:
                    _keep(state, going)
        return [first.words(ids[: ids.index(first.end)]) for ids in chosen.tolist()]

    sizes = [len(first.output_ids(words)) for words in familiar]
    return in_buckets(run, range(len(familiar)), sizes, BATCH_WORDS)


def _keep(state: dict[str, Any], rows: torch.Tensor) -> None:
    state["past_key_values"].reorder_cache(rows)
    state["attention_mask"] = state["attention_mask"][rows]
    state["encoder_outputs"].last_hidden_state = state["encoder_outputs"].last_hidden_state[rows]
