"""`neural`: a network for each fold, which together are the ensemble."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from liveqe.compiled import Array
from liveqe.text.scanner import FORM
from liveqe.trained.annotation.annotator import Annotated, Annotator, annotate_training
from liveqe.trained.annotation.syntax import word_vectors
from liveqe.trained.descent import Plan, descend
from liveqe.trained.hardware import DEVICE, in_buckets, mixed_precision, padded
from liveqe.trained.job import Job
from liveqe.trained.neural.network import WORD_SIZE, Network
from liveqe.trained.neural.vocabulary import FIRST, Inputs, inputs, numbered, vocabularies_of
from liveqe.trained.samples import Sample, Scores, Text

EPOCHS = 6
BATCH_WORDS = 700
RATE, EMBEDDING_RATE = 1e-3, 1e-2
BAD_WEIGHT = 3.0
VECTOR_SCALE = 0.3
VOCABULARIES = "vocabularies.safetensors"


class Neural:
    USES = ("seed", "epochs", "folds", "source_spacy", "target_spacy")

    def __init__(self, folder: Path) -> None:
        self.annotator = Annotator.load(folder)
        self._vocabularies = [
            hashes.numpy() for _, hashes in sorted(load_file(folder / VOCABULARIES).items())
        ]
        self._networks = []
        for fold in range(len(list(folder.glob("fold-*.safetensors")))):
            self._networks.append(_network(self._vocabularies).eval())
            self._networks[-1].load_state_dict(load_file(folder / f"fold-{fold}.safetensors"))

    def score(self, samples: Sequence[Sample]) -> list[Scores]:
        return list(map(Scores, self.logits(self.annotator.annotate(samples))))

    def logits(self, annotated: Sequence[Annotated], fold: int | None = None) -> list[Array]:
        """The ensemble's mean, or those of the one network that has not seen a fold."""
        networks = self._networks if fold is None else [self._networks[fold]]

        def run(batch: list[Inputs]) -> list[Array]:
            if not any(len(row.ids) for row in batch):
                return [np.zeros(0)] * len(batch)
            tensors = _tensors(batch)
            with mixed_precision():
                mean = torch.stack([network(*tensors) for network in networks]).mean(0).cpu().numpy()
            return [logits[: len(row.ids)] for logits, row in zip(mean, batch, strict=True)]

        rows = [inputs(self._vocabularies, each) for each in annotated]
        return in_buckets(run, rows, [len(row.ids) for row in rows], 3 * BATCH_WORDS)

    @staticmethod
    def fit(job: Job) -> None:
        annotated, options = annotate_training(job), job.options
        vocabularies = vocabularies_of(annotated)
        rows = [inputs(vocabularies, each) for each in annotated]
        vectors = {
            0: _vectors(vocabularies[0], [row.source for row in job.train], options.source_spacy),
            2: _vectors(vocabularies[2], [row.mt for row in job.train], options.target_spacy),
        }
        for fold in range(options.folds):
            torch.manual_seed(options.seed * 1_000 + fold)
            network = _network(vocabularies)
            for k, known in vectors.items():
                network.get_parameter(f"embeddings.{k}.weight").data += VECTOR_SCALE * known.to(DEVICE)
            seen = [n for n, row in enumerate(job.train) if row.fold(options.folds) != fold and len(row.mt)]
            _train(job, f"fold-{fold}", network, [rows[n] for n in seen], [job.train[n].bad for n in seen])
            save_file(network.state_dict(), job.folder / f"fold-{fold}.safetensors")
        save_file(
            {str(k): torch.as_tensor(hashes) for k, hashes in enumerate(vocabularies)},
            job.folder / VOCABULARIES,
        )
        Annotator.of(job.train, job).save(job.folder)


def _network(vocabularies: Sequence[Array]) -> Network:
    return Network([FIRST + len(hashes) for hashes in vocabularies]).to(DEVICE)


def _tensors(batch: Sequence[Inputs]) -> tuple[torch.Tensor, ...]:
    ids, mask = padded([row.ids for row in batch])
    signals = torch.nn.utils.rnn.pad_sequence(
        [torch.as_tensor(row.signals) for row in batch], batch_first=True
    )
    return ids, signals.to(DEVICE), mask


def _vectors(vocabulary: Array, texts: Sequence[Text], pipeline: str | None) -> torch.Tensor:
    words = [""] * (FIRST + len(vocabulary))
    for text in texts:
        for number, word in zip(numbered(vocabulary, text.tokens[:, FORM]).tolist(), text.words, strict=True):
            words[number] = word if number >= FIRST else ""
    return torch.as_tensor(word_vectors(words, pipeline, WORD_SIZE))


def _train(job: Job, name: str, network: Network, rows: list[Inputs], labels: list[Array]) -> None:
    def loss(places: list[int]) -> torch.Tensor:
        bad, mask = padded([labels[place] for place in places])
        logits = network(*_tensors([rows[place] for place in places]))
        return cross_entropy(logits[mask], bad[mask].float(), pos_weight=torch.tensor(BAD_WEIGHT))

    plan = Plan(name, job.options.epochs or EPOCHS, list(map(len, labels)), BATCH_WORDS)
    rest = [weight for name, weight in network.named_parameters() if not name.startswith("embeddings")]
    groups: list[dict] = [{"params": network.embeddings.parameters(), "lr": EMBEDDING_RATE}, {"params": rest}]
    descend(job, plan, torch.optim.RMSprop(groups, RATE, alpha=0.9, eps=1e-6, foreach=True), loss)
