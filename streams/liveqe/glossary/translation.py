"""An MT, asked whether it has a term."""

import re
from bisect import bisect_right
from functools import cached_property, lru_cache

import regex

from liveqe.compiled import Array
from liveqe.glossary.finder import words_of
from liveqe.glossary.forms import JOINERS, REMEMBERED_WORDS, Forms, folded
from liveqe.text.scanner import MARKUP, PUNCTUATION, SHAPE, START, WORD
from liveqe.text.tokens import tokenize

UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_JAPANESE_ENDING = regex.compile(r"(?<=[\p{Han}\p{Katakana}ー])(?:する|[うくぐすつぬぶむいな])$|(?<=..)る$")


@lru_cache(REMEMBERED_WORDS)
def _prepared(term: str) -> tuple[frozenset[int], list[str]] | str:
    """Its words' hashes and its words or, in a script without spaces, the characters to look for."""
    if UNSPACED.search(term):
        return _squeezed(_JAPANESE_ENDING.sub("", term))
    words = [word for word in words_of(term) if any(map(str.isalnum, word))]
    return frozenset(tokenize(term)[:, WORD].tolist()), words or [term]


def _squeezed(text: str) -> str:
    return folded("".join(text.split()))


class Translation:
    """Each question is answered by the cheapest evidence that settles it."""

    def __init__(self, text: str, tokens: Array, forms: Forms) -> None:
        self.text, self.forms = text, forms
        self.starts, self._ends, self.hashes = tokens[:, START : WORD + 1].T.tolist()
        self._shapes = tokens[:, SHAPE].tolist()
        self._lowered = text.replace("İ", "i").lower()  # the one letter that would grow longer

    @cached_property
    def words(self) -> list[str]:
        """One for each token, and empty for punctuation and markup."""
        tokens = zip(self.starts, self._ends, self._shapes, strict=True)
        return [self.text[start:end] if shape < PUNCTUATION else "" for start, end, shape in tokens]

    @cached_property
    def _squeezed(self) -> str:
        return _squeezed(self.text)

    def span(self, first: int, end: int) -> tuple[int, int]:
        return self.starts[first], self._ends[end - 1]

    def has(self, term: str) -> bool:
        """In any form. A phrase's words may stand apart, as a target's grammar often wants them."""
        prepared = _prepared(term)
        if isinstance(prepared, str):
            return prepared in self._squeezed
        return prepared[0].issubset(self.hashes) or all(map(self._has_word, prepared[1]))

    def has_name(self, name: str) -> bool:
        """Letter for letter, though it may take an ending, as names do in Slavic and Finnic languages."""
        shouted = self.text.isupper()
        return (
            _name(name.upper() if shouted else name, self.forms.declines_names).search(self.text) is not None
        )

    def showing(self, term: str) -> int | None:
        """The hash of a word that is a form of this term of one word, and is spelled much as it is."""
        beginning = term[:3].lower()
        at = self._lowered.find(beginning)
        while at >= 0 and (n := bisect_right(self.starts, at) - 1) >= 0:
            start, end = self.span(n, n + 1)
            if self._shapes[n] != MARKUP and self.forms.is_form(self.text[start:end], term):
                return self.hashes[n]
            at = self._lowered.find(beginning, max(end, at + 1))
        return None

    def _has_word(self, term: str) -> bool:
        if self.showing(term) is not None:
            return True
        wanted, longest = folded(term), len(term) + 5
        words = JOINERS.sub(" ", " ".join(self.words)).split()
        bases = set[str]().union(*[self.forms.bases(word) for word in words if len(word) <= longest])
        if not bases.isdisjoint(self.forms.bases(term)):
            return True
        if "-" in wanted.strip("-"):
            return all(self._has_word(part) for part in wanted.split("-") if part)
        # `auswählen` is in `wählen Sie es aus`, and `Ebenenmaske` in `Ebenen-Maske`.
        cuts = range(2, len(wanted) - 3) if self.forms.compounds else ()
        return any(wanted[n:] in bases and wanted[:n] in bases for n in cuts)


@lru_cache(2**14)
def _name(name: str, declined: bool) -> re.Pattern[str]:
    *words, last = words_of(name)
    stem = last[:-1] if len(last) > 4 and last[-1] in "aeo" and declined else last
    pattern = r"[\s\-]*+".join(map(re.escape, [*words, stem]))
    return re.compile(f"(?<![A-Za-z]){pattern}{'[a-zà-ž]{0,5}' if declined else 's?'}(?![A-Za-z])")
