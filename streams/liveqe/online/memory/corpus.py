"""A shard's sources and post-edits as a parallel corpus: two language models and a translation table."""

from typing import NamedTuple

from liveqe.compiled import Array, kernel
from liveqe.online.memory.aligner import Alignment, learn_alignment, read_alignment
from liveqe.online.memory.ngrams import learn_ngrams, read_ngrams

Evidence = tuple[
    Array, Array, Alignment
]  # `read_ngrams` of the source and of the target, and their alignment


class Corpus(NamedTuple):
    sources: Array
    targets: Array
    pairs: Array


@kernel
def read_corpus(corpus: Corpus, source: Array, target: Array) -> Evidence:
    return (
        read_ngrams(corpus.sources, source),
        read_ngrams(corpus.targets, target),
        read_alignment(corpus.pairs, source, target),
    )


@kernel
def learn_corpus(corpus: Corpus, source: Array, post_edit: Array, weight: float) -> None:
    """A weight of -1 takes a sentence back."""
    learn_alignment(corpus.pairs, source, post_edit, weight)
    learn_ngrams(corpus.sources, source, weight)
    learn_ngrams(corpus.targets, post_edit, weight)
