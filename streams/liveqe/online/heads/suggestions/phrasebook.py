"""The post-edits that fixes are taken from, each with its editor, and the tables that find the fixes."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

import msgspec
import numpy as np

from liveqe.compiled import Array
from liveqe.labels.alignment import align
from liveqe.online.heads.suggestions.candidates import AT, COLUMNS, END, SIZE, START
from liveqe.online.heads.suggestions.judging import judge
from liveqe.online.heads.suggestions.phrases import FIX_KEEP, INDEX_KEEP, filings, vote
from liveqe.online.heads.suggestions.pieces import pieces, words_of
from liveqe.online.memory.table import add, limited, new_table, read
from liveqe.text.scanner import FORM, WORD
from liveqe.text.tokens import tokenize

TEXTS, INDEX, FIXES = 0.5, 0.33, 0.17  # shares of the memory
PER_TEXT = 130  # the bytes that Python needs to hold one, besides its own
DROPPED = 16  # when the texts outgrow their share, the oldest one in this many goes


class Text(msgspec.Struct, array_like=True):
    """A post-edit. Once it is revised it has no `aligned`, teaches nothing, and only spells others' fixes."""

    editor: int
    source: str
    mt: str
    post_edit: str
    shown: str | None
    tokenized: bool
    aligned: bytes | None

    def tokens(self) -> tuple[Array, Array, Array, Array]:
        """Of the source, the MT and the post-edit, and each MT word's source word."""
        source, mt, edited = (
            tokenize(each, self.tokenized) for each in (self.source, self.mt, self.post_edit)
        )
        aligned = np.frombuffer(self.aligned or b"", np.int16).astype(np.int64)
        return source, mt, edited, np.resize(aligned, len(mt) + 1)  # a later tokeniser may count otherwise


_encode, _decode = msgspec.msgpack.Encoder().encode, msgspec.msgpack.Decoder(Text).decode


def were_shown(rows: Array, new: Array, mt: Array, text: Text) -> Array:
    """For each candidate, whether the text that the editor started from already had it."""
    if text.shown is None:
        return np.zeros(len(rows), bool)
    shown = tokenize(text.shown, text.tokenized)
    return judge(rows, new, mt, words_of(mt, FORM), shown, words_of(shown, FORM))[:, 0] > 0


def own_pieces(text: Text, mt: Array, forms: Array, edited: Array) -> Array:
    """The editor's fixes, without those that they were shown and left in place."""
    found = pieces(forms, edited, align(forms, edited)[1], False)
    if text.shown is None:
        return found
    rows = np.zeros((len(found), COLUMNS), np.int64)
    rows[:, [START, END, AT]], rows[:, SIZE] = found[:, :3], found[:, 3] - found[:, 2]
    return found[~were_shown(rows, edited, mt, text)]


class Phrasebook(msgspec.Struct):
    texts: dict[int, bytes] = {}  # the oldest first
    index: Array = msgspec.field(default_factory=partial(new_table, len(INDEX_KEEP)))
    fixes: Array = msgspec.field(default_factory=partial(new_table, len(FIX_KEEP)))
    size: int = 0  # of the texts, in bytes
    max_bytes: int = 0

    def get(self, key: int) -> Text | None:
        return _decode(self.texts[key]) if key in self.texts else None

    def teachers(self) -> Iterator[tuple[int, Text]]:
        decoded = ((key, _decode(stored)) for key, stored in self.texts.items())
        return ((key, text) for key, text in decoded if text.aligned is not None)

    def learn(self, key: int, text: Text, source: Array, mt: Array, edited: Array, aligned: Array) -> None:
        """The arrays are the text's `tokens`."""
        self._keep(key, text)
        self._file(key, text, source, mt, edited, aligned, 1.0)

    def withdraw(self, key: int) -> None:
        if (text := self.get(key)) and text.aligned is not None:
            self._file(key, text, *text.tokens(), -1.0)
            self._keep(key, msgspec.structs.replace(text, aligned=None))

    def forget(self, editor: int) -> None:
        """Files the others' fixes anew, so that a fix which they made too is taken from their text."""
        if theirs := [key for key, stored in self.texts.items() if _decode(stored).editor == editor]:
            self._drop(theirs)
            self.index, self.fixes = new_table(len(INDEX_KEEP)), new_table(len(FIX_KEEP))
            self.limit(self.max_bytes)
            for key, text in self.teachers():
                self._file(key, text, *text.tokens(), 1.0)

    def limit(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self.index = limited(self.index, int(INDEX * max_bytes))
        self.fixes = limited(self.fixes, int(FIXES * max_bytes))
        self._trim()

    def _file(
        self, key: int, text: Text, source: Array, mt: Array, edited: Array, aligned: Array, weight: float
    ) -> None:
        if text.post_edit != text.mt:
            found = own_pieces(text, mt, words_of(mt, FORM), words_of(edited, FORM))
            keys, fixes, index_keys, votes = filings(
                found, source, mt, words_of(mt, WORD), aligned, edited, key, weight
            )
            self.fixes = add(self.fixes, FIX_KEEP, keys, fixes, len(keys))
            if weight > 0:  # a vote that stays does no harm, as a fix with no support is never offered
                vote(entries := read(self.index, index_keys), votes)
                self.index = add(self.index, INDEX_KEEP, index_keys, entries, len(index_keys))

    def _keep(self, key: int, text: Text) -> None:
        if key in self.texts:
            self._drop([key])
        self.texts[key] = stored = _encode(text)
        self.size += len(stored) + PER_TEXT
        self._trim()

    def _trim(self) -> None:
        while self.size > TEXTS * self.max_bytes:
            self._drop(list(islice(self.texts, len(self.texts) // DROPPED + 1)))

    def _drop(self, keys: list[int]) -> None:
        self.size -= sum(len(self.texts.pop(key)) + PER_TEXT for key in keys)
