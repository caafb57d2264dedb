"""The features of a word, as hashes: those of the paper's Table 2, and ours about order and agreement."""

import numpy as np

from liveqe.compiled import Array, inner, kernel
from liveqe.online.signals import at
from liveqe.text.scanner import mix
from liveqe.trained.annotation.annotator import ALIGNED, ENDING, NGRAM_LEFT, NGRAM_RIGHT, SPELLING
from liveqe.trained.annotation.syntax import HEAD, RELATION, TAG

# For each template: whether it is joined with the word's label, and whether with the pair that ends there.
JOINED = np.array([(True, True)] * (17 + 33) + [(True, False)] * 18 + [(False, True)] * 2)
NOWHERE = -9  # a place whose neighbours are outside the sentence too


@inner
def _all(a: int, b: int, c: int) -> int:
    return mix(mix(a, b), c)


@inner
def _aligned(source: Array, mt: Array, j: int) -> int:
    """The sentences' edges are aligned with each other."""
    if 0 <= j < len(mt):
        return mt[j, ALIGNED] if mt[j, ALIGNED] >= 0 else NOWHERE
    return -1 if j < 0 else len(source)


@inner
def _head(words: Array, j: int) -> int:
    return words[j, HEAD] if 0 <= j < len(words) else -1


@inner
def _sibling(mt: Array, j: int, step: int) -> int:
    other = j + step
    while 0 <= other < len(mt) and mt[other, HEAD] != _head(mt, j):
        other += step
    return other


@inner
def _jump(source: Array, mt: Array, j: int) -> int:
    here, before = _aligned(source, mt, j), _aligned(source, mt, j - 1)
    return NOWHERE if min(here, before) == NOWHERE else max(-3, min(4, here - before))


@inner
def _translation(source: Array, mt: Array, j: int) -> tuple[int, ...]:
    i = _aligned(source, mt, j)
    return mix(at(mt, j, SPELLING), at(source, i, SPELLING)), mix(at(mt, j, TAG), at(source, i, TAG))


@inner
def _unigram(source: Array, mt: Array, j: int) -> tuple[int, ...]:
    i, word = _aligned(source, mt, j), at(mt, j, SPELLING)
    left, right = at(mt, j - 1, SPELLING), at(mt, j + 1, SPELLING)
    return (
        0, word, left, right, mix(word, left), mix(word, right), at(mt, j, TAG), at(source, i, TAG),
        at(source, i, SPELLING), at(source, i - 1, SPELLING), at(source, i + 1, SPELLING),
        at(mt, j, NGRAM_LEFT), at(mt, j, NGRAM_RIGHT), at(source, i, NGRAM_LEFT), at(source, i, NGRAM_RIGHT),
    )  # fmt: skip


@inner
def _with(mt: Array, j: int, other: int) -> tuple[int, ...]:
    word = at(mt, j, SPELLING)
    tag = at(mt, j, TAG)
    its_word = at(mt, other, SPELLING)
    its_tag = at(mt, other, TAG)
    return mix(its_word, word), mix(its_word, tag), mix(its_tag, word), mix(its_tag, tag)


@inner
def _syntactic(mt: Array, j: int) -> tuple[int, ...]:
    word, tag, relation, head = at(mt, j, SPELLING), at(mt, j, TAG), at(mt, j, RELATION), _head(mt, j)
    head_tag, grand_tag = at(mt, head, TAG), at(mt, _head(mt, head), TAG)
    return (
        relation, mix(word, relation), _all(grand_tag, head_tag, tag), _all(grand_tag, head_tag, word),
        _all(grand_tag, at(mt, head, SPELLING), tag), _all(at(mt, _head(mt, head), SPELLING), head_tag, tag),
    )  # fmt: skip


@inner
def _in_target(mt: Array, j: int) -> tuple[int, ...]:
    """Ours: runs of tags, endings that must agree, and the place in the sentence."""
    word, ending, relation, head = at(mt, j, SPELLING), at(mt, j, ENDING), at(mt, j, RELATION), _head(mt, j)
    left, tag, right = at(mt, j - 1, TAG), at(mt, j, TAG), at(mt, j + 1, TAG)
    reach = 0 if head < 0 else int(np.sign(head - j) * np.ceil(np.log2(1 + abs(head - j))))
    return (
        mix(left, tag), mix(tag, right), _all(left, tag, right), mix(word, left), mix(word, right),
        _all(at(mt, j - 2, TAG), left, tag), _all(tag, right, at(mt, j + 2, TAG)),
        _all(ending, at(mt, j - 1, ENDING), tag), _all(ending, at(mt, j + 1, ENDING), tag),
        _all(ending, at(mt, head, ENDING), relation), mix(word, at(mt, head, ENDING)),
        _all(reach, tag, relation),
        at(mt, j - 2, SPELLING), at(mt, j + 2, SPELLING),
        mix(min(len(mt) - j, 5), tag), mix(at(mt, len(mt) - 2, TAG), tag),
    )  # fmt: skip


@inner
def _against_source(source: Array, mt: Array, j: int) -> tuple[int, ...]:
    """Ours: how the word's place and role differ from its source word's."""
    i, jump, next_jump = _aligned(source, mt, j), _jump(source, mt, j), _jump(source, mt, j + 1)
    tag, relation, head = at(mt, j, TAG), at(mt, j, RELATION), _head(source, i)
    origin, role = at(source, i, SPELLING), at(source, i, RELATION)
    left, middle, right = at(source, i - 1, TAG), at(source, i, TAG), at(source, i + 1, TAG)
    return (
        mix(jump, tag), mix(next_jump, tag), _all(jump, middle, left), _all(next_jump, middle, right),
        mix(jump, next_jump), mix(jump, at(mt, j, SPELLING)), _all(left, middle, right),
        mix(role, relation), mix(role, tag), _all(middle, role, at(source, head, TAG)), mix(origin, role),
        mix(int(_aligned(source, mt, _head(mt, j)) == head), relation), mix(at(source, head, SPELLING), tag),
        mix(origin, at(source, i + 1, SPELLING)), mix(origin, at(source, i - 1, SPELLING)),
        _all(at(source, 0, TAG), at(mt, 0, TAG), min(j, 6)), mix(at(source, 0, SPELLING), min(j, 4)),
    )  # fmt: skip


@kernel
def feature_keys(source: Array, mt: Array) -> Array:
    """A row for each word and for the sentence's end, with a column for each template."""
    keys = np.empty((len(mt) + 1, len(JOINED)), np.int64)
    for j in range(len(mt) + 1):
        values = (
            _unigram(source, mt, j) + _translation(source, mt, j)
            + _in_target(mt, j) + _against_source(source, mt, j)
            + _syntactic(mt, j) + _with(mt, j, _head(mt, j))
            + _with(mt, j, _sibling(mt, j, -1)) + _with(mt, j, _sibling(mt, j, 1))
            + _translation(source, mt, j - 1)
        )  # fmt: skip
        for k in range(len(JOINED)):
            keys[j, k] = mix(values[k], k)
    return keys
