"""From a segment to its described candidates, in one compiled call.

A call from Python costs more than most of the steps inside, so the steps are joined here.
"""

import msgspec
import numpy as np

from liveqe.compiled import Array, kernel
from liveqe.online.heads.suggestions.candidates import KEY, new_sheet, spell_out
from liveqe.online.heads.suggestions.matches import offer_matches, text_key
from liveqe.online.heads.suggestions.phrases import offer_phrases, places
from liveqe.online.heads.suggestions.pieces import words_of
from liveqe.online.heads.suggestions.record import record_keys
from liveqe.online.heads.suggestions.signals import describe, join_keys, ngram_keys
from liveqe.online.learners.network import Pass
from liveqe.online.memory.contexts import PAIR, USER, user_key
from liveqe.online.memory.ngrams import COUNTS
from liveqe.online.memory.table import has_room, put_in, read
from liveqe.text.scanner import FORM, WORD


class Candidates(msgspec.Struct, gc=False):
    """`rows` and `new` are from `spell_out`, and `keys` and `sums` are their records."""

    rows: Array
    new: Array
    keys: Array
    sums: Array
    signals: Array
    whole: Array
    sighted: Array  # the keys of the index that the MT has
    seen: Pass | None = None  # what the ranker made of them, if there are any


@kernel
def gather(
    index: Array, fixes: Array, records: Array, ngrams: Array, ring: Array, near: Array, alike: Array,
    source: Array, tokens: Array, aligned: Array, p: Array, editor: int, domain: int, no_edit: float,
    learned: int,
) -> tuple[Array, Array, Array, Array, Array, Array, Array]:  # fmt: skip
    """The arrays of `Candidates`."""
    mt, folded, user = words_of(tokens, FORM), words_of(tokens, WORD), user_key(editor)
    rows, origins, newest = new_sheet(len(mt))
    keys, spans = places(source, folded, aligned, p)
    sighted = offer_phrases(rows, origins, newest, keys, read(index, keys), spans, folded, p)
    offer_matches(rows, origins, newest, ring, near, alike, user, source, tokens, mt, folded, aligned, p)
    keys = np.empty(newest[-1] + 1, np.int64)
    for row in range(len(keys)):
        keys[row] = rows[row, KEY]
    rows, origins, new = spell_out(rows, origins, newest, read(fixes, keys), ring, mt)
    keys = record_keys(rows, source, tokens, folded, aligned, user, domain)
    sums, joins, copied = read(records, keys), read(ngrams, join_keys(rows, new, mt)), words_of(source, FORM)
    signals, whole = describe(
        rows, origins, new, joins, sums, copied, tokens, mt, aligned, p, no_edit, learned
    )
    return rows, new, keys, sums, signals, whole, sighted


@kernel
def key_of(post_edit: Array, contexts: Array) -> int:
    """What its text is filed under."""
    return text_key(contexts[0, USER], contexts[0, PAIR], words_of(post_edit, FORM))


@kernel
def try_count_ngrams(table: Array, post_edit: Array, weight: float, new: int) -> bool:
    if not has_room(table, new):
        return False
    keys = ngram_keys(words_of(post_edit, FORM))
    put_in(table, COUNTS, keys, np.full((len(keys), 1), weight, np.float32))
    return True
