"""The forms that a word takes in a language: inflections, from simplemma, and compounds."""

import re
import unicodedata
from functools import cache, lru_cache

lazy from simplemma.strategies import DefaultStrategy, DictionaryLookupStrategy, LemmatizationStrategy
lazy from simplemma.strategies.dictionaries import DefaultDictionaryFactory, StreamDictionaryFactory
lazy from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

REMEMBERED_WORDS = 2**17
LONGEST_WORD = 60
SHORTEST_PART = 3
SHORTEST_ROOT = 7  # letters that make `bearbeiten` and `Bearbeitung` one word

# An unpacked dictionary answers ten times as fast as a packed one, and takes about 100 MB more.
_MOST_UNPACKED = 2
_TOO_LARGE_TO_UNPACK = {"et", "fi", "hu", "pl", "sw"}
_unpacked: set[str] = set()

_DICTIONARY_NAMES = {"bs": "hbs", "hr": "hbs", "sr": "hbs", "fil": "tl"}
_COMPOUNDING = {"af", "da", "de", "et", "fi", "hu", "is", "lb", "nb", "nl", "nn", "sv"}
_DECLINING_NAMES = {"bs", "cs", "et", "eu", "fi", "hr", "hu", "lt", "lv", "pl", "sk", "sl", "sr"}
_LINKS = ("", "s", "n", "e", "en", "es", "er")
_PREFIXES = {"ar": "(?:[وف]?(?:[بك]?ال|لل|[بكل])?)", "he": "[והבכלמש]{0,3}"}  # articles and prepositions
_PARTICIPLE = re.compile("([a-zäöü]{0,8}?)ge([a-zäöü]{3,20}?)e?t(?:e[mnrs]?)?")  # aus-ge-blend-et
JOINERS = re.compile("[-/']")
_PLAIN = str.maketrans("’ʼ‐‑ёşţı", "''--еșți", "\u00ad\u200c\u2060\u0307") | str.maketrans({"ß": "ss"})


def folded(word: str) -> str:
    """Without case, and without the differences of spelling that keyboards make.

    >>> folded("Straße") == folded("STRASSE"), folded("L’écran")
    (True, "l'écran")
    """
    return word.lower() if word.isascii() else unicodedata.normalize("NFC", word).lower().translate(_PLAIN)


def _stem(word: str) -> str:
    """As it stands at the start of a compound: `Farbe` in `Farbraum`, `drucken` in `Druckauftrag`."""
    return word.removesuffix("en").removesuffix("e") if len(word) > 4 + word.endswith("en") else word


