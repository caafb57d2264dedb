"""The runs of words in a text that could be terms."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

from liveqe.glossary.forms import Forms, folded
from liveqe.glossary.translation import UNSPACED

MOST_WORDS, MOST_CHARACTERS = 3, 5
SHORTEST_WORD = 4  # articles and most prepositions are shorter

Phrase = tuple[str, ...]  # of lemmas


class Phrases:
    def __init__(self, forms: Forms) -> None:
        self.forms = forms
        self._word = cache(self._describe)

    def _describe(self, word: str) -> tuple[str, bool, bool]:
        """Its lemma, or nothing if it is no word; whether a term may end with it; whether it is unspaced."""
        if not word.replace("-", "").isidentifier() or any(map(str.isdigit, word)):
            return "", False, False
        unspaced = UNSPACED.match(word) is not None
        lemma = min(self.forms.lemmas(word), default=folded(word))
        acronym = len(word) > 1 and word.isupper()
        return lemma, unspaced or acronym or min(len(word), len(lemma)) >= SHORTEST_WORD, unspaced

    def is_content(self, word: str) -> bool:
        return self._word(word)[1]

    def of(self, words: list[str]) -> dict[Phrase, int]:
        """Each with where it starts."""
        described, found = list(map(self._word, words)), {}
        lemmas = tuple(lemma for lemma, _, _ in described)
        for first, (_, opens, unspaced) in enumerate(described):
            most = MOST_CHARACTERS if unspaced else MOST_WORDS
            for last in range(first, min(first + most, len(words)) if opens else 0):
                if not lemmas[last]:
                    break
                if described[last][1] and (last > first or len(words[first]) > 1):
                    found[lemmas[first : last + 1]] = first
        return found

    def spelling(self, phrase: Phrase, texts: Iterable[list[str]]) -> str:
        """The commonest in these texts, or for one word, the dictionary's form if any of them has it."""
        seen = Counter(tuple(words[(at := self.of(words)[phrase]) : at + len(phrase)]) for words in texts)
        best = max(seen, key=lambda words: (len(words) == 1 and folded(words[0]) == phrase[0], seen[words]))
        return ("" if all(map(UNSPACED.match, best)) else " ").join(best)
