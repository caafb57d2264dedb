"""Remembered sentences as word hashes in one ring buffer, and an index that finds those with a like source.

A record is a header, then the source's words, the MT's words, the MT's tags and the post-edit's words.
"""

import numpy as np

from liveqe.compiled import Array, inner, kernel, nested
from liveqe.online.memory.contexts import PAIR, SOURCE, USER
from liveqe.online.memory.table import has_room, put_in, read
from liveqe.online.signals import at
from liveqe.text.scanner import FORM, WORD, mix

MARK, SOURCE_KEY, PAIR_KEY, OWNER, PREVIOUS, HTER, SOURCE_WORDS, MT_WORDS, EDITED_WORDS, HEADER = range(10)
LIVE, ERASED = -1, -2  # only a MARK is negative, so a pointer into an overwritten record is recognised
HEAD, LIMIT, FIRST = range(3)  # the ring starts with where to write next, and how long it may grow
KEEP = np.array([1, 0, 0], np.float32)  # an entry of the index is a count and the last two places
NEW_KEYS = 2  # that a source word is likely to add to the index
HTER_SCALE = 10_000
NEIGHBOURS = 8
HISTORY = 256  # the newest post-edits of one source that are searched for approvals and corrections
CANDIDATES = 4  # other sources that are compared in full, of those that share the most rare words
MIN_SIMILARITY = 0.3


@kernel
def short(key: int) -> int:
    return key & 0x7FFFFFFF


@kernel
def parts(ring: Array, place: int) -> tuple[Array, Array, Array, Array]:
    """A record's source, MT, tags and post-edit."""
    source, words = place + HEADER, ring[place + MT_WORDS]
    mt = source + ring[place + SOURCE_WORDS]
    edited = mt + 2 * words
    return (
        ring[source:mt],
        ring[mt : mt + words],
        ring[mt + words : edited],
        ring[edited : edited + ring[place + EDITED_WORDS]],
    )


@nested
def _index_keys(source: Array, contexts: Array) -> Array:
    """The whole source, then each word and each pair of words."""
    keys = np.empty(2 * len(source) + 1, np.int64)
    keys[0] = contexts[SOURCE]
    for i in range(len(source)):
        keys[2 * i + 1], keys[2 * i + 2] = source[i, WORD], mix(source[i, WORD], at(source, i + 1, WORD))
    return keys


@inner
def _similarity(known: Array, source: Array, other: Array) -> float:
    """Dice's coefficient over words and pairs of words. `known` is a bit set of the source's."""
    shared = 0
    for i in range(len(other)):
        shared += (
            known[other[i] & (len(known) - 1)]
            + known[mix(other[i], other[i - 1] if i else 0) & (len(known) - 1)]
        )
    return min(0.99, min(shared, 2 * len(source)) / (len(source) + len(other)))


