"""Gathers candidate fixes, ranks them, and applies the confident ones. Every candidate teaches the ranker."""

from functools import partial
from typing import ClassVar

import msgspec
import numpy as np

from liveqe.compiled import Array
from liveqe.events import Prediction, Suggestion
from liveqe.labels.ter import compare
from liveqe.online.evidence import Evidence, Head
from liveqe.online.example import Example, Lesson
from liveqe.online.heads.suggestions import record, signals
from liveqe.online.heads.suggestions.bar import Bar
from liveqe.online.heads.suggestions.choosing import applied, by_start, chosen, under_glossary
from liveqe.online.heads.suggestions.judging import judge
from liveqe.online.heads.suggestions.phrasebook import Phrasebook, Text, hashed, unhashed, were_shown
from liveqe.online.heads.suggestions.pieces import BITS
from liveqe.online.heads.suggestions.ranker import rate, starting_ranker
from liveqe.online.heads.suggestions.shortlist import shortlist
from liveqe.online.heads.suggestions.weighing import Candidates, gather, post_edit_keys
from liveqe.online.learners.network import Network, Pass
from liveqe.online.memory.contexts import DOMAIN
from liveqe.online.memory.ngrams import COUNTS
from liveqe.online.memory.table import add, limited, new_table, read
from liveqe.settings import Policy
from liveqe.text.tokens import MAX_TOKENS

PHRASEBOOK, RECORDS, NGRAMS = 0.62, 0.27, 0.11  # shares of the memory
_ONES = np.ones((2 * MAX_TOKENS + 2, 1), np.float32)  # what a post-edit adds to each of its n-grams


class Work(msgspec.Struct):
    found: Candidates
    seen: Pass | None  # what the ranker made of them, if there are any


class Suggestions(Head):
    name: ClassVar = "suggestions"
    share: ClassVar = 0.3

    ranker: Network = msgspec.field(default_factory=starting_ranker)
    book: Phrasebook = msgspec.field(default_factory=Phrasebook)
    records: Array = msgspec.field(default_factory=partial(new_table, len(record.KEEP)))
    ngrams: Array = msgspec.field(default_factory=partial(new_table, 1))  # of the post-edits
    bar: Bar = msgspec.field(default_factory=Bar)
    learned: int = 0

    def connect(self, word_signals: tuple[str, ...], sentence_signals: tuple[str, ...]) -> None:
        self.ranker = self.ranker.connected(signals.SIGNALS, signals.WHOLE)

    def read(self, evidence: Evidence) -> None:
        example, (ring, near, alike) = evidence.example, evidence.neighbours
        found = Candidates._make(
            gather(
                self.book.index, self.book.fixes, self.records, self.ngrams, ring, near, alike,
                example.source, example.mt, evidence.aligned, evidence.p, evidence.editor,
                evidence.contexts.item(DOMAIN), evidence.cdf.item(0), self.learned,
            )
        )  # fmt: skip
        seen = self.ranker.forward(found.signals, found.whole) if len(found.rows) else None
        evidence.notes[self.name] = Work(found, seen)

    def answer(self, evidence: Evidence, policy: Policy, prediction: Prediction) -> None:
        example = evidence.example
        listed, confident = self._choose(evidence.notes[self.name], example)
        if example.glossaries:
            listed, confident = under_glossary(listed, confident, example, prediction)
        if listed:
            prediction.suggestions = sorted(listed, key=by_start)
            prediction.suggested = applied(example.segment.mt, confident) if confident else None

    def learn(self, evidence: Evidence, lesson: Lesson) -> None:
        if not (lesson.trusted and lesson.text):
            return
        work, example = evidence.notes[self.name], evidence.example
        text = _text(evidence, lesson)
        self.bar.learn(_saved(lesson))
        if work.seen:
            targets = self._count(work, example, text, lesson, 1.0)
            self.ranker.learn(work.found.signals, work.found.whole, work.seen, targets, rate(self.learned))
        if text.shown is None:
            self.book.sight(work.found.sighted)
        self._remember(evidence, lesson, text)
        self.learned += 1

    def revise(self, evidence: Evidence, old: Lesson, new: Lesson) -> None:
        if not old.trusted:
            return
        work, example = evidence.notes[self.name], evidence.example
        text, (key, ngrams) = _text(evidence, new), _keys(evidence, old)
        if first := self.book.get(key):
            text.shown = first.shown if new.shown is None else text.shown
            self.book.withdraw(key)
            self.ngrams = add(self.ngrams, COUNTS, ngrams, -_ONES[: len(ngrams)], 0)
            if work.seen:
                self._count(work, example, first, old, -1.0)
                work.found = work.found._replace(sums=read(self.records, work.found.keys))
        if new.text:
            if work.seen:
                self._count(work, example, text, new, 1.0)
            self._remember(evidence, new, text)

    def forget(self, editor: int) -> None:
        self.book.forget(editor)

    def limit(self, max_bytes: int) -> None:
        self.book.limit(int(PHRASEBOOK * max_bytes))
        self.records = limited(self.records, int(RECORDS * max_bytes))
        self.ngrams = limited(self.ngrams, int(NGRAMS * max_bytes))

    def _choose(self, work: Work, example: Example) -> tuple[list[Suggestion], list[Suggestion]]:
        """The suggestions, and those of them that pass the bar."""
        if not work.seen:
            return [], []
        found = work.found
        likely = shortlist(found.rows, found.signals, found.sums, work.seen[0], self.bar.height)
        fixes = list(chosen(likely, found.rows, found.new, example, self.book)) if len(likely) else []
        return [fix for _, fix in fixes], [fix for passes, fix in fixes if passes]

    def _count(self, work: Work, example: Example, text: Text, lesson: Lesson, weight: float) -> Array:
        """Counts what each candidate would have done, and returns that as the ranker's targets."""
        assert work.seen
        found, p = work.found, work.seen[0]
        targets = judge(found.rows, found.new, example.mt, lesson.edits.post_edit)
        shown = were_shown(found.rows, found.new, example.mt, text)
        amounts = record.outcomes(found.sums, p, targets, shown, weight)
        self.records = add(self.records, record.KEEP, found.keys, amounts, len(found.keys))
        return targets if text.shown is None else np.where(shown[:, None], p, targets)

    def _remember(self, evidence: Evidence, lesson: Lesson, text: Text) -> None:
        example, (key, ngrams) = evidence.example, _keys(evidence, lesson)
        self.book.learn(key, text, example.source, example.mt, lesson.edits.post_edit, evidence.aligned)
        self.ngrams = add(self.ngrams, COUNTS, ngrams, _ONES, len(ngrams))


def _saved(lesson: Lesson) -> int:
    """The edits saved by what was published, which the model as it is now might no longer suggest."""
    if lesson.suggested is None:
        return 0
    return lesson.edits.count - compare(unhashed(lesson.suggested), lesson.edits.post_edit & BITS).count


def _keys(evidence: Evidence, lesson: Lesson) -> tuple[int, Array]:
    return post_edit_keys(lesson.edits.post_edit, evidence.contexts)


def _text(evidence: Evidence, lesson: Lesson) -> Text:
    example, segment = evidence.example, evidence.example.segment
    shown = hashed(lesson.shown, example.tokenized) if lesson.shown and lesson.shown != segment.mt else None
    aligned = evidence.aligned.astype(np.int16).tobytes()
    return Text(evidence.editor, segment.source, segment.mt, lesson.text, shown, example.tokenized, aligned)
