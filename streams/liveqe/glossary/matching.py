"""Checks a translation against glossaries."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from liveqe.compiled import Array
from liveqe.errors import InvalidInput
from liveqe.events import Reason, Suggestion
from liveqe.glossary.entries import Glossary
from liveqe.glossary.fixes import Alignment, replacing, supplying
from liveqe.glossary.forms import folded, forms_of
from liveqe.glossary.index import Index, Rule, index_of
from liveqe.glossary.translation import UNSPACED, Translation
from liveqe.text.languages import language
from liveqe.text.scanner import END, START
from liveqe.text.tokens import tokenize

FLAG = "terms"
MAX_FINDINGS = 10


class Hit(NamedTuple):
    """A rule's term in the source: its first token, and the token after its last."""

    first: int
    end: int
    rule: Rule


def check_terms(
    glossaries: Sequence[Glossary],
    source: str,
    source_tokens: Array,
    mt: str,
    mt_tokens: Array,
    source_lang: str,
    target_lang: str,
    aligned: Alignment = None,
) -> tuple[list[Reason], list[Suggestion]]:
    """The terms that an MT gets wrong, and their fixes. Where glossaries differ, the earlier one wins.

    `aligned` has, for each token of the MT, the number of its source token or -1.
    """
    indexes = [index_of(glossary, source_lang, target_lang) for glossary in glossaries]
    source_words, mt_words = _uncut(source, source_tokens), _uncut(mt, mt_tokens)
    hits = _hits(indexes, source, source_words)
    banned = [found for index in indexes if index.forbidden for found in index.forbidden.find(mt, mt_words)]
    if not hits and not banned:
        return [], []

    translation = Translation(mt, mt_words, forms_of(language(target_lang).name))
    reasons, fixes, answered = [], [], set()
    for first, end, term, instead, rule in _forbidden(indexes, hits, banned, translation) if banned else ():
        advice = f" Use “{instead[0]}”." if instead else ""
        reasons.append(
            Reason(FLAG, f"The glossary forbids “{term}”.{advice}", "mt", *translation.span(first, end))
        )
        if instead:
            fixes.append(replacing(translation, first, end, term, instead[0]))
        answered.add(id(rule))
    for first, end, rule in hits:
        if id(rule) in answered or len(reasons) >= MAX_FINDINGS:
            continue
        answered.add(id(rule))
        if _follows(translation, rule):
            continue
        start, stop = source_words.item(first, START), source_words.item(end - 1, END)
        reasons.append(Reason(FLAG, _missing(rule), "source", start, stop))
        links = aligned if source_words is source_tokens else None
        taken = _taken(translation, hits, fixes)
        if fix := supplying(
            translation, rule, source[start:stop], range(first, end), len(source_words), links, taken
        ):
            fixes.append(fix)
    return reasons, _apart(fixes)


def _uncut(text: str, tokens: Array) -> Array:
    """Chinese is matched by its characters, even if it came cut into words."""
    if not text.isascii() and " " in text and max(text) >= "\u0e00" and UNSPACED.search(text):
        with suppress(InvalidInput):
            if len(characters := tokenize(text)) != len(tokens):
                return characters
    return tokens


def _hits(indexes: list[Index], source: str, tokens: Array) -> list[Hit]:
    """Where terms overlap, the longest counts: `layer mask` says nothing about `layer`."""
    found = [
        Hit(*hit)
        for index in indexes
        if index.sources
        for hit in index.sources.find(source, tokens)
        if not hit[2].cased
        or _is_cased(source[tokens.item(hit[0], START) : tokens.item(hit[1] - 1, END)], hit[2])
    ]
    if len(found) < 2:
        return found
    kept, used = [], 0
    for hit in sorted(found, key=lambda hit: hit.first - hit.end):
        if not used & (mask := (1 << hit.end) - (1 << hit.first)):
            used |= mask
            kept.append(hit)
    return sorted(kept)


def _is_cased(said: str, rule: Rule) -> bool:
    return "".join(rule.source.split()) in "".join(said.split()) or said == rule.source.upper()


def _follows(mt: Translation, rule: Rule) -> bool:
    if rule.keep and rule.cased:
        return any(map(mt.has_name, rule.allowed))
    return not rule.allowed or any(map(mt.has, rule.allowed))


def _missing(rule: Rule) -> str:
    if rule.keep:
        return f"The glossary says to leave “{rule.source}” as it is."
    targets = " or ".join(f"“{term}”" for term in list(dict.fromkeys(rule.allowed))[:3])
    return f"The glossary translates “{rule.source}” as {targets}."


def _forbidden(
    indexes: list[Index], hits: list[Hit], banned: list[tuple[int, int, str]], mt: Translation
) -> Iterator[tuple[int, int, str, list[str], Rule | None]]:
    """A term is no fault where it is, or is part of, the right term for something in the source."""
    rules: dict[str, tuple[list[str], Rule | None]] = {
        term: (index.always_forbidden[term], None)
        for index in indexes
        for _, _, term in banned
        if term in index.always_forbidden
    }
    rules |= {term: (hit.rule.allowed, hit.rule) for hit in hits for term in hit.rule.forbidden}
    allowed = {term for hit in hits for term in hit.rule.allowed}
    reached = count = 0
    for first, end, term in sorted(banned, key=lambda found: (found[0], -found[1])):
        if first < reached or term not in rules or count == MAX_FINDINGS:
            continue
        if not any(_covers(mt, other, term, first, end) for other in allowed):
            reached, count = end, count + 1
            yield first, end, term, *rules[term]


def _covers(mt: Translation, allowed: str, term: str, first: int, end: int) -> bool:
    start, stop = mt.span(first, end)
    if folded(allowed) == folded(mt.text[start:stop]):
        return True
    room = len(allowed) - len(term)
    if room < 0 or folded(term) not in folded(allowed):
        return False
    return room == 0 or folded(allowed) in folded(mt.text[max(0, start - room - 3) : stop + room + 3])


def _taken(mt: Translation, hits: list[Hit], fixes: list[Suggestion]) -> set[int]:
    """The tokens that are another term's translation, or have a fix already."""
    wanted = {base for hit in hits for term in hit.rule.allowed for base in folded(term).split()[-1:]}
    taken = {n for n, word in enumerate(mt.words) if word and not wanted.isdisjoint(mt.forms.bases(word))}
    starts = enumerate(mt.tokens[:, START].tolist()) if fixes else ()
    return taken | {n for n, start in starts for fix in fixes if fix.start <= start < fix.end}


def _apart(fixes: list[Suggestion]) -> list[Suggestion]:
    kept: list[Suggestion] = []
    for fix in sorted(fixes, key=lambda fix: -fix.p):
        if all(fix.end <= other.start or other.end <= fix.start for other in kept):
            kept.append(fix)
    return sorted(kept, key=lambda fix: fix.start)
