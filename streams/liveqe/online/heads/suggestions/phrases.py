"""What editors wrote for each phrase and in each gap, filed by the phrase, its source word and its sides."""

import numpy as np

from liveqe.compiled import Array, inner, kernel, nested
from liveqe.online.heads.suggestions.candidates import (
    FIX_SPAN,
    FIX_SUPPORT,
    FIX_TEXT,
    FIX_WORDS,
    MAX_NEW,
    MAX_OLD,
    WAYS,
    fix_key,
    offer,
    wrongness,
)
from liveqe.online.heads.suggestions.pieces import BITS, phrase, word_at, words_of
from liveqe.online.memory.table import has_room, put_in, read
from liveqe.online.signals import at
from liveqe.text.scanner import END, FORM, START, WORD, mix

# An entry of the index counts a phrase's edits and its sightings since the first one. Then come its two most
# frequent replacements, each with its votes.
EDITS, SEEN, NEW, VOTES = range(4)
PER_CHOICE, CHOICES = 2, 2
FADING = 0.995  # with each sighting
SIGHTING_KEEP = np.array([FADING, FADING, *[1, FADING] * CHOICES], np.float32)
INDEX_KEEP = np.zeros_like(SIGHTING_KEEP)
FIX_KEEP = np.array([1] + [0] * (FIX_WORDS + MAX_NEW - 1), np.float32)
MIN_WRONG = 0.04  # the P(BAD) below which only a single word is looked up
# A replacement is weighed if its share of the votes, times P(BAD), or its rate is this much.
MIN_CHANCE, MIN_RATE = 0.07, 0.5


@inner
def _ways(start: int, end: int) -> int:
    """A longer phrase is rare enough without its sides."""
    return WAYS if end - start < 2 else 2


@inner
def _index_key(way: int, source: Array, folded: Array, aligned: Array, start: int, end: int) -> int:
    left, right = word_at(folded, start - 1), word_at(folded, end)
    if way == 0:
        context = 0 if end > start else mix(left, right)
    elif way == 1:
        context = at(source, aligned[start] - (end == start), WORD)
    else:
        context = left if way == 2 else right
    return mix(mix(phrase(folded, start, end), context), way)


@nested
def places(source: Array, folded: Array, aligned: Array, p: Array) -> tuple[Array, Array]:
    """The keys to look up in the index, and for each its start, its end and its way."""
    size, count = (len(folded) + 1) * (MAX_OLD + 1) * WAYS, 0
    keys, spans = np.empty(size, np.int64), np.empty((size, 3), np.int64)
    for start in range(len(folded) + 1):
        for end in range(start, min(len(folded), start + MAX_OLD) + 1):
            wanted = end - start == 1 or wrongness(p, start, end) >= MIN_WRONG
            for way in range(_ways(start, end) * wanted):
                keys[count] = _index_key(way, source, folded, aligned, start, end)
                spans[count, 0], spans[count, 1], spans[count, 2] = start, end, way
                count += 1
    return keys[:count], spans


@nested
def offer_phrases(
    rows: Array, origins: Array, newest: Array, keys: Array, entries: Array, spans: Array, folded: Array,
    p: Array,
) -> Array:  # fmt: skip
    """Returns the keys that the index has."""
    known = 0
    for n in range(len(entries)):
        if entries[n, EDITS] == 0:
            continue
        start, end, way = spans[n, 0], spans[n, 1], spans[n, 2]
        keys[known], known, wrong = keys[n], known + 1, wrongness(p, start, end)
        for k in range(0, CHOICES * PER_CHOICE, PER_CHOICE):
            votes = entries[n, VOTES + k]
            share, rate = votes / (entries[n, EDITS] + 1), votes / (entries[n, SEEN] + 1.5)
            if share * wrong >= MIN_CHANCE or rate >= MIN_RATE:
                row = offer(rows, newest, start, end, fix_key(folded, start, end, int(entries[n, NEW + k])))
                origins[row, way], origins[row, WAYS + way] = 2 * share, 3 * rate
    return keys[:known]


