"""The edit memory: all that a shard remembers, read as one row of features for each word."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from liveqe.compiled import Array, inner, kernel
from liveqe.online.memory.adequacy import adequacy
from liveqe.online.memory.corpus import Corpus, learn_corpus, read_corpus
from liveqe.online.memory.habits import read_habits
from liveqe.online.memory.lexicon import learn_lexicon, lexical_features, lexical_keys
from liveqe.online.memory.neighbours import against_neighbours, against_reference
from liveqe.online.memory.sentences import fitted_ring, is_full, nearest, new_ring, record_size
from liveqe.online.memory.signals import fluency, surface
from liveqe.online.memory.table import fitted, is_crowded, new_table, read
from liveqe.online.quest import quest_features

WORD_FEATURES, SENTENCE_FEATURES = 149, 57

# For each table: its columns, its share of the shard's memory, and the keys that a word may add.
COLUMNS = (1, 1, 1, 4, 3, 7)
SHARES = (0.06, 0.06, 0.14, 0.53, 0.05, 0.06)
NEW_KEYS = (2, 2, 8, 16, 2, 0)
RING_SHARE = 0.1
BATCH_BYTES = 2**30  # the limit for a corpus that is built in one go


class Memory(NamedTuple):
    """Tables, the first three of which are a `Corpus`, and the ring of remembered sentences."""

    sources: Array
    targets: Array
    pairs: Array
    lexicon: Array
    postings: Array
    habits: Array
    ring: Array


def new_memory() -> Memory:
    return Memory._make([*map(new_table, COLUMNS), new_ring()])


def new_corpus() -> Corpus:
    return Corpus._make(map(new_table, COLUMNS[:3]))


def corpus_of(pairs: Iterable[tuple[Array, Array]]) -> Corpus:
    """Of the tokens of sources and their translations."""
    corpus = new_corpus()
    for source, target in pairs:
        corpus = with_room(corpus, BATCH_BYTES, max(len(source), len(target)))
        learn_corpus(corpus, source, target, 1.0)
    return corpus


def with_room[Tables: (Memory, Corpus)](tables: Tables, max_bytes: int, words: int) -> Tables:
    """The tables within a limit, grown as far as it allows for a segment with `words` on its longest side."""
    plans = zip(tables, SHARES, NEW_KEYS, strict=False)
    resized = [fitted(table, int(share * max_bytes), keys * words) for table, share, keys in plans]
    if isinstance(tables, Memory):
        resized.append(
            fitted_ring(tables.ring, int(RING_SHARE * max_bytes), record_size(words, words, words))
        )
    return type(tables)(*resized)


@kernel
def lacks_room(memory: Memory, words: int) -> bool:
    crowded = is_full(memory.ring, record_size(words, words, words))
    for k, table in enumerate(memory[:-1]):
        crowded |= is_crowded(table, NEW_KEYS[k] * words)
    return crowded


@inner
def _paste(rows: Array, start: int, block: Array) -> int:
    for j in range(len(block)):
        to, row = rows[j, start:], block[j]
        for k in range(len(row)):
            to[k] = row[k]
    return start + block.shape[1]


@kernel
def recall(
    memory: Memory, source: Array, mt: Array, reference: Array, contexts: Array
) -> tuple[Array, Array, Array, Array, Array, bool]:
    """Features of each word and the sentence's end, of the sentence, and of QuEst; the lexicon's keys and
    sums; and whether an editor has delivered this very translation. An empty `reference` is none.
    """
    evidence = read_corpus(Corpus(memory.sources, memory.targets, memory.pairs), source, mt)
    translation, aligned = adequacy(source, mt, evidence[0], evidence[2])
    keys = lexical_keys(source, mt, aligned, contexts)
    sums = read(memory.lexicon, keys)
    places, similarity = nearest(memory.postings, memory.ring, source, contexts)
    votes, likeness, approved = against_neighbours(mt, memory.ring, places, similarity, contexts)
    words, start = np.zeros((len(mt) + 1, WORD_FEATURES), np.float32), 0
    for block in (
        lexical_features(sums),
        fluency(evidence[1]),
        translation,
        votes,
        surface(source, mt),
    ):
        start = _paste(words, start, block)
    if len(reference):
        _paste(words, start, against_reference(mt, reference))
    sentence = np.empty((1, SENTENCE_FEATURES), np.float32)
    _paste(sentence, _paste(sentence, 0, read_habits(memory.habits, contexts)), likeness)
    return words, sentence[0], quest_features(source, mt, evidence), keys, sums, approved


@kernel
def count(
    memory: Memory,
    source: Array,
    post_edit: Array,
    keys: Array,
    sums: Array,
    targets: Array,
    p: Array,
    weight: float,
) -> None:
    """Counts a post-edit's words and corrections in, or with a weight of -1 out again."""
    learn_lexicon(memory.lexicon, keys, sums, targets, p, weight)
    learn_corpus(Corpus(memory.sources, memory.targets, memory.pairs), source, post_edit, weight)
