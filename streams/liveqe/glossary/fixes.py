"""Where in an MT a term belongs, and how it is written there."""

from collections.abc import Container

from liveqe.compiled import Array
from liveqe.events import Suggestion
from liveqe.glossary.finder import words_of
from liveqe.glossary.forms import folded
from liveqe.glossary.index import Rule
from liveqe.glossary.translation import UNSPACED, Translation

# A fix's `p` says how it was found. These are set by hand, as no post-edit stands behind them.
KNOWN, ALIGNED, GUESSED = 0.9, 0.45, 0.2


def replacing(mt: Translation, first: int, end: int, wrong: str, right: str) -> Suggestion:
    """`right` for the term `wrong`, which these tokens are a form or a compound of."""
    start, stop = mt.span(first, end)
    found = mt.text[start:stop]
    if end - first == 1 and (inside := found.lower().rfind(wrong.lower())) > 0:
        start, found = start + inside, found[inside:]
        if found.islower() and mt.text[start - 1].isalpha() and not right[1:2].isupper():
            right = right[0].lower() + right[1:]
    text = right if folded(found) == folded(wrong) else mt.forms.inflected_like(right, found)
    return Suggestion(start, stop, _cased(text or right, mt, start, stop), KNOWN if text else ALIGNED, 0)


def supplying(
    mt: Translation,
    rule: Rule,
    said: str,
    place: range,
    source: list[int],
    aligned: Array | None,
    taken: Container[int],
) -> Suggestion | None:
    """The preferred term, for what stands in its place. `said` is at `place` of the source's hashes."""
    key = source[place.start : place.stop]
    if key[0] in mt.hashes and (
        copies := [n for n in range(len(mt.hashes)) if mt.hashes[n : n + len(key)] == key]
    ):
        first, end, p = copies[0], copies[0] + len(key), KNOWN
    elif located := _locate(mt, rule, place, len(source), aligned, taken):
        first, end, p = located
    else:
        return None
    start, stop = mt.span(first, end)
    text = rule.allowed[0]
    if not rule.keep:
        if folded(said) != folded(rule.source):
            text = mt.forms.inflected_like(text, mt.text[start:stop]) or text
        if said.islower() and rule.source.istitle() and not mt.forms.capitalises_nouns:
            text = text[0].lower() + text[1:]  # the glossary starts every term with a capital
        text = _cased(text, mt, start, stop)
    return Suggestion(start, stop, text, p, 0)


def _locate(
    mt: Translation, rule: Rule, place: range, length: int, aligned: Array | None, taken: Container[int]
) -> tuple[int, int, float] | None:
    """The run of free words that is most like the term: aligned with it, near it, and of its kind."""
    term, words = rule.allowed[0], mt.words
    links = [] if aligned is None else aligned.tolist()
    linked = {n for n, source in enumerate(links) if source in place} if len(links) == len(words) else set()
    free = [n for n, word in enumerate(words) if word and n not in taken and not word[0].isdigit()]
    if not free:
        return None
    expected = (place.start + place.stop) / 2 / length
    upper, shortest = term[0].isupper(), min(4, len(term))

    def likeness(n: int) -> float:
        capital, long = n > 0 and words[n][0].isupper() == upper, len(words[n]) >= shortest
        return 0.6 * capital + 0.8 * long - 2 * abs((n + 0.5) / len(words) - expected)

    fit = [n for n in free if n in linked and len(words[n]) >= (1 if words[n] >= "\u0e00" else shortest)]
    first = best = max(fit or free, key=likeness)
    end, most = best + 1, max(len(place), len(words_of(term)))
    fitting = set(fit)
    if most > 1 and not fit:
        fitting = {n for n in free if len(words[n]) > 3 or UNSPACED.match(words[n])}
    while end - first < most and (end in fitting or first - 1 in fitting):
        first, end = (first, end + 1) if end in fitting else (first - 1, end)
    return first, end, ALIGNED if fit else GUESSED


def _cased(text: str, mt: Translation, start: int, stop: int) -> str:
    """With the capitals that the place asks for. A name such as `iPhone` keeps its own."""
    old = mt.text[start:stop]
    if old.isupper() and (len(old) > 4 or mt.text.isupper()):
        return text.upper()
    before = mt.text[max(0, start - 40) : start].rstrip(" \"'„“«¿¡(")
    opens = not before or before[-1] in ".!?:>\n"
    if old[0].isupper() and text.split()[0].islower() and (opens or not mt.forms.capitalises_nouns):
        return text[0].upper() + text[1:]
    return text