@nested
def nearest(
    index: Array, ring: Array, source: Array, mt: Array, contexts: Array
) -> tuple[Array, Array, tuple[bool, bool]]:
    """The places of the records with a like source, how alike they are, and the translation's `_history`.

    The same source comes first, with a 1.
    """
    postings = read(index, _index_keys(source, contexts))
    places, similarity = np.zeros(NEIGHBOURS, np.int64), np.zeros(NEIGHBOURS)
    count, place = 0, int(postings[0, 1])
    for _ in range(2 * NEIGHBOURS):
        if (
            count < NEIGHBOURS
            and 0 < place < len(ring)
            and ring[place] < 0
            and ring[place + SOURCE_KEY] == short(contexts[SOURCE])
        ):
            if ring[place] == LIVE:
                places[count], similarity[count], count = place, 1.0, count + 1
            place = ring[place + PREVIOUS]
    exact = count
    voted, votes = np.zeros(3 * len(postings), np.uint32), np.zeros(3 * len(postings), np.float32)
    for i in range(1, len(postings)):
        for k in range(1, postings.shape[1]):
            place = int(postings[i, k])
            if place:
                slot = (short(mix(place, 0)) * len(voted)) >> 31
                while voted[slot] and voted[slot] != place:
                    slot = slot + 1 if slot + 1 < len(voted) else 0
                voted[slot] = place
                votes[slot] += 1 / np.sqrt(1 + postings[i, 0])
    known = np.zeros(4096 if len(source) < 100 else 2**17, np.uint8)
    for i in range(len(source)):
        word = short(source[i, WORD])
        known[word & (len(known) - 1)] = known[
            mix(word, short(source[i - 1, WORD]) if i else 0) & (len(known) - 1)
        ] = 1
    for _ in range(CANDIDATES if exact < NEIGHBOURS // 2 else 0):
        slot = 0
        for other in range(len(votes)):
            slot = other if votes[other] > votes[slot] else slot
        place, voted[slot], votes[slot] = int(voted[slot]), 0, 0.0
        if (
            count < NEIGHBOURS
            and place < len(ring)
            and ring[place] == LIVE
            and ring[place + SOURCE_KEY] != short(contexts[SOURCE])
        ):
            alike = _similarity(known, source, parts(ring, place)[0])
            if alike > MIN_SIMILARITY:
                places[count], similarity[count], count = place, alike, count + 1
    return places[:count], similarity[:count], _history(postings, ring, mt, contexts)


@kernel
def try_remember(
    index: Array,
    ring: Array,
    editors: Array,
    source: Array,
    mt: Array,
    post_edit: Array,
    bad: Array,
    hter: float,
) -> bool:
    """Returns False, with nothing written, if the index or the ring must grow first."""
    contexts = editors[0]
    keys, size = _index_keys(source, contexts), record_size(len(source), len(mt), len(post_edit))
    if not has_room(index, NEW_KEYS * len(source)) or len(ring) < min(ring[LIMIT], ring[HEAD] + size):
        return False
    postings = read(index, keys)
    place = ring[HEAD] if ring[HEAD] + size <= len(ring) else FIRST
    record, ring[HEAD] = ring[place:], place + size
    record[MARK], record[PREVIOUS], record[HTER] = LIVE, postings[0, 1], hter * HTER_SCALE
    record[SOURCE_KEY] = short(contexts[SOURCE])
    record[PAIR_KEY] = short(contexts[PAIR])
    record[OWNER] = short(contexts[USER])
    record[SOURCE_WORDS], record[MT_WORDS], record[EDITED_WORDS] = len(source), len(mt), len(post_edit)
    sources, words, tags, edited = parts(ring, place)
    for i in range(len(source)):
        sources[i] = short(source[i, WORD])
    for j in range(len(mt)):
        words[j], tags[j] = short(mt[j, FORM]), bad[j, 0] + 2 * bad[j, 1]
    for j in range(len(post_edit)):
        edited[j] = short(post_edit[j, FORM])
    for i in range(len(postings)):
        postings[i, 0], postings[i, 1], postings[i, 2] = 1, place, postings[i, 1]
    put_in(index, KEEP, keys, postings)
    return True


@inner
def _is_same(words: Array, tokens: Array) -> bool:
    same = len(words) == len(tokens)
    for j in range(len(words) if same else 0):
        same &= words[j] == short(tokens[j, FORM])
    return same


@nested
def _history(postings: Array, ring: Array, mt: Array, contexts: Array) -> tuple[bool, bool]:
    """Whether editors have approved this translation of this source, and whether they have corrected it.

    At most one holds. A correction wins if it is the newest word, or unless approvals are as many.
    """
    approvals = corrections = 0
    place = int(postings[0, 1])
    for _ in range(HISTORY):
        if not (
            0 < place < len(ring) and ring[place] < 0 and ring[place + SOURCE_KEY] == short(contexts[SOURCE])
        ):
            break
        if ring[place] == LIVE and ring[place + OWNER]:
            delivered = _is_same(parts(ring, place)[3], mt)
            if ring[place + PAIR_KEY] == short(contexts[PAIR]) and (ring[place + HTER] or not delivered):
                if not approvals:
                    return False, True
                corrections += 1
            else:
                approvals += delivered
        place = ring[place + PREVIOUS]
    return 0 < approvals >= corrections, corrections > approvals


def erase(ring: Array, owner: int, pair: int | None = None) -> None:
    """Blanks an editor's sentences, or only their last one for a pair of source and MT."""
    places = np.flatnonzero(ring == LIVE)
    places = places[ring[places + OWNER] == short(owner)]
    if pair is not None:
        places = places[ring[places + PAIR_KEY] == short(pair)]
        places = places[np.argsort((places - ring[HEAD]) % len(ring))][-1:]
    for place in places.tolist():
        for part in parts(ring, place):
            part.fill(0)
        ring[[place + MARK, place + PAIR_KEY, place + OWNER, place + HTER]] = ERASED, 0, 0, 0


def new_ring() -> Array:
    return np.array([FIRST, FIRST], np.int32)


def limited_ring(ring: Array, max_bytes: int) -> Array:
    """The ring with a new limit, cut if it is over that."""
    ring[LIMIT] = limit = min(max_bytes // 4, 2**24)  # the index holds places as 32-bit floats
    if len(ring) > limit:
        ring = ring[:limit].copy()
        ring[np.flatnonzero(ring < 0)[-1:]] = 0  # the last record may have been cut
        ring[HEAD] = min(ring[HEAD], limit)
    return ring


def with_room(ring: Array, size: int) -> Array:
    """The ring, grown as far as its limit allows if it is too full for a record of `size`."""
    limit, end = ring.item(LIMIT), ring.item(HEAD) + size
    return np.pad(ring, (0, min(limit, 3 * end // 2) - len(ring))) if len(ring) < min(limit, end) else ring


@kernel
def record_size(source: int, mt: int, post_edit: int) -> int:
    return HEADER + source + 2 * mt + post_edit
