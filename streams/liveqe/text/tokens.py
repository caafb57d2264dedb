"""The tokeniser: raw text in, one row of offsets and hashes a token out."""

import re
import unicodedata
from codecs import utf_32_le_encode
from itertools import accumulate, pairwise

import numpy as np

from liveqe.compiled import Array
from liveqe.errors import InvalidInput
from liveqe.text.characters import TABLE, register
from liveqe.text.references import unescaped
from liveqe.text.scanner import END, LENGTH, START, SUFFIX, WORD, scan

MAX_TOKENS = 2_000
MAX_CHARACTERS = 40_000

_URL_CHARACTER = r"""[^\s<>"{}\u2000-\u206f\u3000-\u9fff\uff00-\uffef«»]"""
_MARKUP = re.compile(
    rf"""
      </?(?:[A-Za-z_][\w:.-]*+|\d++)(?:\s++[\w:.-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++)
        |\s++[A-Za-z-]++(?=\s*+/?>|\s++[\w:.-]++=))*+\s*+/?>          # <g id="1">, </b>, <x/>, <1>
    | \{{\{{[^{{}}\n]{{1,80}}\}}\}}                                   # {{name}}
    | [$%]?\{{[\w.:,$#!-]{{0,80}}\}}                                  # {0}, ${{name}}
    | \{{\w{{1,20}}> | <\w{{1,20}}\}}                                 # Phrase's paired tags
    | (?<!\d)%(?:\d+\$|\(\w+\))?[-+0]?\d{{0,3}}(?:\.\d+)?l{{0,2}}[sdifuxX@](?![a-z])  # %s, %1$d
    | &(?:[A-Za-z]{{2,10}}|\#\d{{1,7}}|\#x[0-9A-Fa-f]{{1,6}});        # &amp;
    | (?<![A-Za-z])(?:[A-Za-z]{{2,10}}://|www\.){_URL_CHARACTER}+(?<![.,;:!?)\]'])
    """,
    re.VERBOSE,
)
_NO_SPANS = np.empty((0, 2), np.int64)


def tokenize(text: str, tokenized: bool = False) -> Array:
    """One row a token, with the columns that `scanner` names. `tokenized` splits on white space only.

    >>> text = 'Click <g id="1">Save</g>, {0}!'
    >>> spell(text, tokenize(text))
    ['Click', '<g id="1">', 'Save', '</g>', ',', '{0}', '!']
    """
    if len(text) > MAX_CHARACTERS:
        raise InvalidInput(f"{len(text):,} characters are over the limit of {MAX_CHARACTERS:,}")
    if tokenized or "&" not in text:
        return _tokenize(text, tokenized)
    plain, offsets = unescaped(text)
    tokens = _tokenize(plain, False)
    if len(plain) < len(text):
        tokens[:, START : END + 1] = np.array(offsets)[tokens[:, START : END + 1]]
    return tokens


def _tokenize(text: str, tokenized: bool) -> Array:
    markup = _NO_SPANS
    if not tokenized and (
        "<" in text or "{" in text or "%" in text or "&" in text or "://" in text or "www." in text
    ):
        markup = np.array([match.span() for match in _MARKUP.finditer(text)], np.int64).reshape(-1, 2)
    tokens = _scan(text, markup, tokenized)
    if len(tokens) > MAX_TOKENS:
        raise InvalidInput(f"{len(tokens):,} tokens are over the limit of {MAX_TOKENS:,}")
    if not unicodedata.is_normalized("NFC", text):
        _hash_as_composed(text, tokens)
    return tokens


def spell(text: str, tokens: Array) -> list[str]:
    """The text of each token."""
    return [text[start:end] for start, end in tokens[:, START : END + 1].tolist()]


def _scan(text: str, whole: Array, spaces_only: bool) -> Array:
    utf32, _ = utf_32_le_encode(text, "surrogatepass")  # `encode` would look the codec up each time
    while (tokens := scan(utf32, TABLE, whole, spaces_only)) is None:
        register(text)
    return tokens


def _hash_as_composed(text: str, tokens: Array) -> None:
    words = [unicodedata.normalize("NFC", word) for word in spell(text, tokens)]
    spans = np.array(list(pairwise(accumulate(map(len, words), initial=0))), np.int64).reshape(-1, 2)
    columns = [*range(WORD, SUFFIX + 1), LENGTH]
    tokens[:, columns] = _scan("".join(words), spans, True)[:, columns]
