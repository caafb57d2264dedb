"""How well each word of a segment, on either side, is accounted for by the other side."""

import numpy as np

from liveqe.compiled import Array, inner, kernel
from liveqe.online.evidence import Evidence
from liveqe.online.memory.aligner import BAND, band_start
from liveqe.online.memory.dependability import KEYS, usual_shares, word_keys
from liveqe.online.memory.table import read
from liveqe.online.signals import each, squash
from liveqe.text.characters import FOLDED, TABLE
from liveqe.text.languages import language
from liveqe.text.scanner import (
    CAPITALISED,
    CAPITALS,
    END,
    LENGTH,
    PUNCTUATION,
    SHAPE,
    START,
    STEM,
    STEM_LENGTH,
    WORD,
    mix,
)

SIGNALS = (
    *each("word stem", "seen usual best back met sole"),
    *each("aligned fit excess copied spelled in_part by_part"),
    *each("side length capital punctuation other pair_before pair_after triple avoided_before avoided_after"),
    *each("word stem before after", "known expected missing shortfall"),
)
SEEN, USUAL, BEST, BACK, MET, SOLE, PER_LEVEL = range(7)
ALIGNED, FIT, EXCESS, COPIED, SPELLED, IN_PART, BY_PART, SIDE = range(2 * PER_LEVEL, 2 * PER_LEVEL + 8)
COLUMNS, EXPECTED = len(SIGNALS), SIGNALS.index("word.known")
WHOLE = each("words word_ratio mt_unfinished source_unfinished")
WHOLE_COLUMNS = len(WHOLE)
USUAL_WORDS = 35  # on both sides together
NO_FULL_STOP = ("th", "lo")  # languages whose sentences end with no mark
FULL_RECORD = 25  # the most post-edits that a guess at a record counts for
EXPECTED_SHARE = 0.6  # the share of its usual translations that a word with no record is expected to meet
LONGEST = 32  # letters of a word that are searched for parts
SKETCH = 2**13


def support(evidence: Evidence) -> tuple[Array, Array]:
    """A row of `SIGNALS` for each source word and then for each word of the MT, and `WHOLE`."""
    example, words = evidence.example, len(evidence.example.source)
    (pairs, dependable), alignment = evidence.translations, evidence.alignment
    shares = usual_shares(example.source, example.mt, alignment.seen, alignment.pairs)
    rows = _linked(example.source, example.mt, alignment.seen, alignment.pairs, alignment.posterior, shares)
    texts = [
        np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
        for text in (example.segment.source, example.segment.mt)
    ]
    sides = (texts[0], example.source, rows[:words]), (texts[1], example.mt, rows[words:])
    for side, counts in enumerate((evidence.source_ngrams, evidence.mt_ngrams)):
        (text, tokens, own), (other_text, other, theirs) = sides[side], sides[1 - side]
        _spelling(own, text, tokens, other_text, other, TABLE, counts, side)
        keys = _part_keys(text, tokens, other, TABLE, side)
        _parts(own, theirs, tokens, read(pairs, keys), alignment.seen[1], side)
    _expected(rows, shares, alignment.seen, read(dependable, word_keys(example.source, example.mt)))
    return rows, _whole(
        example.source, example.mt, language(example.segment.target_lang).name not in NO_FULL_STOP
    )


def fit_of(rows: Array) -> Array:
    """How well each word goes with the words that it is aligned to, from 0 to 1."""
    return np.exp(2 * rows[:, FIT] - 1)


@kernel
def _whole(source: Array, mt: Array, has_stops: bool) -> Array:
    row = np.zeros(WHOLE_COLUMNS, np.float32)
    row[0], row[1] = (
        np.log((len(source) + len(mt)) / USUAL_WORDS),
        3 * np.log((len(source) + 2) / (len(mt) + 2)),
    )
    if has_stops and len(source) and len(mt):
        row[2] = source[-1, SHAPE] == PUNCTUATION and mt[-1, SHAPE] < PUNCTUATION
        row[3] = mt[-1, SHAPE] == PUNCTUATION and source[-1, SHAPE] < PUNCTUATION
    return row


