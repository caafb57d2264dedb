"""A glossary turned into the rules for one language pair."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from liveqe.glossary.entries import Glossary
from liveqe.glossary.finder import Finder, Words, key_of
from liveqe.glossary.forms import forms_of
from liveqe.text.languages import language


@dataclass(slots=True, eq=False)
class Rule:
    """What the entries say about one source term. `cased` ones are names, such as `Word` and `IT`."""

    source: str
    cased: bool
    keep: bool = False
    allowed: Words = ()
    forbidden: Words = ()
    shown_by: frozenset[int] = frozenset()  # the hashes of MT words that have been found to follow the rule


class Index:
    """`sources` finds the rules of a source. `forbidden` finds, in an MT, the terms that any rule forbids."""

    def __init__(
        self, glossary: Glossary, source_tags: Words, target_tags: Words, pair: tuple[str, str]
    ) -> None:
        rules: dict[Words, Rule] = {}
        forbidden: dict[Words, str] = {}
        self.always_forbidden: dict[str, Words] = {}  # with the terms to use instead
        for entry in glossary.entries:
            sources, allowed = _terms(entry.terms, source_tags), _terms(entry.terms, target_tags)
            banned: Words = ()
            if entry.forbidden:
                spelled = _terms(entry.forbidden, target_tags)
                banned = tuple(forbidden.setdefault(key_of(term), term) for term in spelled)
            if entry.do_not_translate:
                sources = sources or _terms(entry.terms, entry.terms)
            elif not sources:
                self.always_forbidden.update(dict.fromkeys(banned, allowed))
            if not (allowed or banned or entry.do_not_translate):
                continue
            for source in sources:
                rule = rules.setdefault(key_of(source), Rule(source, cased=True))
                acronym = source.isupper() and len(source) <= 4
                rule.cased &= acronym or (entry.do_not_translate and not source.islower())
                rule.keep |= entry.do_not_translate
                rule.allowed += (source, *allowed) if entry.do_not_translate else allowed
                rule.forbidden += banned
        rules.pop((), None)
        forbidden.pop((), None)
        self.sources = Finder(forms_of(pair[0]), rules) if rules else None
        self.forbidden = Finder(forms_of(pair[1]), forbidden) if forbidden else None


def index_of(glossary: Glossary, source_lang: str, target_lang: str) -> Index:
    """Built on first use, and kept with the glossary."""
    kept = glossary.__dict__
    if "index" not in kept:
        kept["index"] = lru_cache(1024)(_Indexes(glossary).of)
    return kept["index"](source_lang, target_lang)


class _Indexes:
    """Tags that select the same columns of a glossary share an index."""

    def __init__(self, glossary: Glossary) -> None:
        self._glossary = glossary
        self._tags = sorted(glossary.tags())
        self._built: dict[tuple[Words, Words, tuple[str, str]], Index] = {}

    def of(self, source_lang: str, target_lang: str) -> Index:
        pair = language(source_lang).name, language(target_lang).name
        key = tuple(self._fitting(source_lang)), tuple(self._fitting(target_lang)), pair
        if key not in self._built:
            self._built[key] = Index(self._glossary, *key)
        return self._built[key]

    def _fitting(self, tag: str) -> Iterator[str]:
        """A region's own terms come first. Other regions' count only if the glossary lacks that region."""
        wanted = language(tag)
        tags = [tag for tag in self._tags if language(tag).name == wanted.name]
        own = [tag for tag in tags if wanted.region and language(tag).region == wanted.region]
        yield from own
        yield from (tag for tag in tags if not (own and language(tag).region))


def _terms(by_language: dict[str, list[str]], tags: Iterable[str]) -> Words:
    return tuple([term for tag in tags for term in by_language.get(tag, ())])
