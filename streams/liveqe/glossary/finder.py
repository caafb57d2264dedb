"""Finds many terms in a text at once, as whole words in any of their forms."""

from collections.abc import Iterable
from typing import Any

from liveqe.compiled import Array
from liveqe.glossary.forms import LONGEST_WORD, REMEMBERED_WORDS, Forms, folded
from liveqe.text.scanner import END, FORM, MARKUP, SHAPE, START
from liveqe.text.tokens import spell, tokenize

SHORTEST_FOUND_PART = 4
_VALUE = ""  # the key under which a node of the trie holds its term's value


def words_of(term: str) -> list[str]:
    """A term's tokens. Most terms are plain words, which a large glossary has no time to scan."""
    return term.split() if term.isascii() and term.replace(" ", "").isalnum() else spell(term, tokenize(term))


class Finder[Value]:
    """A trie over the terms' words. A word of the text is looked up once, and then remembered.

    A term of one word is found in its inflections, so `setting` is in `settings` and not in `set`.
    A longer term's words are found in any form, since they change to agree with each other.
    """

    def __init__(self, forms: Forms, terms: Iterable[tuple[tuple[str, ...], Value]]) -> None:
        """Each term is its folded words."""
        self._forms = forms
        self._trie: dict[str, Any] = {}
        self._in_phrases: set[str] = set()
        for words, value in terms:
            node = self._trie
            for word in words:
                node = node.setdefault(word, {})
            node[_VALUE] = value
            if len(words) > 1:
                self._in_phrases.update(words)
        self._inflections: dict[str, list[str]] = {}
        for word in sorted(self._in_phrases):
            for lemma in forms.lemmas(word) - {word}:
                self._inflections.setdefault(lemma, []).append(word)
        self._seen: dict[int, tuple[Value | None, list[Any], list[str]]] = {}

    def find(self, text: str, tokens: Array) -> list[tuple[int, int, Value]]:
        """Each term's first token, the token after its last, and its value. They may overlap."""
        hashes = tokens[:, FORM].tolist()
        if len(self._seen) > REMEMBERED_WORDS:
            self._seen.clear()
        try:
            words = list(map(self._seen.__getitem__, hashes))
        except KeyError:
            words = [self._seen.get(key) or self._look_up(text, tokens[n]) for n, key in enumerate(hashes)]
        found = []
        for first, (alone, nodes, _) in enumerate(words):
            if alone is not None:
                found.append((first, first + 1, alone))
            end = first + 1
            while nodes and end < len(words) and (keys := words[end][2]):
                end += 1
                reached, nodes = nodes, []
                for node in reached:
                    for key in keys:
                        if child := node.get(key):
                            nodes.append(child)
                            if _VALUE in child:
                                found.append((first, end, child[_VALUE]))
        return found

    def _look_up(self, text: str, token: Array) -> tuple[Value | None, list[Any], list[str]]:
        """The term that a word is by itself, the phrases that it starts, and the words it may be in one."""
        row = token.tolist()
        word = text[row[START] : row[END]]
        plain = folded(word)
        bases = [plain] if row[SHAPE] == MARKUP else [plain, *sorted(self._forms.bases(word) - {plain})]
        keys = [base for base in bases if base in self._in_phrases]
        keys += [form for base in bases for form in self._inflections.get(base, ()) if form not in keys]
        alone = self._single(bases)
        if alone is None and self._forms.compounds and row[SHAPE] != MARKUP:
            alone = self._head(sorted(self._forms.lemmas(word)) or bases)
        self._seen[row[FORM]] = answer = alone, [self._trie[key] for key in keys if key in self._trie], keys
        return answer

    def _single(self, words: list[str]) -> Value | None:
        for word in words:
            if _VALUE in (node := self._trie.get(word, ())):
                return node[_VALUE]
        return None

    def _head(self, compounds: list[str]) -> Value | None:
        """The longest term that is a compound's last part, which says what kind of thing it is."""
        for word in compounds:
            for n in range(2, min(len(word), LONGEST_WORD) - SHORTEST_FOUND_PART + 1):
                part = word[n:]
                if _VALUE in self._trie.get(part, ()) and (
                    word[n - 1] == "-" or self._forms.is_part(part, word)
                ):
                    return self._trie[part][_VALUE]
        return None