class Forms:
    """What is known about one language's words. Answers are folded, and do not depend on a word's case."""

    def __init__(self, code: str) -> None:
        self.compounds = code in _COMPOUNDING
        self.capitalises_nouns = code in ("de", "lb")
        self.declines_names = code in _DECLINING_NAMES
        self._code = _DICTIONARY_NAMES.get(code, code)
        self._prefixes = re.compile(_PREFIXES.get(code, ""))
        self._strategy: LemmatizationStrategy | None = None
        self.lemmas = lru_cache(REMEMBERED_WORDS)(self._lemmas)
        self.bases = lru_cache(REMEMBERED_WORDS)(self._bases)
        self.is_form = lru_cache(REMEMBERED_WORDS)(self._is_form)

    def _dictionary(self) -> LemmatizationStrategy:
        if self._strategy is None:
            unpack = len(_unpacked) < _MOST_UNPACKED and self._code not in _TOO_LARGE_TO_UNPACK
            if unpack:
                _unpacked.add(self._code)
            factory = DefaultDictionaryFactory() if unpack else StreamDictionaryFactory()
            # German's unknown words are compounds, on which the rules for guessing only spend time.
            strategy = DictionaryLookupStrategy if self._code == "de" else DefaultStrategy
            self._strategy = strategy(dictionary_factory=factory)
        return self._strategy

    def _lemmas(self, word: str) -> frozenset[str]:
        """The dictionary's entries for a word, with a capital and without. An unknown word has none."""
        if self._code not in SUPPORTED_LANGUAGES or len(word) > LONGEST_WORD:
            return frozenset()
        word = unicodedata.normalize("NFC", word)
        spellings = (word.lower(), word.capitalize()) if self.capitalises_nouns else (word.lower(),)
        found = [self._dictionary().get_lemma(spelling, self._code) for spelling in spellings]
        lemmas = frozenset(map(folded, filter(None, found)))
        if not lemmas and self._code == "de" and "ss" in word:
            return self.lemmas("ß".join(word.rsplit("ss", 1)))
        return lemmas

    def _bases(self, word: str) -> frozenset[str]:
        """The word and what it is surely a form of. `l'écran` and `file's` lose what is attached."""
        bases = {plain := folded(word), *self.lemmas(word)}
        if self._code == "de" and (participle := _PARTICIPLE.fullmatch(plain)):
            verbs = (participle[1] + participle[2] + ending for ending in ("en", "n"))
            bases.update(verb for verb in verbs if verb in self.lemmas(verb))
        if "'" in plain and (longest := max(plain.split("'"), key=len)):
            bases |= self.bases(longest)
        elif self._code == "ko":  # particles follow the noun without a space
            bases.update(plain[:-n] for n in (1, 2, 3) if len(plain) - n > 1)
        elif (prefix := self._prefixes.match(plain)) and prefix[0]:
            bases.update(plain[n:] for n in range(1, prefix.end() + 1) if len(plain) - n > 2)
        elif not self.lemmas(word) and len(plain) > 3:  # a loanword or a name, with a short ending
            bases.update(map(plain.removesuffix, _LINKS if self.compounds else ("s",)))
        return frozenset(bases)

    def _is_form(self, word: str, term: str) -> bool:
        """Whether a word of a translation can stand for a term's word. In doubt it can."""
        if not self.bases(word).isdisjoint(self.bases(term)):
            return True
        plain, wanted = folded(word), folded(term)
        if len(parts := [part for part in JOINERS.split(word) if part]) > 1:
            joined = JOINERS.sub("", plain) == JOINERS.sub("", wanted)
            return joined or any(self.is_form(part, term) for part in parts)
        if self.compounds and any(self._is_in_compound(part, word) for part in {wanted, *self.lemmas(term)}):
            return True
        shared = next((n for n, (a, b) in enumerate(zip(plain, wanted, strict=False)) if a != b), len(plain))
        shared = min(shared, len(wanted))
        if len(plain) > len(wanted) + 4 or shared < len(wanted) - 3:
            return False
        unknown = not (self.lemmas(word) and self.lemmas(term))
        return shared >= SHORTEST_ROOT or (unknown and shared >= max(4, len(wanted) - 2))

    def _is_in_compound(self, part: str, word: str) -> bool:
        """A long word that no dictionary has is taken for a compound, whatever the rest of it is."""
        if not self.lemmas(word) and len(word) > len(part) + 2 > 5 and _stem(part) in folded(word):
            return True
        return any(self.is_part(part, base) for base in self.bases(word))

    def may_be_compound(self, word: str) -> bool:
        """A noun, where capitals tell. Elsewhere a word in the dictionary has a meaning of its own."""
        return self.compounds and (word[0].isupper() if self.capitalises_nouns else not self.lemmas(word))

    def is_part(self, part: str, word: str) -> bool:
        """Whether a word is a compound of `part` and other words. Both are folded.

        >>> german = forms_of("de")
        >>> german.is_part("akte", "personalakte"), german.is_part("akte", "kontakte")
        (True, False)
        """
        if len(part) < SHORTEST_PART or len(word) > LONGEST_WORD:
            return False
        for spelled in {part, _stem(part)}:
            before, found, after = word.partition(spelled)
            starts = found and (not before or self._ends_a_word(before))
            if starts and (self._starts_a_word(after) if after else before and spelled == part):
                return True
        return False

    def _is_word(self, text: str) -> bool:
        return len(text) >= SHORTEST_PART and bool(self.lemmas(text))

    def _ends_a_word(self, text: str) -> bool:
        stems = {text.removesuffix(link) for link in _LINKS}
        return (
            any(map(self._is_word, stems))
            or (len(text) > 3 and self._is_word(text + "e"))
            or (len(text) > 4 and self._is_word(text + "en"))
            or any(self._is_word(stem[n:]) for stem in stems for n in range(3, len(stem) - 3))
        )

    def _starts_a_word(self, text: str) -> bool:
        rests = {text.removeprefix(link) for link in _LINKS}
        return any(len(rest) > SHORTEST_PART and self._is_word(rest) for rest in rests) or any(
            self._is_word(rest[:n]) for rest in rests for n in range(4, len(rest) - 3)
        )

    def inflected_like(self, term: str, model: str) -> str | None:
        """The form of a term that has a model word's ending, if the dictionary has one.

        >>> forms_of("de").inflected_like("Datei", "Akten")
        'Dateien'
        """
        forms = (term[: len(term) - cut] + model[-n:].lower() for n in (3, 2, 1) for cut in (0, 1))
        return next((form for form in forms if folded(term) in self.lemmas(form)), None)


@cache
def forms_of(name: str) -> Forms:
    """`name` is a language's, with or without a script."""
    return Forms(name.partition("-")[0])
