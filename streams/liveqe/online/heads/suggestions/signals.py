"""Describes each candidate to the ranker."""

import numpy as np

from liveqe.compiled import Array, inner, nested
from liveqe.labels.ter import BAD_GAP, BAD_WORD
from liveqe.online.heads.suggestions.candidates import (
    AT,
    END,
    ORIGIN,
    ORIGINS,
    SIZE,
    START,
    SUPPORT,
    wrongness,
)
from liveqe.online.heads.suggestions.pieces import BITS, occurrences, word_at
from liveqe.online.heads.suggestions.record import CONTEXTS, HARMED, HELPED, NAMES, TRIED
from liveqe.online.signals import each, put, squash
from liveqe.online.targets import LOST_PAIR, LOST_WORD
from liveqe.text.scanner import PUNCTUATION, SHAPE, mix

JOINS = "pair_left pair_right triple_left triple_across triple_right"
PER_PHRASE = len(JOINS.split())
SIGNALS = (
    *ORIGIN,
    *each("fix", "insertion deletion old_size new_size growth support first last source_gap"),
    *each("p", "bad least_bad lost most_lost gap_left gap_right pair_left pair_right left right"),
    *each("around", "lost gaps"),
    *each("new", "beside elsewhere in_source in_old lacking"),
    *each("old", "in_source repeated surplus punctuation"),
    *each("unbalances", "brackets quotes"),
    *each("new old", JOINS),
    *each(NAMES, "helped harmed tried"),
    "fix.rate",
)
WHOLE = each("segment", "no_edit bad length growth experience")
WIDTH, WHOLE_WIDTH = len(SIGNALS), len(WHOLE)
BESIDE = 3
USUAL_RATE, PRIOR = 0.2, 1.5  # of helping and of harming, and the trials that this guess counts for


@inner
def _logit(p: float) -> float:
    return np.log(np.float32((p + 0.02) / (1.02 - p))) / 2.0


@inner
def _fixed(mt: Array, start: int, end: int, new: Array, j: int) -> int:
    """Word j of the MT with a fix in it."""
    if start <= j < start + len(new):
        return new[j - start]
    return word_at(mt, j if j < start else j - len(new) + end - start)


@nested
def ngram_keys(words: Array) -> Array:
    keys = np.empty(2 * len(words) + 2, np.int64)
    for j in range(len(words) + 1):
        keys[2 * j] = pair = mix(word_at(words, j - 1), word_at(words, j))
        keys[2 * j + 1] = mix(pair, word_at(words, j + 1))
    return keys


@inner
def _joins(keys: Array, mt: Array, start: int, end: int, new: Array) -> None:
    stop = start + len(new)
    left, first = word_at(mt, start - 1), _fixed(mt, start, end, new, start)
    keys[0], keys[1] = mix(left, first), mix(_fixed(mt, start, end, new, stop - 1), word_at(mt, end))
    keys[2] = mix(mix(word_at(mt, start - 2), left), first)
    keys[3], keys[4] = (
        mix(keys[0], _fixed(mt, start, end, new, start + 1)),
        mix(keys[1], word_at(mt, end + 1)),
    )


@nested
def join_keys(rows: Array, new: Array, mt: Array) -> Array:
    """The n-grams that join each candidate's new phrase to the MT, then those that join the old one."""
    keys = np.empty(2 * PER_PHRASE * len(rows), np.int64)
    for n in range(len(rows)):
        start, end, at = rows[n, START], rows[n, END], rows[n, AT]
        _joins(keys[2 * n * PER_PHRASE :], mt, start, end, new[at : at + rows[n, SIZE]])
        _joins(keys[(2 * n + 1) * PER_PHRASE :], mt, start, end, mt[start:end])
    return keys


@inner
def _chances(row: Array, k: int, p: Array, start: int, end: int) -> int:
    least, lost, most = 1.0, 0.0, 0.0
    for j in range(start, end):
        least, most = min(least, p[j, BAD_WORD]), max(most, p[j, LOST_WORD])
        lost += p[j, LOST_WORD] / (end - start)
    row[k] = _logit(wrongness(p, start, end))
    if end > start:
        put(row, k + 1, (_logit(least), _logit(lost), _logit(most)))
    k = put(row, k + 4, (_logit(p[start, BAD_GAP]) + 1, _logit(p[end, BAD_GAP]) + 1))
    k = put(row, k, (_logit(p[start, LOST_PAIR]), _logit(p[end, LOST_PAIR])))
    left, right = p[start - 1, BAD_WORD] * (start > 0), p[end, BAD_WORD] * (end < len(p) - 1)
    low, high, lost, gaps = max(0, start - BESIDE), min(len(p), end + BESIDE), 0.0, 0.0
    for j in range(low, high):
        lost, gaps = lost + p[j, LOST_WORD] / (high - low), gaps + p[j, BAD_GAP] / (high - low)
    return put(row, k, (_logit(left), _logit(right), _logit(lost), _logit(gaps) + 1))


