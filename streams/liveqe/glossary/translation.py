"""An MT, asked whether it has a term."""

import re
from functools import cached_property, lru_cache

import regex

from liveqe.compiled import Array
from liveqe.glossary.finder import words_of
from liveqe.glossary.forms import REMEMBERED_WORDS, Forms, folded
from liveqe.text.scanner import END, MARKUP, PUNCTUATION, SHAPE, START, WORD
from liveqe.text.tokens import spell, tokenize

UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_JAPANESE_ENDING = regex.compile(r"(?<=[\p{Han}\p{Katakana}ー])(?:する|[うくぐすつぬぶむいな])$|(?<=..)る$")
_HYPHEN = re.compile("[-‐‑]")


@lru_cache(REMEMBERED_WORDS)
def _hashes(term: str) -> frozenset[int] | None:
    """Of its words. A script without spaces has none to go by."""
    return None if UNSPACED.search(term) else frozenset(tokenize(term)[:, WORD].tolist())


def _squeezed(text: str) -> str:
    return folded("".join(text.split()))


class Translation:
    def __init__(self, text: str, tokens: Array, forms: Forms) -> None:
        self.text, self.tokens, self.forms = text, tokens, forms
        self._hashes = set(tokens[:, WORD].tolist())

    @cached_property
    def words(self) -> list[str]:
        """One for each token, empty for markup and punctuation."""
        shapes = self.tokens[:, SHAPE].tolist()
        spelled = zip(spell(self.text, self.tokens), shapes, strict=True)
        return ["" if shape in (MARKUP, PUNCTUATION) else word for word, shape in spelled]

    @cached_property
    def _distinct(self) -> set[str]:
        return set(self.words) - {""}

    @cached_property
    def _squeezed(self) -> str:
        return _squeezed(self.text)

    def span(self, first: int, end: int) -> tuple[int, int]:
        return self.tokens.item(first, START), self.tokens.item(end - 1, END)

    def has(self, term: str) -> bool:
        """In any form. A phrase's words may stand apart, as a target's grammar often wants them."""
        hashes = _hashes(term)
        if hashes is None:
            return _squeezed(_JAPANESE_ENDING.sub("", term)) in self._squeezed
        return hashes <= self._hashes or all(
            self._has_word(word) for word in words_of(term) if any(map(str.isalnum, word))
        )

    def has_name(self, name: str) -> bool:
        """Letter for letter, though it may take an ending, as names do in Slavic and Finnic languages."""
        words = words_of(name)
        last = words[-1]
        stem = last[:-1] if len(last) > 4 and last[-1] in "aeo" and self.forms.declines_names else last
        pattern = r"[\s\-]*".join(map(re.escape, [*words[:-1], stem]))
        ending = r"[a-zà-ž]{0,5}" if self.forms.declines_names else "s?"
        shouted = f"|{re.escape(name.upper())}" if self.text.isupper() else ""
        whole = f"(?<![A-Za-z])(?:{pattern}{ending}{shouted})(?![A-Za-z])"
        return re.search(whole, self.text) is not None

    def _has_word(self, term: str) -> bool:
        is_form = self.forms.is_form
        if any(is_form(word, term) for word in self._distinct):
            return True
        if len(parts := _HYPHEN.split(term)) > 1:
            return all(self._has_word(part) for part in parts if part)
        return self.forms.compounds and self._has_apart(folded(term))

    def _has_apart(self, term: str) -> bool:
        """`auswählen` is in `wählen Sie es aus`, and `Ebenenmaske` in `Ebenen-Maske`."""
        bases = set().union(
            *(self.forms.bases(part) for word in self._distinct for part in _HYPHEN.split(word))
        )
        return any(term[:n] in bases and term[n:] in bases for n in range(2, len(term) - 3))
