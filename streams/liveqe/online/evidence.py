"""What the blocks recall about a segment and what the heads make of it, and the base classes of both."""

from typing import Any, ClassVar, Protocol, cast, overload

import msgspec
import numpy as np

from liveqe.compiled import Array
from liveqe.events import Prediction
from liveqe.online.decisions import Verdict
from liveqe.online.example import Example, Lesson
from liveqe.settings import Policy

NOTHING = np.empty(0, np.float32)
SCALE = 10_000  # a published score has four digits


class Note[Kind]:
    """The key under which a part leaves something of this type for later."""


class Notes(Protocol):
    """A plain dict. A part's name also serves as a key, for a note of any type."""

    @overload
    def __getitem__[Kind](self, key: Note[Kind], /) -> Kind: ...
    @overload
    def __getitem__(self, key: str, /) -> Any: ...
    def __setitem__[Kind](self, key: Note[Kind] | str, note: Kind, /) -> None: ...


class Evidence(msgspec.Struct):
    """The work on one example, valid until the model next changes. Each field names who fills it in."""

    example: Example
    version: int
    learned: int  # the shard's post-edits so far
    editor: int  # what stands for the editor in the memory; 0 if there is none
    doubted: bool  # whether they seem to confirm segments unread
    contexts: Array  # `context_keys`: a row for the editor or, if they are unknown, for each stand-in
    notes: Notes = cast(Notes, {})

    vocabularies: Any = None  # fluency: the n-gram tables of the sources and of the post-edits
    source_ngrams: Array = NOTHING  # fluency: see `read_ngrams`
    mt_ngrams: Array = NOTHING
    alignment: Any = None  # adequacy: an `Alignment`
    translations: Any = None  # adequacy: the tables of the aligner, and of how dependable each word is
    aligned: Array = NOTHING  # adequacy: each MT word's source word
    neighbours: Any = None  # neighbours: the ring, the places of like sentences in it, and how alike they are
    approved: bool = False  # neighbours: editors have delivered this very translation of this source
    corrected: bool = False  # neighbours: they have changed it
    habit: float = 0.0  # habits: how much more than the others this editor changes
    engine_seen: float = 0.0  # habits: about how many of the recent post-edits were of this engine

    words: Array = NOTHING  # all blocks' word signals: a row for each MT word, and one for the end
    sentence: Array = NOTHING  # all blocks' sentence signals

    p: Array = NOTHING  # words: the word network's probabilities, a column for each of `TARGETS`
    p_bad: Array = NOTHING  # words, then blend: those to publish, with a column for words and one for gaps
    cdf: Array = NOTHING  # sentence, then blend: P(HTER <= edge) at `distribution.EDGES`
    learners: list[float] = []  # hter: each learner's HTER, the published one first
    p_over: float = 1.0  # hter's answer: the chance of an HTER above the policy's limit
    worth_reading: bool = False  # hter's answer: it may yet be accepted, and no editor has approved it
    harm: Array = NOTHING  # meaning's answer, if it read: the chance that each source word has no counterpart
    verdict: Verdict | None = None  # decision


class Part(msgspec.Struct):
    """A block or a head. Its fields are its state, which only `learn`, `revise`, `forget`, `study` and
    `limit` may change. Raise `version` with any change to the fields, and add a migration.
    """

    name: ClassVar[str]
    version: ClassVar[int] = 1
    share: ClassVar[float] = 0.0  # of the shard's memory, against the other parts' shares

    def annotate(self, evidence: Evidence, lesson: Lesson) -> None:
        """Fills in what other parts need to know about the lesson, before any of them learns it."""

    def learn(self, evidence: Evidence, lesson: Lesson) -> None:
        """`evidence` was gathered before any part had learned the lesson."""

    def revise(self, evidence: Evidence, old: Lesson, new: Lesson) -> None:
        """Replaces a lesson, as far as that can be done."""

    def forget(self, editor: int) -> None:
        """Removes the editor's text, and all else that is theirs alone."""

    def study(self, source: Array, target: Array, contexts: Array) -> None:
        """Learns a plain pair from a translation memory."""

    def limit(self, max_bytes: int) -> None:
        """Keeps the state within a size. It is called before the part learns."""

    def connect(self, word_signals: tuple[str, ...], sentence_signals: tuple[str, ...]) -> None:
        """Fits what is stored or shipped to this release, and to its signals."""


class Block(Part):
    """One kind of evidence. It names its signals, which are the columns of what it recalls."""

    word_signals: ClassVar[tuple[str, ...]] = ()
    sentence_signals: ClassVar[tuple[str, ...]] = ()

    def recall(self, evidence: Evidence) -> tuple[Array, Array]:
        """The word and the sentence signals as 32-bit floats, or `NOTHING` for a kind that it lacks."""
        raise NotImplementedError


class Head(Part):
    """One answer."""

    def read(self, evidence: Evidence) -> None:
        """The work that both answering and learning need."""

    def answer(self, evidence: Evidence, policy: Policy, prediction: Prediction) -> None:
        """Fills in its fields of the prediction. Any reason that it adds bars acceptance."""


def rounded(score: float) -> float:
    return round(score * SCALE) / SCALE