@kernel
def _linked(source: Array, mt: Array, seen: Array, pairs: Array, posterior: Array, shares: Array) -> Array:
    """What the aligner's counts say. `usual` is the share of a word's past translations that are here."""
    words, total = len(source), len(source) + len(mt)
    rows, repeats = np.zeros((total, COLUMNS), np.float32), shares[0]
    for j in range(len(mt)):
        start = band_start(words, len(mt), j)
        for k in range(posterior.shape[1]):
            same = source[start + k, WORD] == mt[j, WORD]
            for side in range(2):
                n, m = (words + j, start + k) if side else (start + k, words + j)
                row, fit = rows[n], 1.0 * same
                for level in range(2):
                    count, at = pairs[level, j, k], level * PER_LEVEL
                    forth, back = count / (seen[level, n] + 0.5), count / (seen[level, m] + 0.5)
                    row[at + BEST], row[at + BACK] = max(row[at + BEST], forth), max(row[at + BACK], back)
                    row[at + MET], row[at + SOLE] = (
                        max(row[at + MET], count),
                        max(row[at + SOLE], forth * back),
                    )
                    fit = max(fit, min(1.0, (forth + back) / 2))
                row[ALIGNED] += posterior[j, k]
                row[FIT] += posterior[j, k] * fit
                row[EXCESS] += fit * fit / repeats[n]
                row[COPIED] = max(row[COPIED], same)
    for n in range(total):
        for level in range(2):
            row = rows[n, level * PER_LEVEL :]
            row[SEEN], row[MET] = 3 * squash(seen[level, n]) - 1, 3 * squash(row[MET]) - 1
            row[USUAL] = shares[1 + level, n]
            for k in (USUAL, BEST, BACK, SOLE):
                row[k] = np.log(min(row[k], 1.5) + 0.01) / 2 + 1
        for k in (ALIGNED, FIT, EXCESS):
            rows[n, k] = np.log(min(rows[n, k], 2.0) + 0.02) / 2 + 0.5
    return rows


@kernel
def _expected(rows: Array, shares: Array, seen: Array, sums: Array) -> None:
    """How far each word falls short of what it usually meets: as a stem, as a word, and in its pairs."""
    for n in range(len(rows)):
        mean, squares, missing = 0.5, 0.35, 0.3
        # A familiar word may have next to no record, after an eviction or an upgrade. It gets a strict guess.
        lacking = min(seen[0, n] - 2, FULL_RECORD) - sums[n * KEYS, 0]
        lacking *= lacking > 2 * sums[n * KEYS, 0]
        for k in (1, 0, 2, 3):
            at, usual, record = EXPECTED + 4 * k, shares[2 if k == 1 else 1, n], sums[n * KEYS + k]
            filled = lacking if k < 2 else min(lacking, (1 - (rows[n, SIDE + 3 + k] + 0.5) / 3) ** -4 - 1)
            guess, count = max(usual, EXPECTED_SHARE), record[0] + filled
            own_mean = (record[1] + filled * guess + mean) / (count + 1)
            own_squares = (record[2] + filled * (guess * guess + 0.03) + squares) / (count + 1)
            own_missing = (record[3] + filled * 0.4 * (1 - guess) ** 2 + missing) / (count + 1)
            rows[n, at], rows[n, at + 1], rows[n, at + 2] = (
                3 * squash(count) - 1,
                3 * own_mean - 1.5,
                np.log(own_missing + 0.005) / 2 + 1,
            )
            rows[n, at + 3] = (
                max(0.0, own_mean - usual) / np.sqrt(max(0.0, own_squares - own_mean**2) + 0.01) / 2
            )
            if k < 2:
                mean, squares, missing = own_mean, own_squares, own_missing


