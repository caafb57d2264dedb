"""`neural`: a network for each fold, which together are the ensemble."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors import numpy as arrays
from safetensors.torch import load_file, save_file
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from liveqe.compiled import Array
from liveqe.labels.ter import BAD_WORD
from liveqe.text.scanner import FORM
from liveqe.trained.annotation.annotator import Annotated, Annotator, annotate_training
from liveqe.trained.annotation.syntax import word_vectors
from liveqe.trained.descent import Plan, descend
from liveqe.trained.hardware import DEVICE, in_buckets, mixed_precision, padded
from liveqe.trained.job import Job
from liveqe.trained.neural.inputs import Inputs, inputs, tensors, training_inputs
from liveqe.trained.neural.network import WORD_SIZE, Network
from liveqe.trained.neural.rates import NO_RATES, Rates
from liveqe.trained.neural.vocabulary import FIRST, numbered, vocabularies_of
from liveqe.trained.samples import Sample, Scores, Text

EPOCHS = 5
BATCH_WORDS = 700
RATE, EMBEDDING_RATE = 1e-3, 3e-4
BAD_WEIGHT = 3.0
OTHER_TARGETS_WEIGHT = 3.0
VECTOR_SCALE = 0.3
VOCABULARIES, RATES = "vocabularies.safetensors", "rates.safetensors"


class Neural:
    USES = ("seed", "epochs", "folds", "source_spacy", "target_spacy")

    def __init__(self, folder: Path) -> None:
        self.annotator = Annotator.load(folder)
        self._vocabularies = [hashes for _, hashes in sorted(arrays.load_file(folder / VOCABULARIES).items())]
        self._networks = []
        for fold in range(len(list(folder.glob("fold-*.safetensors")))):
            self._networks.append(_network(self._vocabularies).eval())
            self._networks[-1].load(weights := load_file(folder / f"fold-{fold}.safetensors"))
        format_1 = len(weights["last.1.bias"]) == 1
        self._rates = NO_RATES if format_1 else Rates(**arrays.load_file(folder / RATES))

    def score(self, samples: Sequence[Sample]) -> list[Scores]:
        return list(map(Scores, self.logits(self.annotator.annotate(samples))))

    def logits(self, annotated: Sequence[Annotated]) -> list[Array]:
        """The ensemble's mean."""
        rows = [inputs(self._vocabularies, each, self._rates.read(each)) for each in annotated]
        return _logits(self._networks, rows)

    def jackknifed(self, job: Job, annotated: Sequence[Annotated]) -> list[Array]:
        """The logits of the training rows, each from the network and the rates that have not seen it."""
        _, rows, _ = training_inputs(job, annotated, self._vocabularies)
        found: dict[int, Array] = {}
        for fold, network in enumerate(self._networks):
            places = [place for place, row in enumerate(job.train) if row.fold(job.options.folds) == fold]
            found.update(zip(places, _logits([network], [rows[place] for place in places]), strict=True))
        return [found[place] for place in range(len(rows))]

    @staticmethod
    def fit(job: Job) -> None:
        annotated, options = annotate_training(job), job.options
        vocabularies = vocabularies_of(annotated)
        rates, rows, targets = training_inputs(job, annotated, vocabularies)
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
            _train(job, f"fold-{fold}", network, [rows[n] for n in seen], [targets[n] for n in seen])
            save_file(network.state_dict(), job.folder / f"fold-{fold}.safetensors")
        arrays.save_file({str(k): hashes for k, hashes in enumerate(vocabularies)}, job.folder / VOCABULARIES)
        arrays.save_file(rates._asdict(), job.folder / RATES)
        Annotator.of(job.train, job).save(job.folder)


def _network(vocabularies: Sequence[Array]) -> Network:
    return Network([FIRST + len(hashes) for hashes in vocabularies]).to(DEVICE)


def _logits(networks: Sequence[Network], rows: Sequence[Inputs]) -> list[Array]:
    def run(batch: list[Inputs]) -> list[Array]:
        if not any(len(row.ids) for row in batch):
            return [np.zeros(0)] * len(batch)
        given = tensors(batch)
        with mixed_precision():
            mean = torch.stack([network(*given)[..., BAD_WORD] for network in networks]).mean(0).cpu().numpy()
        return [logits[: len(row.ids)] for logits, row in zip(mean, batch, strict=True)]

    return in_buckets(run, rows, [len(row.ids) for row in rows], 3 * BATCH_WORDS)


def _vectors(vocabulary: Array, texts: Sequence[Text], pipeline: str | None) -> torch.Tensor:
    words = [""] * (FIRST + len(vocabulary))
    for text in texts:
        for number, word in zip(numbered(vocabulary, text.tokens[:, FORM]).tolist(), text.words, strict=True):
            words[number] = word if number >= FIRST else ""
    return torch.as_tensor(word_vectors(words, pipeline, WORD_SIZE))


def _train(job: Job, name: str, network: Network, rows: list[Inputs], targets: list[Array]) -> None:
    def loss(places: list[int]) -> torch.Tensor:
        wanted, mask = padded([targets[place] for place in places])
        logits, wanted = network(*tensors([rows[place] for place in places]))[mask], wanted[mask].float()
        bad = cross_entropy(logits[:, BAD_WORD], wanted[:, BAD_WORD], pos_weight=torch.tensor(BAD_WEIGHT))
        return bad + OTHER_TARGETS_WEIGHT * cross_entropy(logits[:, 1:], wanted[:, 1:])

    plan = Plan(name, job.options.epochs or EPOCHS, list(map(len, targets)), BATCH_WORDS)
    rest = [weight for name, weight in network.named_parameters() if not name.startswith("embeddings")]
    groups: list[dict] = [{"params": network.embeddings.parameters(), "lr": EMBEDDING_RATE}, {"params": rest}]
    descend(job, plan, torch.optim.RMSprop(groups, RATE, alpha=0.9, eps=1e-6, foreach=True), loss)
