"""Checks a translation against glossaries."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from liveqe.compiled import Array
from liveqe.errors import InvalidInput
from liveqe.events import Reason, Suggestion
from liveqe.glossary.entries import Glossary
from liveqe.glossary.finder import Words
from liveqe.glossary.fixes import replacing, supplying
from liveqe.glossary.forms import folded, forms_of
from liveqe.glossary.index import Index, Rule, index_of
from liveqe.glossary.translation import UNSPACED, Translation
from liveqe.text.languages import language
from liveqe.text.scanner import END, START, WORD
from liveqe.text.tokens import tokenize

FLAG = "terms"
MAX_FINDINGS = 10
_MOST_SHOWING = 500
_UNSPACED_SCRIPTS = {"Hans", "Hant", "Jpan", "Thai", "Laoo", "Khmr", "Mymr"}

Hit = tuple[int, int, Rule]  # a term in the source: its first token, the token after its last, and its rule


def check_terms(
    glossaries: Sequence[Glossary],
    source: str,
    source_tokens: Array,
    mt: str,
    mt_tokens: Array,
    source_lang: str,
    target_lang: str,
    aligned: Array | None = None,
) -> tuple[list[Reason], list[Suggestion]]:
    """The terms that an MT gets wrong, and their fixes. Where glossaries differ, the earlier one wins.

    `aligned` has, for each token of the MT, the number of its source token or -1.
    """
    indexes = [index_of(glossary, source_lang, target_lang) for glossary in glossaries]
    source_words, mt_words = _uncut(source, source_tokens, source_lang), _uncut(mt, mt_tokens, target_lang)
    hits = _hits(indexes, source, source_words)
    banned = [found for index in indexes if index.forbidden for found in index.forbidden.find(mt, mt_words)]
    hashes = mt_words[:, WORD].tolist() if hits else []
    unproven = {hit[2]: hit for hit in reversed(hits) if hit[2].shown_by.isdisjoint(hashes)}
    if not unproven and not banned:
        return [], []

    translation = Translation(mt, mt_words, forms_of(language(target_lang).name))
    reasons, fixes = [], []
    for first, end, term, instead, rule in _forbidden(indexes, hits, banned, translation) if banned else ():
        message = f"The glossary forbids “{term}”." + (f" Use “{instead[0]}”." if instead else "")
        reasons.append(Reason(FLAG, message, "mt", *translation.span(first, end)))
        fixes += [replacing(translation, first, end, term, instead[0])] if instead else []
        if rule:
            unproven.pop(rule, None)
    for first, end, rule in sorted(unproven.values()):
        start, stop = source_words.item(first, START), source_words.item(end - 1, END)
        said = source[start:stop]
        if len(reasons) == MAX_FINDINGS:
            break
        if _is_verb_for_noun(said, rule, translation) or _follows(translation, rule):
            continue
        reasons.append(Reason(FLAG, _missing(rule), "source", start, stop))
        links, taken = aligned if source_words is source_tokens else None, _taken(translation, hits, fixes)
        fix = supplying(
            translation, rule, said, range(first, end), source_words[:, WORD].tolist(), links, taken
        )
        fixes += [fix] if fix else []
    return reasons, _apart(fixes) if len(fixes) > 1 else fixes


def _uncut(text: str, tokens: Array, tag: str) -> Array:
    """Chinese is matched by its characters, even if it came cut into words."""
    if language(tag).script in _UNSPACED_SCRIPTS and " " in text:
        with suppress(InvalidInput):
            if len(characters := tokenize(text)) != len(tokens):
                return characters
    return tokens


def _hits(indexes: list[Index], source: str, tokens: Array) -> list[Hit]:
    """Where terms overlap, the longest counts: `layer mask` says nothing about `layer`."""
    found = [
        (first, end, rule)
        for index in indexes
        if index.sources
        for first, end, rule in index.sources.find(source, tokens)
        if not rule.cased or _is_cased(source[tokens.item(first, START) : tokens.item(end - 1, END)], rule)
    ]
    if len(found) < 2 or all(before[1] <= hit[0] for before, hit in pairwise(found)):
        return found
    kept, used = [], 0
    for first, end, rule in sorted(found, key=lambda hit: hit[0] - hit[1]):
        if not used & (mask := (1 << end) - (1 << first)):
            used |= mask
            kept.append((first, end, rule))
    return sorted(kept)


def _is_cased(said: str, rule: Rule) -> bool:
    return "".join(rule.source.split()) in "".join(said.split()) or said == rule.source.upper()


def _follows(mt: Translation, rule: Rule) -> bool:
    if rule.keep and rule.cased:
        return any(map(mt.has_name, rule.allowed))
    for term in rule.allowed:
        if term.isalpha() and not UNSPACED.search(term) and (word := mt.showing(term)) is not None:
            rule.shown_by |= {word} if len(rule.shown_by) < _MOST_SHOWING else set()
            return True
    return not rule.allowed or any(map(mt.has, rule.allowed))


def _is_verb_for_noun(said: str, rule: Rule, mt: Translation) -> bool:
    """`listed` is no use of the entry `list`, `Liste`."""
    verb = said.endswith(("ed", "ing")) and not rule.source.endswith(("ed", "ing"))
    return (
        verb and mt.forms.capitalises_nouns and "".join(rule.allowed[:1]).istitle() and rule.source.islower()
    )


def _missing(rule: Rule) -> str:
    if rule.keep:
        return f"The glossary says to leave “{rule.source}” as it is."
    targets = " or ".join(f"“{term}”" for term in list(dict.fromkeys(rule.allowed))[:3])
    return f"The glossary translates “{rule.source}” as {targets}."


def _forbidden(
    indexes: list[Index], hits: list[Hit], banned: list[tuple[int, int, str]], mt: Translation
) -> Iterator[tuple[int, int, str, Words, Rule | None]]:
    """A term is no fault where it is, or is part of, the right term for something in the source."""
    rules: dict[str, tuple[Words, Rule | None]] = {
        term: (index.always_forbidden[term], None)
        for index in indexes
        for _, _, term in banned
        if term in index.always_forbidden
    }
    rules |= {term: (rule.allowed, rule) for _, _, rule in hits for term in rule.forbidden}
    allowed = {term for _, _, rule in hits for term in rule.allowed}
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
    others = {mt.showing(term.rpartition(" ")[2]) for _, _, rule in hits[:20] for term in rule.allowed[:2]}
    taken = {n for n, word in enumerate(mt.hashes) if word in others}
    return taken.union(
        *(range(bisect_left(mt.starts, f.start), bisect_left(mt.starts, f.end)) for f in fixes)
    )


def _apart(fixes: list[Suggestion]) -> list[Suggestion]:
    kept: list[Suggestion] = []
    for fix in sorted(fixes, key=lambda fix: -fix.p):
        if all(fix.end <= other.start or other.end <= fix.start for other in kept):
            kept.append(fix)
    return sorted(kept, key=lambda fix: fix.start)
