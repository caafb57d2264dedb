"""Annotates samples from a corpus of the training rows."""

from collections.abc import Iterator, Sequence
from itertools import compress
from math import ceil
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from safetensors.numpy import load_file, save_file

from liveqe.compiled import Array, kernel
from liveqe.online.blocks.adequacy import adequacy
from liveqe.online.blocks.fluency import fluency
from liveqe.online.blocks.surface import surface
from liveqe.online.memory.aligner import band_start, learn_alignment, read_alignment
from liveqe.online.memory.corpus import Corpus
from liveqe.online.memory.ngrams import ORDER
from liveqe.text.scanner import FORM, SUFFIX
from liveqe.trained.annotation.syntax import parse
from liveqe.trained.job import Job
from liveqe.trained.samples import Labelled, Sample

# The columns of a word's row, after those of `syntax`. ALIGNED is a source word's place, or -1.
SPELLING, ENDING, NGRAM_LEFT, NGRAM_RIGHT, ALIGNED = range(3, 8)
SIGNALS = 65
FOLDS = 10
PART_ROWS = 2_500
MIN_POSTERIOR = 0.25

Pipelines = tuple[str | None, str | None]


class Annotated(NamedTuple):
    """`signals` is beyond the paper: how sure the aligner and the language model are of each word."""

    source: Array
    mt: Array
    signals: Array


class Annotator(NamedTuple):
    corpus: Corpus
    pipelines: Pipelines

    def annotate(self, samples: Sequence[Sample]) -> list[Annotated]:
        sources = parse([sample.source for sample in samples], self.pipelines[0])
        mts = parse([sample.mt for sample in samples], self.pipelines[1])
        return [
            Annotated(*_annotate(self.corpus, sample.source.tokens, sample.mt.tokens, source, mt))
            for sample, source, mt in zip(samples, sources, mts, strict=True)
        ]

    def save(self, folder: Path) -> None:
        save_file(self.corpus._asdict(), folder / "corpus.safetensors")
        (folder / "pipelines.json").write_bytes(msgspec.json.encode(self.pipelines))

    @classmethod
    def load(cls, folder: Path) -> Annotator:
        pipelines = msgspec.json.decode((folder / "pipelines.json").read_bytes(), type=Pipelines)
        return cls(Corpus(**load_file(folder / "corpus.safetensors")), pipelines)

    @classmethod
    def of(cls, rows: Sequence[Labelled], job: Job) -> Annotator:
        corpus = Corpus.of((row.source.tokens, (row.post_edit or row.mt).tokens) for row in rows)
        for row in rows:
            alignment = read_alignment(corpus.pairs, row.source.tokens, row.mt.tokens)
            corpus = corpus._replace(pairs=learn_alignment(corpus.pairs, alignment))
        return cls(corpus, (job.options.source_spacy, job.options.target_spacy))


def annotate_in_parts(job: Job) -> Iterator[tuple[Sequence[int], list[Annotated]]]:
    """The places of some training rows from all over the log, and their annotations.

    Each comes from a corpus that lacks the row, or its own post-edit would give its labels away.
    """
    folds = np.array([row.fold(FOLDS) for row in job.train])
    for fold in job.track(range(FOLDS), "annotating"):
        annotator = Annotator.of(list(compress(job.train, folds != fold)), job)
        own = np.flatnonzero(folds == fold).tolist()
        count = ceil(len(own) / PART_ROWS)
        for places in (own[n::count] for n in range(count)):
            yield places, annotator.annotate([job.train[place] for place in places])
        del annotator


def annotate_training(job: Job) -> list[Annotated]:
    found = {place: each for part in annotate_in_parts(job) for place, each in zip(*part, strict=True)}
    return [found[place] for place in range(len(job.train))]


@kernel
def _rows(tokens: Array, syntax: Array, counts: Array) -> Array:
    """The n-gram columns have the order of the longest known one that ends, and that starts, at the word."""
    rows = np.zeros((len(tokens), ALIGNED + 1), np.int64)
    for j in range(len(tokens)):
        for k in range(SPELLING):
            rows[j, k] = syntax[j, k]
        rows[j, SPELLING], rows[j, ENDING], rows[j, ALIGNED] = tokens[j, FORM], tokens[j, SUFFIX], -1
        for n in range(ORDER):
            rows[j, NGRAM_LEFT] += counts[j + 1, n] > 0
            rows[j, NGRAM_RIGHT] += counts[min(j + 1 + n, len(counts) - 1), n] > 0
    return rows


def _annotate(
    corpus: Corpus, source: Array, mt: Array, source_syntax: Array, mt_syntax: Array
) -> tuple[Array, Array, Array]:
    source_counts, mt_counts, alignment = corpus.read(source, mt)
    rows, posterior = _rows(mt, mt_syntax, mt_counts), alignment[2]
    signals = np.hstack(
        (adequacy(source, mt, source_counts, alignment)[0], fluency(mt_counts), surface(source, mt))
    )
    for j, best in enumerate(posterior.argmax(1).tolist() if len(source) else ()):
        if posterior[j, best] >= MIN_POSTERIOR:
            rows[j, ALIGNED] = band_start(len(source), len(mt), j) + best
    return _rows(source, source_syntax, source_counts), rows, signals
