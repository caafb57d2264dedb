"""The post-edits that fixes are taken from, each with its editor, and the tables that find the fixes."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

import msgspec
import numpy as np

from liveqe.compiled import Array
from liveqe.online.heads.suggestions.candidates import AT, COLUMNS, END, SIZE, START, WAYS
from liveqe.online.heads.suggestions.judging import judge
from liveqe.online.heads.suggestions.phrases import FIX_KEEP, INDEX_KEEP, count_sightings, try_file
from liveqe.online.heads.suggestions.pieces import BITS, differences, words_of
from liveqe.online.memory.table import grown, limited, new_table
from liveqe.text.scanner import FORM, NO_TOKENS, WORD
from liveqe.text.tokens import tokenize

TEXTS, INDEX, FIXES = 0.68, 0.21, 0.11  # shares of the memory
PER_TEXT = 130  # the bytes that Python needs to hold one, besides its own
DROPPED = 16  # when the texts outgrow their share, the oldest one in this many goes
Tokens = tuple[Array, Array, Array, Array]  # of a source, MT and post-edit, and each MT word's source word


class Text(msgspec.Struct, array_like=True):
    """A post-edit. Once it is revised it has no `aligned`, teaches nothing, and only spells others' fixes."""

    editor: int
    source: str
    mt: str
    post_edit: str
    shown: bytes | None  # see `hashed`
    tokenized: bool
    aligned: bytes | None

    def tokens(self) -> Tokens:
        source, mt, edited = (
            tokenize(each, self.tokenized) for each in (self.source, self.mt, self.post_edit)
        )
        aligned = np.frombuffer(self.aligned or b"", np.int16).astype(np.int64)
        return source, mt, edited, np.resize(aligned, len(mt) + 1)  # a later tokeniser may count otherwise


_encode, _decode = msgspec.msgpack.Encoder().encode, msgspec.msgpack.Decoder(Text).decode


def hashed(text: str, tokenized: bool) -> bytes:
    """What is kept of a text with suggestions in it. Its words are other editors', and may be erased."""
    return (tokenize(text, tokenized)[:, WORD : FORM + 1] & BITS).astype(np.int32).tobytes()


def unhashed(text: bytes) -> Array:
    """Tokens with only the low bits of their WORD and FORM."""
    hashes = np.frombuffer(text, np.int32).reshape(-1, 2)
    tokens = np.zeros((len(hashes), NO_TOKENS.shape[1]), np.int64)
    tokens[:, WORD : FORM + 1] = hashes
    return tokens


def were_shown(rows: Array, new: Array, mt: Array, text: Text) -> Array:
    """For each candidate, whether the text that the editor started from already had it."""
    if text.shown is None:
        return np.zeros(len(rows), bool)
    return judge(rows, new, mt, unhashed(text.shown))[:, 0] > 0


def own_pieces(text: Text, mt: Array, post_edit: Array) -> Array:
    """The editor's fixes, without those that they were shown and left in place."""
    found = differences(mt, post_edit)
    if text.shown is None:
        return found
    rows = np.zeros((len(found), COLUMNS), np.int64)
    rows[:, [START, END, AT]], rows[:, SIZE] = found[:, :3], found[:, 3] - found[:, 2]
    return found[~were_shown(rows, words_of(post_edit, FORM), mt, text)]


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

    def sight(self, keys: Array) -> None:
        """Counts the phrases of an MT that an editor has had before them."""
        count_sightings(self.index, keys)

    def learn(self, key: int, text: Text, tokens: Tokens) -> None:
        self._keep(key, text)
        if text.post_edit != text.mt:
            self._file(key, text, tokens, 1.0, vote=True)

    def withdraw(self, key: int) -> None:
        """Its votes stay in the index, but a fix with no support is never offered."""
        if (text := self.get(key)) and text.aligned is not None:
            self._file(key, text, text.tokens(), -1.0)
            self._keep(key, msgspec.structs.replace(text, aligned=None))

    def forget(self, editor: int) -> None:
        """Files the others' fixes anew, so that a fix which they made too is taken from their text."""
        if theirs := [key for key, stored in self.texts.items() if _decode(stored).editor == editor]:
            self._drop(theirs)
            self.fixes = new_table(len(FIX_KEEP))
            self.limit(self.max_bytes)
            for key, text in self.teachers():
                self._file(key, text, text.tokens(), 1.0)

    def limit(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self.index = limited(self.index, int(INDEX * max_bytes))
        self.fixes = limited(self.fixes, int(FIXES * max_bytes))
        self._trim()

    def _file(self, key: int, text: Text, tokens: Tokens, weight: float, vote: bool = False) -> None:
        """Counts a text's fixes in or out."""
        found = own_pieces(text, tokens[1], tokens[2])
        while not try_file(self.fixes, self.index, found, tokens, key, weight, vote):
            self.fixes, self.index = (
                grown(self.fixes, len(found)),
                grown(self.index, WAYS * len(found) * vote),
            )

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
