"""Gathers candidate fixes, ranks them, and applies the confident ones. Every candidate teaches the ranker."""

from functools import partial
from typing import ClassVar

import msgspec
import numpy as np

from liveqe.compiled import Array
from liveqe.events import Prediction
from liveqe.labels.ter import compare
from liveqe.online.evidence import Evidence, Head, Note
from liveqe.online.example import Example, Lesson
from liveqe.online.heads.suggestions import record, signals
from liveqe.online.heads.suggestions.bar import Bar
from liveqe.online.heads.suggestions.choosing import applied, by_start, chosen, under_glossary
from liveqe.online.heads.suggestions.judging import judge
from liveqe.online.heads.suggestions.phrasebook import Phrasebook, Text, hashed, unhashed, were_shown
from liveqe.online.heads.suggestions.pieces import BITS
from liveqe.online.heads.suggestions.ranker import rate, starting_ranker
from liveqe.online.heads.suggestions.shortlist import shortlist
from liveqe.online.heads.suggestions.weighing import Candidates, gather, key_of, try_count_ngrams
from liveqe.online.learners.network import Network
from liveqe.online.memory.contexts import DOMAIN
from liveqe.online.memory.table import grown, limited, new_table, read
from liveqe.settings import Policy

PHRASEBOOK, RECORDS, NGRAMS = 0.62, 0.27, 0.11  # shares of the memory
CANDIDATES = Note[Candidates]()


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
        evidence.notes[CANDIDATES] = found = Candidates(
            *gather(
                self.book.index, self.book.fixes, self.records, self.ngrams, ring, near, alike,
                example.source, example.mt, evidence.aligned, evidence.p, evidence.editor,
                evidence.contexts.item(DOMAIN), evidence.cdf.item(0), self.learned,
            )
        )  # fmt: skip
        if len(found.rows):
            found.seen = self.ranker.forward(found.signals, found.whole)

    def answer(self, evidence: Evidence, policy: Policy, prediction: Prediction) -> None:
        example, found, listed, confident = evidence.example, evidence.notes[CANDIDATES], [], []
        if found.seen and len(
            likely := shortlist(found.rows, found.signals, found.sums, found.seen[0], self.bar.height)
        ):
            for passes, fix in chosen(likely, found.rows, found.new, example, self.book):
                listed.append(fix)
                confident += [fix] * passes
        if example.glossaries:
            listed, confident = under_glossary(listed, confident, example, prediction)
        if listed:
            prediction.suggestions = sorted(listed, key=by_start)
            prediction.suggested = applied(example.segment.mt, confident) if confident else None

    def learn(self, evidence: Evidence, lesson: Lesson) -> None:
        if not (lesson.trusted and lesson.text):
            return
        found, text = evidence.notes[CANDIDATES], _text(evidence, lesson)
        self.bar.learn(_saved(lesson))
        if found.seen:
            targets = self._count(found, evidence.example, text, lesson, 1.0)
            self.ranker.learn(found.signals, found.whole, found.seen, targets, rate(self.learned))
        if text.shown is None:
            self.book.sight(found.sighted)
        self._remember(evidence, lesson, text)
        self.learned += 1

    def revise(self, evidence: Evidence, old: Lesson, new: Lesson) -> None:
        if not old.trusted:
            return
        found, example = evidence.notes[CANDIDATES], evidence.example
        text, key = _text(evidence, new), key_of(old.edits.post_edit, evidence.contexts)
        if first := self.book.get(key):
            text.shown = first.shown if new.shown is None else text.shown
            self.book.withdraw(key)
            self._count_ngrams(old.edits.post_edit, -1.0)
            if found.seen:
                self._count(found, example, first, old, -1.0)
                found.sums = read(self.records, found.keys)
        if new.text:
            if found.seen:
                self._count(found, example, text, new, 1.0)
            self._remember(evidence, new, text)

    def forget(self, editor: int) -> None:
        self.book.forget(editor)

    def limit(self, max_bytes: int) -> None:
        self.book.limit(int(PHRASEBOOK * max_bytes))
        self.records = limited(self.records, int(RECORDS * max_bytes))
        self.ngrams = limited(self.ngrams, int(NGRAMS * max_bytes))

    def _count(self, found: Candidates, example: Example, text: Text, lesson: Lesson, weight: float) -> Array:
        """Counts what each candidate would have done, and returns that as the ranker's targets."""
        assert found.seen
        p, targets = found.seen[0], judge(found.rows, found.new, example.mt, lesson.edits.post_edit)
        shown = were_shown(found.rows, found.new, example.mt, text)
        while not record.try_record(self.records, found.keys, found.sums, p, targets, shown, weight):
            self.records = grown(self.records, len(found.keys))
        return targets if text.shown is None else np.where(shown[:, None], p, targets)

    def _remember(self, evidence: Evidence, lesson: Lesson, text: Text) -> None:
        example, edited = evidence.example, lesson.edits.post_edit
        self.book.learn(
            key_of(edited, evidence.contexts), text, (example.source, example.mt, edited, evidence.aligned)
        )
        self._count_ngrams(edited, 1.0)

    def _count_ngrams(self, post_edit: Array, weight: float) -> None:
        while not try_count_ngrams(self.ngrams, post_edit, weight, new := 2 * len(post_edit) + 2):
            self.ngrams = grown(self.ngrams, new)


def _saved(lesson: Lesson) -> int:
    """The edits saved by what was published, which the model as it is now might no longer suggest."""
    if lesson.suggested is None:
        return 0
    return lesson.edits.count - compare(unhashed(lesson.suggested), lesson.edits.post_edit & BITS).count


def _text(evidence: Evidence, lesson: Lesson) -> Text:
    example, segment = evidence.example, evidence.example.segment
    shown = hashed(lesson.shown, example.tokenized) if lesson.shown and lesson.shown != segment.mt else None
    aligned = evidence.aligned.astype(np.int16).tobytes()
    return Text(evidence.editor, segment.source, segment.mt, lesson.text, shown, example.tokenized, aligned)