@inner
def _repeats(
    row: Array, k: int, source: Array, tokens: Array, mt: Array, start: int, end: int, new: Array
) -> int:
    """Whether the new words are in the MT already, and whether either phrase is copied from the source."""
    around = start * len(source) // max(1, len(mt))
    for word in new:
        here, there, share = occurrences(mt, word, start), occurrences(source, word, around), 1 / len(new)
        old = occurrences(mt[start:end], word, 0)
        row[k] += share * (occurrences(mt[max(0, start - BESIDE) : end + BESIDE], word, 0) > old)
        row[k + 1] += share * (here > old)
        row[k + 2] += share * (there > 0)
        row[k + 3] += share * (old > 0)
        row[k + 4] += share * (there > 0) * (1 if there > here else -1)
    for j in range(start, end):
        here, there, share = occurrences(mt, mt[j], j), occurrences(source, mt[j], around), 1 / (end - start)
        mark = tokens[j, SHAPE] == PUNCTUATION
        row[k + 5] += share * (there > 0)
        row[k + 6] += share * (here > 1)
        row[k + 7] += share * (mark or there > 0) * (1 if here > there else -1)
        row[k + 8] += share * mark
    return k + 9


@inner
def _balance(words: Array) -> tuple[int, int]:
    """The brackets that are left open, and the quotation marks."""
    opening, closing, quote = mix(0, ord("(")) & BITS, mix(0, ord(")")) & BITS, mix(0, ord('"')) & BITS
    brackets = quotes = 0
    for word in words:
        brackets, quotes = brackets + (word == opening) - (word == closing), quotes + (word == quote)
    return brackets, quotes


@inner
def _record(row: Array, k: int, sums: Array) -> None:
    """The rates in each context, as differences from the fix's own."""
    helping = harming = USUAL_RATE
    for c in range(CONTEXTS):
        tried = 1.0 * sums[c, TRIED]
        helped, harmed = min(tried, max(0.0, sums[c, HELPED])), min(tried, max(0.0, sums[c, HARMED]))
        if tried:
            share = 3 / (tried + PRIOR)
            put(
                row,
                k + 3 * c,
                (share * (helped - helping * tried), share * (harmed - harming * tried), 2.0 * squash(tried)),
            )
        if c == 0:
            helping, harming = (
                (helped + PRIOR * helping) / (tried + PRIOR),
                (harmed + PRIOR * harming) / (tried + PRIOR),
            )
    row[k + 3 * CONTEXTS] = _logit(helping)


@nested
def describe(
    rows: Array, origins: Array, new: Array, joins: Array, sums: Array, source: Array, tokens: Array,
    mt: Array, aligned: Array, p: Array, no_edit: float, learned: int,
) -> tuple[Array, Array]:  # fmt: skip
    """The `SIGNALS` of each candidate, and the segment's."""
    signals, (brackets, quotes) = np.zeros((len(rows), WIDTH), np.float32), _balance(mt)
    for n in range(len(rows)):
        row, start, end, size = signals[n], rows[n, START], rows[n, END], rows[n, SIZE]
        words, old = new[rows[n, AT] : rows[n, AT] + size], end - start
        for k in range(ORIGINS):
            row[k] = origins[n, k]
        skipped = aligned[end] - (aligned[start - 1] if start else -1) - 1 - size
        k = put(row, ORIGINS, (1.0 * (old == 0), 1.0 * (size == 0)))
        k = put(row, k, (5.0 * squash(old) - 0.8, 5.0 * squash(size) - 0.8))
        k = put(row, k, (5.0 * squash(abs(size - old)) * np.sign(size - old), 2.0 * squash(rows[n, SUPPORT])))
        k = put(row, k, (1.0 * (start == 0), 1.0 * (end >= len(mt) - 1), max(-2.0, min(2.0, skipped / 2))))
        k = _repeats(row, _chances(row, k, p, start, end), source, tokens, mt, start, end, words)
        (opened, quoted), (unopened, unquoted) = _balance(words), _balance(mt[start:end])
        row[k] = np.sign(abs(brackets + opened - unopened) - abs(brackets))
        row[k + 1] = (quotes + quoted - unquoted) % 2 - quotes % 2
        for c in range(2 * PER_PHRASE):
            row[k + 2 + c] = 3 * squash(joins[2 * PER_PHRASE * n + c, 0]) - 0.5
        _record(row, k + 2 + 2 * PER_PHRASE, sums[n * CONTEXTS :])
    whole, growth = np.empty(WHOLE_WIDTH, np.float32), 3 * np.log((len(mt) + 2) / (len(source) + 2))
    k = put(whole, 0, (_logit(no_edit) + 0.5, _logit(wrongness(p, 0, len(mt)))))
    k = put(whole, k, (min(2.0, np.log(len(mt) + 1.0) - 2.8), max(-2.0, min(2.0, growth))))
    whole[k] = 2 / np.sqrt(1.0 + learned)
    return signals, whole