@nested
def _filings(
    pieces: Array, source: Array, mt: Array, edited: Array, aligned: Array, text: int, weight: float
) -> tuple[Array, Array, Array, Array]:
    """The keys and the rows of a post-edit's short fixes, then their keys and their votes in the index.

    A capital that merely opens both the MT and the post-edit is no part of the fix. A closing quotation
    mark is another fix than an opening one, though only its spacing tells them apart.
    """
    keys, fixes = np.empty(len(pieces), np.int64), np.zeros((len(pieces), len(FIX_KEEP)), np.float32)
    index_keys, votes = np.empty(WAYS * len(pieces), np.int64), np.empty(WAYS * len(pieces), np.int64)
    folded, words, count, filed = words_of(mt, WORD), np.empty(MAX_NEW, np.int64), 0, 0
    for n in range(len(pieces)):
        start, end, first, size = pieces[n, 0], pieces[n, 1], pieces[n, 2], pieces[n, 3] - pieces[n, 2]
        if end - start > MAX_OLD or size > MAX_NEW:
            continue
        for k in range(size):
            opening = start + first + k == 0 and end > 0 and mt[0, FORM] != mt[0, WORD]
            fixes[count, FIX_WORDS + k] = words[k] = edited[first + k, WORD if opening else FORM] & BITS
        fixes[count, FIX_SUPPORT], fixes[count, FIX_TEXT] = weight, text
        fixes[count, FIX_SPAN] = first * (MAX_NEW + 1) + size
        closes = (
            size * first > 0
            and words[0] == mix(0, ord('"')) & BITS
            and edited[first - 1, END] == edited[first, START]
        )
        new = phrase(words, 0, size) ^ closes
        keys[count], count = fix_key(folded, start, end, new), count + 1
        for way in range(_ways(start, end)):
            index_keys[filed], votes[filed] = _index_key(way, source, folded, aligned, start, end), new
            filed += 1
    return keys[:count], fixes[:count], index_keys[:filed], votes


@kernel
def try_file(
    fixes: Array, index: Array, pieces: Array, tokens: tuple[Array, ...], text: int, weight: float, vote: bool
) -> bool:
    """Counts a post-edit's fixes in or out, unless a table must grow first. `tokens` are the text's."""
    if not (has_room(fixes, len(pieces)) and has_room(index, WAYS * len(pieces) * vote)):
        return False
    keys, rows, index_keys, votes = _filings(pieces, tokens[0], tokens[1], tokens[2], tokens[3], text, weight)
    put_in(fixes, FIX_KEEP, keys, rows)
    if vote:
        put_in(index, INDEX_KEEP, index_keys, _voted(index, index_keys, votes))
    return True


@kernel
def count_sightings(index: Array, keys: Array) -> None:
    amounts = np.zeros((len(keys), len(SIGHTING_KEEP)), np.float32)
    for n in range(len(keys)):
        amounts[n, EDITS], amounts[n, SEEN] = 1e-6, 1  # a table skips an amount that counts nothing
    put_in(index, SIGHTING_KEEP, keys, amounts)


@nested
def _voted(index: Array, keys: Array, votes: Array) -> Array:
    """The keys' entries with a replacement counted into each, in the manner of Misra and Gries."""
    entries = read(index, keys)
    for n in range(len(entries)):
        entry, chosen, weakest = entries[n], -1, 0
        entry[EDITS] += 1
        entry[SEEN] = max(entry[SEEN], entry[EDITS])
        for k in range(0, CHOICES * PER_CHOICE, PER_CHOICE):
            chosen = k if entry[NEW + k] == votes[n] and entry[VOTES + k] else chosen
            weakest = k if entry[VOTES + k] < entry[VOTES + weakest] else weakest
        if chosen >= 0:
            entry[VOTES + chosen] += 1
        elif entry[VOTES + weakest] <= 1:
            entry[NEW + weakest], entry[VOTES + weakest] = votes[n], 1
        else:
            entry[VOTES + weakest] -= 1
    return entries