@inner
def _letters(text: Array, table: Array, start: int, count: int) -> int:
    """The hash of some letters, which is the stem of a word that starts with them."""
    key = 0
    for i in range(start, start + count):
        key = mix(key, table[text[i], FOLDED])
    return key


@kernel
def _spelling(
    rows: Array, text: Array, tokens: Array, other_text: Array, other: Array,
    table: Array, counts: Array, side: int,
) -> None:  # fmt: skip
    """Each word's shape, how usual it is beside its neighbours, and how much of it the other side spells."""
    found = np.zeros(SKETCH, np.uint8)
    for i in range(len(other_text) - 2):
        found[_letters(other_text, table, i, 3) & (SKETCH - 1)] = 1
    for j in range(len(tokens)):
        row, shape, triples = rows[j], tokens[j, SHAPE], tokens[j, END] - tokens[j, START] - 2
        for i in range(triples):
            row[SPELLED] += 2 * found[_letters(text, table, tokens[j, START] + i, 3) & (SKETCH - 1)] / triples
        row[SIDE], row[SIDE + 1] = side - 0.5, 6 * squash(tokens[j, LENGTH]) - 2
        row[SIDE + 2], row[SIDE + 3] = j > 0 and CAPITALISED <= shape <= CAPITALS, shape == PUNCTUATION
        row[SIDE + 4] = shape > CAPITALS and shape != PUNCTUATION
        row[SIDE + 7] = 2 * squash(counts[j + 2, 2])
        for ahead in range(2):
            met, expected = (
                counts[j + 1 + ahead, 1],
                counts[j + ahead, 0] * counts[j + 1 + ahead, 0] / (counts[0, 0] + 1),
            )
            row[SIDE + 5 + ahead], row[SIDE + 8 + ahead] = (
                3 * squash(met) - 0.5,
                3 * squash(expected / (1 + 30 * met)),
            )


@inner
def _part_count(tokens: Array, j: int) -> int:
    """A part of a compound may start at any letter that leaves three before it and a stem after it."""
    return max(0, min(tokens[j, END] - tokens[j, START], LONGEST) - STEM_LENGTH - 2) * (
        tokens[j, SHAPE] <= CAPITALS
    )


@kernel
def _part_keys(text: Array, tokens: Array, other: Array, table: Array, side: int) -> Array:
    """The aligner's keys for each part as if it were a stem: alone, then with each word of its band."""
    width, count = min(BAND, len(other)), 0
    for j in range(len(tokens)):
        count += _part_count(tokens, j)
    keys, n = np.empty(count * (width + 1), np.int64), 0
    for j in range(len(tokens)):
        start = band_start(len(other), len(tokens), j)
        for offset in range(_part_count(tokens, j)):
            part = _letters(text, table, tokens[j, START] + 3 + offset, STEM_LENGTH)
            keys[n] = mix(part, 1 + 2 * side)
            for k in range(width):
                stem = other[start + k, STEM]
                keys[n + 1 + k] = mix(mix(stem, 1), part) if side else mix(keys[n], stem)
            n += width + 1
    return keys


@kernel
def _parts(rows: Array, theirs: Array, tokens: Array, counts: Array, seen: Array, side: int) -> None:
    """How well a part of each word translates a word of the other side, and the reverse."""
    width, first, n = min(BAND, len(theirs)), (1 - side) * len(rows), 0
    for j in range(len(tokens)):
        start = band_start(len(theirs), len(tokens), j)
        for _ in range(_part_count(tokens, j)):
            for k in range(width):
                count = counts[n + 1 + k, 0]
                if count > 0:
                    forth, back = count / (counts[n, 0] + 1), count / (seen[first + start + k] + 1)
                    rows[j, BY_PART] = max(rows[j, BY_PART], 2 * np.sqrt(min(1.0, forth * back)))
                    theirs[start + k, IN_PART] = max(theirs[start + k, IN_PART], 2 * np.sqrt(min(1.0, back)))
            n += width + 1
