"""A shard's sources and post-edits as a parallel corpus: two language models and a translation table."""

from typing import NamedTuple

from liveqe.compiled import Array, kernel
from liveqe.online.memory.aligner import learn_links, read_links
from liveqe.online.memory.ngrams import learn_ngrams, read_ngrams
from liveqe.text.scanner import WORD

Evidence = tuple[Array, Array, Array]  # `read_ngrams` of the source and of the target, and `read_links`
ORDERS = (3, 4)


class Corpus(NamedTuple):
    sources: Array
    targets: Array
    pairs: Array


@kernel
def read_corpus(corpus: Corpus, source: Array, target: Array) -> Evidence:
    sources = read_ngrams(corpus.sources, source, WORD, ORDERS[0])
    targets = read_ngrams(corpus.targets, target, WORD, ORDERS[1])
    return sources, targets, read_links(corpus.pairs, source, target, sources, targets)


@kernel
def learn_corpus(corpus: Corpus, source: Array, post_edit: Array, weight: float) -> None:
    """A weight of -1 takes a sentence back."""
    learn_links(corpus.pairs, source, post_edit, read_corpus(corpus, source, post_edit)[2], weight)
    learn_ngrams(corpus.sources, source, WORD, ORDERS[0], weight)
    learn_ngrams(corpus.targets, post_edit, WORD, ORDERS[1], weight)
