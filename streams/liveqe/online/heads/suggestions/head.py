"""Gathers candidate fixes, ranks them, and applies the confident ones. Every candidate teaches the ranker."""

from contextlib import suppress
from functools import partial
from typing import ClassVar

import msgspec
import numpy as np

from liveqe.compiled import Array
from liveqe.errors import InvalidInput
from liveqe.events import Prediction, Suggestion
from liveqe.labels.ter import compare
from liveqe.online.evidence import Evidence, Head
from liveqe.online.example import Example, Lesson
from liveqe.online.heads.suggestions import record, signals
from liveqe.online.heads.suggestions.candidates import KEY, new_sheet, spell_out
from liveqe.online.heads.suggestions.choosing import apart, applied, by_start, chosen
from liveqe.online.heads.suggestions.judging import judge
from liveqe.online.heads.suggestions.matches import offer_matches, text_key
from liveqe.online.heads.suggestions.phrasebook import Phrasebook, Text, were_shown
from liveqe.online.heads.suggestions.phrases import offer_phrases, places
from liveqe.online.heads.suggestions.pieces import words_of
from liveqe.online.heads.suggestions.ranker import rate, starting_ranker
from liveqe.online.learners.network import Network, Pass
from liveqe.online.memory.contexts import DOMAIN, PAIR, USER, user_key
from liveqe.online.memory.ngrams import COUNTS
from liveqe.online.memory.table import add, limited, new_table, read
from liveqe.settings import Policy
from liveqe.text.scanner import FORM, WORD
from liveqe.text.tokens import tokenize
lazy from liveqe.glossary.matching import check_terms

PHRASEBOOK, RECORDS, NGRAMS = 0.7, 0.18, 0.12  # shares of the memory
LISTED = 0.25  # the least chance of helping that is published
SURE_TERM = 0.8  # the least that a glossary's fix needs to be applied
# The bar is the margin that a fix needs to be applied. It falls a step with each segment made better and
# rises ODDS steps with each made worse, so it settles where their numbers stand at ODDS to 1.
FIRST_BAR, BARS, STEP, ODDS = 0.35, (0.1, 0.9), 0.005, 3.4
EASING = 2e-4  # with each post-edit, so that a bar which nothing passes does not stay for ever


class Work(msgspec.Struct):
    """The candidates of one segment, and all that the ranker made of them."""

    mt: Array
    rows: Array
    new: Array
    keys: Array
    sums: Array
    signals: Array
    whole: Array
    seen: Pass
    confident: list[Suggestion] | None = None  # once they have been chosen


