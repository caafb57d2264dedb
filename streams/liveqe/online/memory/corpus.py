"""Sources and their translations as a parallel corpus: two language models and a translation table."""

from collections.abc import Iterable
from typing import NamedTuple

from liveqe.compiled import Array
from liveqe.online.memory.aligner import Alignment, learn_alignment, read_alignment
from liveqe.online.memory.ngrams import learn_ngrams, read_ngrams
from liveqe.online.memory.table import limited, new_table

SHARES = (0.06, 0.06, 0.14)  # of a limit on memory, for each table: as much as the adaptive model gives them
BATCH_BYTES = 2**30  # the limit for a corpus that is built in one go


class Corpus(NamedTuple):
    sources: Array
    targets: Array
    pairs: Array

    @classmethod
    def of(cls, pairs: Iterable[tuple[Array, Array]]) -> Corpus:
        """Of the tokens of sources and their translations."""
        corpus = cls(new_table(1), new_table(1), new_table(1)).limited(BATCH_BYTES)
        for source, target in pairs:
            corpus = corpus.with_pair(source, target)
        return corpus

    def limited(self, max_bytes: int) -> Corpus:
        return Corpus(*map(limited, self, (int(share * max_bytes) for share in SHARES), strict=True))

    def read(self, source: Array, target: Array) -> tuple[Array, Array, Alignment]:
        """`read_ngrams` of the source and of the target, and their alignment."""
        alignment = read_alignment(self.pairs, source, target)
        return read_ngrams(self.sources, source), read_ngrams(self.targets, target), alignment

    def with_pair(self, source: Array, target: Array) -> Corpus:
        """The tables learn in place, unless they must grow."""
        return Corpus(
            learn_ngrams(self.sources, source, 1.0),
            learn_ngrams(self.targets, target, 1.0),
            learn_alignment(self.pairs, read_alignment(self.pairs, source, target)),
        )
