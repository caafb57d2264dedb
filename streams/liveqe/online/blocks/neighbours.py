"""Aligns an MT with what editors wrote for like sources: APE-based QE (Martins et al. 2017), made online."""

from functools import partial
from typing import ClassVar

import msgspec
import numpy as np

from liveqe.compiled import Array, kernel, nested
from liveqe.online.evidence import Block, Evidence
from liveqe.online.example import Lesson
from liveqe.online.memory import sentences
from liveqe.online.memory.agreement import MATCHED, MISSING, PAIRED, PRESENT, agreement, forms_of
from liveqe.online.memory.contexts import PAIR, USER, user_key
from liveqe.online.memory.sentences import HTER, HTER_SCALE, KEEP, OWNER, nearest, parts, short
from liveqe.online.memory.table import grown, limited, new_table
from liveqe.online.signals import each, put

_VOTES = "matched present paired missing was_kept was_changed had_gap word_gained pair_gained"


class Neighbours(Block):
    name: ClassVar = "neighbours"
    share: ClassVar = 0.15
    word_signals: ClassVar = each("all best", _VOTES)
    sentence_signals: ClassVar = (
        *each("best", "alike post_edit_distance mt_distance hter"),
        *each("all", "post_edit_distance hter gain weight nearest same_source delivered delivered_by_user"),
    )

    index: Array = msgspec.field(default_factory=partial(new_table, len(KEEP)))
    ring: Array = msgspec.field(default_factory=sentences.new_ring)

    def recall(self, evidence: Evidence) -> tuple[Array, Array]:
        example, ring = evidence.example, self.ring
        places, similarity, (evidence.approved, evidence.corrected), signals = _recall(
            self.index, ring, example.source, example.mt, evidence.contexts
        )
        evidence.neighbours = ring, places, similarity
        return signals

    def learn(self, evidence: Evidence, lesson: Lesson) -> None:
        if lesson.trusted:
            example, edits = evidence.example, lesson.edits
            hter = max(edits.hter, lesson.changed * 1.5 / HTER_SCALE)  # the least edit must leave a trace
            self._remember(evidence.contexts, example.source, example.mt, edits.post_edit, edits.bad, hter)

    def revise(self, evidence: Evidence, old: Lesson, new: Lesson) -> None:
        if old.trusted:
            sentences.erase(self.ring, evidence.contexts[0, USER], evidence.contexts[0, PAIR])
            self.learn(evidence, new)

    def forget(self, editor: int) -> None:
        sentences.erase(self.ring, user_key(editor))

    def study(self, source: Array, target: Array, contexts: Array) -> None:
        """The pair is kept as an MT that nobody changed, and has no editor, so it approves nothing."""
        self._remember(contexts, source, target, target, np.zeros((len(target) + 1, 2), np.uint8), 0.0)

    def limit(self, max_bytes: int) -> None:
        self.index = limited(self.index, max_bytes // 3)
        self.ring = sentences.limited_ring(self.ring, 2 * max_bytes // 3)

    def _remember(
        self, contexts: Array, source: Array, mt: Array, edited: Array, bad: Array, hter: float
    ) -> None:
        while not sentences.try_remember(self.index, self.ring, contexts, source, mt, edited, bad, hter):
            self.ring = sentences.with_room(
                self.ring, sentences.record_size(len(source), len(mt), len(edited))
            )
            self.index = grown(self.index, sentences.NEW_KEYS * len(source))


VOTES, SUMMARY = len(_VOTES.split()), len(Neighbours.sentence_signals)


@kernel
def _recall(
    index: Array, ring: Array, source: Array, mt: Array, contexts: Array
) -> tuple[Array, Array, tuple[bool, bool], tuple[Array, Array]]:
    places, similarity, history = nearest(index, ring, source, mt, contexts[0])
    return places, similarity, history, _signals(mt, ring, places, similarity, contexts[0])


@nested
def _signals(
    mt: Array, ring: Array, places: Array, similarity: Array, contexts: Array
) -> tuple[Array, Array]:
    """Each neighbour votes on each word. A closer one weighs more, and so does the editor's own."""
    forms = forms_of(mt)
    rows = np.zeros((len(forms) + 1, 2 * VOTES), np.float32)
    summary, approved = np.zeros(SUMMARY, np.float32), False
    total = best = closest = mean_rate = mean_hter = gain = exact = own = 0.0
    for n in range(len(places)):
        _, their_mt, tags, their_edit = parts(ring, places[n])
        rate, _, edited = agreement(forms, their_edit)
        mt_rate, partner, offered = agreement(forms, their_mt)
        same_editor = ring[places[n] + OWNER] == short(contexts[USER])
        hter = ring[places[n] + HTER] / HTER_SCALE
        weight = similarity[n] ** 3 * (1.2 - min(rate, mt_rate)) ** 2 * (1 + same_editor)
        for j in range(len(rows)):
            tag = tags[partner[j]] if j < len(forms) and partner[j] >= 0 else -1
            votes = (
                edited[j, MATCHED] - 0.5, edited[j, PRESENT] - 0.5, edited[j, PAIRED] - 0.5,
                1.0 * edited[j, MISSING],
                1.0 * (tag in (0, 2)), 1.0 * (tag in (1, 3)), 1.0 * (tag >= 2),
                1.0 * edited[j, PRESENT] - offered[j, PRESENT], 1.0 * edited[j, PAIRED] - offered[j, PAIRED],
            )  # fmt: skip
            for k in range(VOTES):
                rows[j, k] += weight * votes[k]
                rows[j, VOTES + k] = 2 * similarity[n] * votes[k] if weight > best else rows[j, VOTES + k]
        if weight > best:
            best = weight
            put(
                summary,
                0,
                (
                    2 * similarity[n] ** 2,
                    4 * similarity[n] ** 2 * (rate - 0.3),
                    4 * similarity[n] ** 2 * (mt_rate - 0.3),
                    4 * similarity[n] * (1 - mt_rate) * (hter - 0.25),
                ),
            )
        total, closest = total + weight, max(closest, similarity[n] * (1 - rate))
        mean_rate += weight * (rate - 0.3)
        mean_hter += weight * (hter - 0.25)
        gain += weight * (rate - mt_rate)
        exact += similarity[n] == 1
        if similarity[n] == 1 and rate == 0:
            approved, own = True, max(own, same_editor)
    for j in range(len(rows)):
        for k in range(VOTES):
            rows[j, k] *= 2 / (total + 0.1)
    k = put(
        summary, 4, (4 * mean_rate / (total + 0.1), 4 * mean_hter / (total + 0.1), 4 * gain / (total + 0.1))
    )
    put(summary, k, (np.sqrt(total), 2 * closest**2, np.sqrt(exact / 2), 1.0 * approved, own))
    return rows, summary