class Suggestions(Head):
    name: ClassVar = "suggestions"
    share: ClassVar = 0.25

    ranker: Network = msgspec.field(default_factory=starting_ranker)
    book: Phrasebook = msgspec.field(default_factory=Phrasebook)
    records: Array = msgspec.field(default_factory=partial(new_table, len(record.KEEP)))
    ngrams: Array = msgspec.field(default_factory=partial(new_table, 1))  # of the post-edits
    bar: float = FIRST_BAR
    learned: int = 0

    def connect(self, word_signals: tuple[str, ...], sentence_signals: tuple[str, ...]) -> None:
        self.ranker = self.ranker.connected(signals.SIGNALS, signals.WHOLE)

    def read(self, evidence: Evidence) -> None:
        if not self.book.texts:
            return
        source, tokens, aligned, p = (
            evidence.example.source,
            evidence.example.mt,
            evidence.aligned,
            evidence.p,
        )
        mt, folded = words_of(tokens, FORM), words_of(tokens, WORD)
        ring, near, alike = evidence.neighbours
        editor, sheet = user_key(evidence.editor), new_sheet(len(mt))
        keys, spans = places(source, folded, aligned, p)
        offer_phrases(*sheet, read(self.book.index, keys), spans, folded, p)
        if len(near):
            offer_matches(*sheet, ring, near, alike, editor, source, tokens, mt, folded, aligned, p)
        fixes = read(self.book.fixes, sheet[0][: sheet[2].item(-1) + 1, KEY].copy())
        rows, origins, new = spell_out(*sheet, fixes, ring, mt)
        if len(rows):
            keys = record.record_keys(
                rows, source, tokens, folded, aligned, editor, evidence.contexts.item(DOMAIN)
            )
            sums, joins = read(self.records, keys), read(self.ngrams, signals.join_keys(rows, new, mt))
            described = signals.describe(
                rows, origins, new, joins, sums, words_of(source, FORM), tokens, mt, aligned, p,
                evidence.cdf.item(0), self.learned,
            )  # fmt: skip
            evidence.notes[self.name] = Work(
                mt, rows, new, keys, sums, *described, self.ranker.forward(*described)
            )

    def answer(self, evidence: Evidence, policy: Policy, prediction: Prediction) -> None:
        """The glossary's fixes are in the prediction already, and no learned one may go against them."""
        work, example, terms = evidence.notes.get(self.name), evidence.example, prediction.suggestions
        listed, confident = self._choose(work, example, -1.0) if work else ([], [])
        if example.glossaries:
            wrong = sum(reason.kind == "terms" for reason in prediction.reasons)
            listed = [fix for fix in listed if apart(fix, terms) and _wrong_terms(example, fix) <= wrong]
            confident = [fix for fix in confident if fix in listed]
            confident += [fix for fix in terms if fix.p >= SURE_TERM]
            listed += terms
        prediction.suggestions = sorted(listed, key=by_start)
        prediction.suggested = applied(example.segment.mt, confident) if confident else None

    def learn(self, evidence: Evidence, lesson: Lesson) -> None:
        if not (lesson.trusted and lesson.text):
            return
        text, edited = _text(evidence, lesson), words_of(lesson.edits.post_edit, FORM)
        if work := evidence.notes.get(self.name):
            self._move_bar(work, evidence.example, lesson)
            targets, shown = self._count(work, evidence.example, text, lesson, edited, 1.0)
            if lesson.shown is not None:
                targets[shown] = work.seen[0][shown]
            self.ranker.learn(work.signals, work.whole, work.seen, targets, rate(self.learned))
        self._remember(evidence, lesson, text, edited)
        self.learned += 1

    def revise(self, evidence: Evidence, old: Lesson, new: Lesson) -> None:
        if not old.trusted:
            return
        work, edited = evidence.notes.get(self.name), words_of(old.edits.post_edit, FORM)
        if text := self.book.get(key := _key(evidence, edited)):
            self.book.withdraw(key)
            self._count_ngrams(edited, -1.0)
            if work:
                self._count(work, evidence.example, text, old, edited, -1.0)
                work.sums = read(self.records, work.keys)
        if new.text:
            shown = text.shown if text and new.shown is None else new.shown
            text = msgspec.structs.replace(_text(evidence, new), shown=shown)
            edited = words_of(new.edits.post_edit, FORM)
            if work:
                self._count(work, evidence.example, text, new, edited, 1.0)
            self._remember(evidence, new, text, edited)

    def forget(self, editor: int) -> None:
        self.book.forget(editor)

    def limit(self, max_bytes: int) -> None:
        self.book.limit(int(PHRASEBOOK * max_bytes))
        self.records = limited(self.records, int(RECORDS * max_bytes))
        self.ngrams = limited(self.ngrams, int(NGRAMS * max_bytes))

    def _choose(
        self, work: Work, example: Example, margin: float
    ) -> tuple[list[Suggestion], list[Suggestion]]:
        """The suggestions down to a margin, and those of them that pass the bar."""
        listed, work.confident = [], []
        if len(shortlist := record.shortlist(work.seen[0], work.sums, LISTED, margin)):
            for own, fix in chosen(shortlist, work.rows, work.new, example, self.book):
                listed.append(fix)
                work.confident += [fix] * (own >= self.bar)
        return listed, work.confident

    def _move_bar(self, work: Work, example: Example, lesson: Lesson) -> None:
        fixes = self._choose(work, example, self.bar)[1] if work.confident is None else work.confident
        change = -EASING * max(0.0, self.bar - FIRST_BAR)
        if fixes:
            with suppress(InvalidInput):  # the fixes took the text over the limit
                suggested = tokenize(applied(example.segment.mt, fixes), example.tokenized)
                saved = lesson.edits.count - compare(suggested, lesson.edits.post_edit).count
                change += STEP * (ODDS * (saved < 0) - (saved > 0))
        self.bar = min(BARS[1], max(BARS[0], self.bar + change))

    def _count(
        self, work: Work, example: Example, text: Text, lesson: Lesson, edited: Array, weight: float
    ) -> tuple[Array, Array]:
        """Counts what each candidate would have done. Returns that, and whether the editor was shown it."""
        targets = judge(work.rows, work.new, example.mt, work.mt, lesson.edits.post_edit, edited)
        shown = were_shown(work.rows, work.new, example.mt, text)
        amounts = record.outcomes(work.sums, work.seen[0], targets, shown, weight)
        self.records = add(self.records, record.KEEP, work.keys, amounts, len(work.keys))
        return targets, shown

    def _remember(self, evidence: Evidence, lesson: Lesson, text: Text, edited: Array) -> None:
        tokens = evidence.example.source, evidence.example.mt, lesson.edits.post_edit
        self.book.learn(_key(evidence, edited), text, *tokens, evidence.aligned)
        self._count_ngrams(edited, 1.0)

    def _count_ngrams(self, edited: Array, weight: float) -> None:
        keys = signals.ngram_keys(edited)
        self.ngrams = add(self.ngrams, COUNTS, keys, np.full((len(keys), 1), weight, np.float32), len(keys))


def _key(evidence: Evidence, edited: Array) -> int:
    return text_key(evidence.contexts.item(USER), evidence.contexts.item(PAIR), edited)


def _text(evidence: Evidence, lesson: Lesson) -> Text:
    example, aligned = evidence.example, evidence.aligned.astype(np.int16).tobytes()
    texts = example.segment.source, example.segment.mt, lesson.text, lesson.shown
    return Text(evidence.editor, *texts, example.tokenized, aligned)


def _wrong_terms(example: Example, fix: Suggestion) -> int:
    segment, mt = example.segment, applied(example.segment.mt, [fix])
    texts = segment.source, example.source, mt, tokenize(mt, example.tokenized)
    return len(check_terms(example.glossaries, *texts, segment.source_lang, segment.target_lang)[0])
