"""Entries to propose: source terms that editors keep translating another way than the MT does.

A phrase that editors keep bringing in is paired with the source phrase that comes and goes with it, over
all post-edits, and whose translation it replaced. Articles and changes of style have no such partner.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import msgspec

from liveqe.glossary.forms import forms_of
from liveqe.glossary.phrases import Phrase, Phrases

FEWEST_SOURCES = 3
CHANGED = 0.15  # of the segments with the source term, editors brought the target into this share
FOLLOWED = 0.7  # and this share of the post-edits has it
TOGETHER = 0.5  # the least Dice coefficient of the two terms
REPLACED = 0.5  # the share of those changes that took out a translation of the source term
SAME_FAULT = 0.4  # and the share of these in which it was the same translation
MARGIN = 0.03  # by which a pairing must beat any other translation of its source
NEAR = 4  # tokens


class Proposal(msgspec.Struct, frozen=True):
    """`source` was in `seen` segments, and in `made` of them editors wrote `target`, most often for `mt`."""

    tenant: str | None
    source_lang: str
    target_lang: str
    source: str
    target: str
    mt: str
    made: int
    seen: int
    editors: int


class Edited(NamedTuple):
    """A post-edit, as words. `aligned` has the number of each MT word's source word."""

    editor: int
    source: list[str]
    mt: list[str]
    post_edit: list[str]
    aligned: list[int]


class _Pairing(NamedTuple):
    score: float
    source: Phrase
    target: Phrase
    replaced: dict[int, list[Phrase]]  # by the number of the post-edit


class _Corpus:
    """Which post-edits have each phrase, in the source, in their text, and in their text but not the MT."""

    def __init__(self, rows: list[Edited], sources: Phrases, targets: Phrases) -> None:
        self.rows, self.sources, self.targets = rows, sources, targets
        self.in_source, self.in_edit, self.brought = (defaultdict[Phrase, set[int]](set) for _ in range(3))
        self._source_of = cache(lambda n: sources.of(rows[n].source))
        for n, row in enumerate(rows):
            for phrase in sources.of(row.source):
                self.in_source[phrase].add(n)
            before = targets.of(row.mt) if row.mt != row.post_edit else None
            for phrase in targets.of(row.post_edit):
                self.in_edit[phrase].add(n)
                if before is not None and phrase not in before:
                    self.brought[phrase].add(n)

    def pairings(self, target: Phrase) -> Iterator[_Pairing]:
        changed = self.brought[target]
        counts = Counter(phrase for n in sorted(changed)[-30:] for phrase in self._source_of(n))
        for source in (phrase for phrase, count in counts.items() if count >= FEWEST_SOURCES):
            seen = self.in_source[source]
            if len(seen) * CHANGED > len(changed):
                continue
            followed = len(seen & self.in_edit[target])
            dice = 2 * followed / (len(seen) + len(self.in_edit[target]))
            if followed < FOLLOWED * len(seen) or dice < TOGETHER:
                continue
            made = sorted(changed & seen)
            replaced = {n: found for n in made if (found := self._replaced(n, source, target))}
            different = len({tuple(self.rows[n].source) for n in replaced})
            if different >= FEWEST_SOURCES and len(replaced) >= max(
                REPLACED * len(made), CHANGED * len(seen)
            ):
                # Words that only ever come together are one term, if editors brought in each of them.
                whole = len(source) == len(target) and all(
                    2 * len(self.brought.get((word,), set()) & replaced.keys()) > len(replaced)
                    for word in target
                )
                length = len(source) + len(target)
                score = dice + 0.2 * len(replaced) / len(made) + (0.01 if whole else -0.04) * (length - 2)
                yield _Pairing(score, source, target, replaced)

    def _replaced(self, n: int, source: Phrase, target: Phrase) -> list[Phrase]:
        """The MT's phrases for the source phrase that the target has taken the place of."""
        row, first = self.rows[n], self._source_of(n)[source]
        place = self.targets.of(row.post_edit)[target]
        written = filter(self.targets.is_content, row.post_edit[place : place + len(target)])
        if all(any(self.targets.forms.is_form(old, word) for old in row.mt) for word in written):
            return []  # only an ending, an article or the order has changed
        shifts = sorted((0, len(row.mt) - len(row.post_edit)))
        return [
            phrase
            for phrase, at in self.targets.of(row.mt).items()
            if n not in self.in_edit.get(phrase, ())
            and shifts[0] - NEAR <= at - place <= shifts[1] + NEAR
            and any(first <= link < first + len(source) for link in row.aligned[at : at + len(phrase)])
        ]


def propose(
    edits: Iterable[Edited], tenant: str | None, source_lang: str, target_lang: str
) -> list[Proposal]:
    """The languages are given by their names."""
    corpus = _Corpus(rows := list(edits), Phrases(forms_of(source_lang)), Phrases(forms_of(target_lang)))
    often = [target for target, changed in corpus.brought.items() if len(changed) >= FEWEST_SOURCES]
    proposals = []
    pairings = [each for target in often for each in corpus.pairings(target)]
    for _, source, target, replaced in _distinct(pairings):
        losses = Counter(phrase for phrases in replaced.values() for phrase in phrases)
        was = max(losses, key=lambda phrase: (losses[phrase], -abs(len(phrase) - len(target))))
        if losses[was] < max(2, SAME_FAULT * len(replaced)):
            continue
        seen = sorted(corpus.in_source[source])
        terms = (
            corpus.sources.spelling(source, (rows[n].source for n in seen)),
            corpus.targets.spelling(target, (rows[n].post_edit for n in sorted(corpus.in_edit[target]))),
            corpus.targets.spelling(was, (rows[n].mt for n, phrases in replaced.items() if was in phrases)),
        )
        editors = len({rows[n].editor for n in replaced})
        proposals.append(
            Proposal(tenant, source_lang, target_lang, *terms, len(replaced), len(seen), editors)
        )
    return proposals


def _distinct(found: list[_Pairing]) -> list[_Pairing]:
    """Of the pairings that share a word and explain the same edits, the one that is surest."""
    single = {(each.source[0], each.target[0]): each for each in found if len(each.source + each.target) == 2}
    rivals = defaultdict[Phrase, list[_Pairing]](list)
    for pairing in found:
        rivals[pairing.source].append(pairing)
    kept: list[_Pairing] = []
    explained = defaultdict[tuple[int, str], set[int]](set)
    for pairing in sorted(found, key=lambda each: (-each.score, each.source, each.target)):
        parts = filter(None, map(single.get, product(pairing.source, pairing.target)))
        if any(len(part.replaced) > 2 * len(pairing.replaced) for part in parts):
            continue  # a term, with a word that happened to stand beside it
        others = (each for each in rivals[pairing.source] if set(each.target).isdisjoint(pairing.target))
        if any(each.score > pairing.score - MARGIN for each in others):
            continue  # the post-edits cannot tell which of two words translates it
        words = [*((0, word) for word in pairing.source), *((1, word) for word in pairing.target)]
        done = set().union(*(explained[word] for word in words))
        if 2 * len(done & pairing.replaced.keys()) < len(pairing.replaced):
            kept.append(pairing)
            for word in words:
                explained[word].update(pairing.replaced)
    return kept
