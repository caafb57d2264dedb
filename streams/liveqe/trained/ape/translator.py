"""A sequence-to-sequence model over lists of words."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForSeq2SeqLM

from liveqe.compiled import Array
from liveqe.trained import pretrained
from liveqe.trained.descent import Plan, descend
from liveqe.trained.hardware import BF16, in_buckets, padded
from liveqe.trained.job import Job

Words = list[str]
BATCH_PIECES = 1_100
RATES = {"t5": 1e-3, "mt5": 1e-3}  # by architecture; these have far larger weights than the rest
RATE = 1e-4
IGNORED = -100


class Translator:
    def __init__(self, name: str | Path) -> None:
        self.model, self._tokeniser = pretrained.load(AutoModelForSeq2SeqLM, name)
        self.end: int = self.model.config.eos_token_id
        self.spelling = lru_cache(2**17)(self._spelling)

    def for_serving(self) -> Translator:
        self.model.to(torch.bfloat16 if BF16 else torch.float32)
        return self

    def prompt_for(self, source_lang: str, target_lang: str) -> None:
        """T5 names the languages that it was taught in a prefix."""
        tasks = getattr(self.model.config, "task_specific_params", None) or {}
        self.model.config.prompt = tasks.get(f"translation_{source_lang}_to_{target_lang}", {}).get(
            "prefix", ""
        )

    def input_ids(self, words: Words) -> list[int]:
        return self._tokeniser(getattr(self.model.config, "prompt", "") + " ".join(words)).input_ids

    def output_ids(self, words: Words) -> list[int]:
        return [*chain.from_iterable(map(self.spelling, words)), self.end]

    def words(self, ids: Sequence[int]) -> Words:
        return self._tokeniser.decode(ids, clean_up_tokenization_spaces=False).split()

    def encode(self, inputs: Sequence[Words]) -> dict[str, Any]:
        """The arguments that give the decoder a batch of inputs."""
        ids, mask = padded(list(map(self.input_ids, inputs)))
        return {"encoder_outputs": self.model.get_encoder()(ids, attention_mask=mask), "attention_mask": mask}

    def fit(self, job: Job, name: str, pairs: Sequence[tuple[Words, Words]], epochs: int) -> None:
        def loss(places: list[int]) -> torch.Tensor:
            labels, _ = padded([self.output_ids(pairs[place][1]) for place in places], IGNORED)
            return self.model(
                **self.encode([pairs[place][0] for place in places]), labels=labels, use_cache=False
            ).loss

        self.model.get_input_embeddings().requires_grad_(False)
        weights = [weight for weight in self.model.parameters() if weight.requires_grad]
        optimiser = torch.optim.AdamW(
            weights, RATES.get(self.model.config.model_type, RATE), (0.9, 0.98), fused=True
        )
        descend(job, Plan(name, epochs, self._sizes(pairs), BATCH_PIECES), optimiser, loss)

    def forced(self, pairs: Sequence[tuple[Words, Words]]) -> list[Array]:
        """Four columns for each word of the output, and its end.

        They are the log probability of its first piece and of all of them, and how far below the model's
        own choice its first piece and its worst piece are.
        """

        def run(batch: list[tuple[Words, Words]]) -> list[Array]:
            labels, _ = padded([self.output_ids(output) for _, output in batch])
            start = torch.full_like(labels[:, :1], self.model.config.decoder_start_token_id)
            logits = self.model(
                **self.encode([given for given, _ in batch]),
                decoder_input_ids=torch.cat([start, labels[:, :-1]], 1),
                use_cache=False,
            ).logits.float()
            chosen = logits.gather(2, labels[..., None])[..., 0]
            found = torch.stack([chosen - logits.logsumexp(2), chosen - logits.amax(2)], 1).cpu().numpy()
            return [
                self._by_word(rows[0], rows[1], output)
                for rows, (_, output) in zip(found, batch, strict=True)
            ]

        return in_buckets(run, pairs, self._sizes(pairs), BATCH_PIECES)

    def save(self, folder: Path) -> None:
        for part in (self.model, self._tokeniser):
            part.save_pretrained(folder)

    def _spelling(self, word: str) -> list[int]:
        ids = self._tokeniser(
            text_target=f" {word}", add_special_tokens=False, split_special_tokens=True
        ).input_ids
        return ids or [self._tokeniser.unk_token_id]

    def _sizes(self, pairs: Sequence[tuple[Words, Words]]) -> list[int]:
        """By the output, whose pieces cost the most."""
        return [max(2 * len(self.output_ids(output)), len(given)) for given, output in pairs]

    def _by_word(self, log_p: Array, regret: Array, words: Words) -> Array:
        starts = np.cumsum([0, *(len(self.spelling(word)) for word in words)])
        log_p, regret = log_p[: starts[-1] + 1], regret[: starts[-1] + 1]
        whole = np.add.reduceat(log_p, starts), np.minimum.reduceat(regret, starts)
        return np.column_stack([log_p[starts], whole[0], regret[starts], whole[1]])
