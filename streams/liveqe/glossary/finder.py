"""Finds many terms in a text at once, as whole words in any of their forms."""

from collections.abc import Mapping
from itertools import chain

import numpy as np

from liveqe.compiled import Array
from liveqe.glossary.forms import LONGEST_WORD, REMEMBERED_WORDS, Forms, folded
from liveqe.glossary.search import KEYS, MOST_KEYS, NO_TERM, UNSEEN, add_phrases, remember, search
from liveqe.text.references import unescaped
from liveqe.text.scanner import END, FORM, MARKUP, SHAPE, START
from liveqe.text.tokens import MAX_TOKENS, spell, tokenize

SHORTEST_HEAD = 4

Words = tuple[str, ...]


def words_of(term: str) -> list[str]:
    """A term's tokens. Most terms are plain words, which a large glossary has no time to scan."""
    return term.split() if term.isascii() and term.replace(" ", "").isalnum() else spell(term, tokenize(term))


def key_of(term: str) -> Words:
    return tuple(words_of(term.lower()) if term.isascii() else map(folded, words_of(term)))


def _table(entries: int, columns: int) -> Array:
    return np.zeros((2 ** (2 * entries).bit_length(), columns), np.int64)


class Finder[Value]:
    """A word of the text is looked up in the dictionary once, and from then on known by its hash.

    A term of one word is found in its inflections, so `setting` is in `settings` and not in `set`.
    A longer term's words are found in any form, since they change to agree with each other.
    """

    def __init__(self, forms: Forms, terms: Mapping[Words, Value]) -> None:
        self._forms, self._values = forms, list(terms.values())
        numbered = list(enumerate(terms, 1))
        self._single = {words[0]: number for number, words in numbered if len(words) == 1}
        numbers = [number for number, words in numbered if len(words) > 1]
        phrases = [words for words in terms if len(words) > 1]
        spelled = list(chain.from_iterable(phrases))
        lemmas = {word: min(forms.lemmas(word), default=word) for word in set(spelled)}
        self._in_phrases = {*lemmas, *lemmas.values()}
        self._phrases = _table(2 * len(spelled), 2)
        for keys in map(lemmas.__getitem__, spelled), spelled:  # the very spelling wins
            columns = list(map(hash, keys)), list(map(len, phrases)), numbers
            add_phrases(self._phrases, *(np.array(column, np.int64) for column in columns))
        self._words, self._seen = _table(MAX_TOKENS, KEYS + MOST_KEYS), 0

    def find(self, text: str, tokens: Array) -> list[tuple[int, int, Value]]:
        """Each term's first token, the token after its last, and its value. They may overlap."""
        found = search(tokens, self._words, self._phrases).tolist()
        while found and found[0][2] == UNSEEN:
            if 2 * (self._seen + len(found)) > len(self._words):
                self._words = _table(min(2 * len(self._words), REMEMBERED_WORDS - 1), KEYS + MOST_KEYS)
                self._seen = 0
            else:
                self._seen += len(found)
                for first, _, _ in found:
                    remember(self._words, self._row(text, tokens[first].tolist()))
            found = search(tokens, self._words, self._phrases).tolist()
        values = self._values
        return [(first, end, values[number - 1]) for first, end, number in found]

    def _row(self, text: str, token: list[int]) -> Array:
        word = text[token[START] : token[END]]
        word = unescaped(word)[0] if "&" in word else word
        bases = [plain := folded(word)]
        if token[SHAPE] != MARKUP:
            bases += sorted(self._forms.bases(word) - {plain})
        term = next(filter(None, map(self._single.get, bases)), NO_TERM)
        if not term and token[SHAPE] != MARKUP and self._forms.may_be_compound(word):
            term = self._head(sorted(self._forms.lemmas(word)) or bases)
        keys = [hash(base) for base in bases if base in self._in_phrases][:MOST_KEYS]
        return np.array([token[FORM], term, *keys], np.int64)

    def _head(self, compounds: list[str]) -> int:
        """The longest term that is a compound's last part, which says what kind of thing it is."""
        for word in compounds:
            for n in range(2, min(len(word), LONGEST_WORD) - SHORTEST_HEAD + 1):
                if word[n:] in self._single and (word[n - 1] == "-" or self._forms.is_part(word[n:], word)):
                    return self._single[word[n:]]
        return NO_TERM
