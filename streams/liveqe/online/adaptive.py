"""The default model: blocks recall evidence about a segment, heads answer from it, and all of them learn."""

import zlib
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, ClassVar

from msgspec.structs import replace

from liveqe.compiled import Array
from liveqe.events import Prediction
from liveqe.online import experts
from liveqe.online.blocks.adequacy import Adequacy
from liveqe.online.blocks.fluency import Fluency
from liveqe.online.blocks.habits import Habits
from liveqe.online.blocks.lexicon import Lexicon
from liveqe.online.blocks.neighbours import Neighbours
from liveqe.online.blocks.quest import Quest
from liveqe.online.blocks.reference import Reference
from liveqe.online.blocks.surface import Surface
from liveqe.online.decisions import Verdict
from liveqe.online.editors import Editors
from liveqe.online.evidence import NOTHING, Block, Evidence, Head, Part
from liveqe.online.example import Context, Example, Lesson
from liveqe.online.heads.blend import Blends
from liveqe.online.heads.decision import Decision
from liveqe.online.heads.drift import Drift
from liveqe.online.heads.expected import Expected
from liveqe.online.heads.faults import Faults
from liveqe.online.heads.hter import Hter
from liveqe.online.heads.meaning.head import Meaning
from liveqe.online.heads.polarity import Polarity
from liveqe.online.heads.repetition import Repetition
from liveqe.online.heads.seconds import Seconds
from liveqe.online.heads.sentence import Sentence
from liveqe.online.heads.sources import Sources
from liveqe.online.heads.suggestions.head import Suggestions
from liveqe.online.heads.terms import Terms
from liveqe.online.heads.words import Words
from liveqe.online.memory.contexts import context_keys
from liveqe.online.signals import joined
from liveqe.online.targets import word_targets
from liveqe.settings import Policy

# Each may read what those before it have left in the evidence.
PARTS: tuple[type[Part], ...] = (
    Fluency,
    Adequacy,
    Lexicon,
    Neighbours,
    Surface,
    Reference,
    Habits,
    Quest,
    Words,
    Sentence,
    Blends,
    Hter,
    Expected,
    Seconds,
    Drift,
    Faults,
    Repetition,
    Polarity,
    Meaning,
    Sources,
    Terms,
    Suggestions,
    Decision,
)


@lru_cache(maxsize=4096)
def _hashes(names: tuple[str | None, ...]) -> Any:
    return tuple(zlib.crc32(name.encode()) + 1 if name else 0 for name in names)


def _overriding(parts: Iterable[Part], base: type[Part], verb: str) -> list[Any]:
    """The method of each part that does more than its base class."""
    kin = (part for part in parts if isinstance(part, base))
    return [getattr(part, verb) for part in kin if getattr(type(part), verb) is not getattr(base, verb)]


class Adaptive:
    learners: ClassVar = ("adaptive", *experts.NAMES)

    def __init__(
        self, stored: Iterable[Part] = (), editors: Editors | None = None, learned: int = 0,
        kinds: Iterable[type[Part]] = PARTS,
    ) -> None:  # fmt: skip
        """The parts that are not `stored` start blank."""
        given = {part.name: part for part in stored}
        self.parts = {kind.name: given.get(kind.name) or kind() for kind in kinds}
        self.editors, self.learned, self.max_bytes, self._version = editors or Editors(), learned, 0, 0
        parts = self.parts.values()
        blocks = [part for part in parts if isinstance(part, Block)]
        self._recalls = [block.recall for block in blocks]
        self._reads, self._answers = (_overriding(parts, Head, verb) for verb in ("read", "answer"))
        self._learns = _overriding(parts, Part, "annotate") + _overriding(parts, Part, "learn")
        self.word_signals = tuple(f"{each.name}.{name}" for each in blocks for name in each.word_signals)
        self.sentence_signals = tuple(
            f"{each.name}.{name}" for each in blocks for name in each.sentence_signals
        )
        for part in parts:
            part.connect(self.word_signals, self.sentence_signals)

    def part[Kind: Part](self, kind: type[Kind]) -> Kind:
        return self.parts[kind.name]  # type: ignore[return-value]

    def predict(
        self, example: Example, policy: Policy, prediction: Prediction
    ) -> tuple[list[float], Verdict | None]:
        """Fills in the prediction. Returns each learner's HTER, and what was decided.

        An unknown editor gets the signals of known ones, as the networks expect an editor's own statistics.
        """
        stand_ins = self.editors.stand_ins(example.context.user, example.context.domain)
        evidence = self._gather(example, stand_ins) if stand_ins else self.read(example)
        for answer in self._answers:
            answer(evidence, policy, prediction)
        return evidence.learners, evidence.verdict

    def learn(self, example: Example, lesson: Lesson) -> None:
        """Notes in the lesson whether its editor was trusted."""
        evidence, edits, user = self.read(example), lesson.edits, example.context.user or ""
        lesson.trusted = self.editors.learn(user, example.context.domain or "", edits.hter, lesson.changed)
        lesson.doubted = self.editors.all_doubted(user)
        lesson.targets = word_targets(example.mt, edits.post_edit, edits.bad)
        for learn in self._learns:
            learn(evidence, lesson)
        self.learned += 1
        self._version += 1

    def revise(self, example: Example, old: Lesson, new: Lesson) -> None:
        """Replaces a post-edit in the memory and the means. The gradient steps that it caused stay."""
        evidence = self.read(example)
        for lesson in (old, new):
            lesson.targets = word_targets(example.mt, lesson.edits.post_edit, lesson.edits.bad)
        for part in self.parts.values():
            part.revise(evidence, old, new)
        self._version += 1

    def study(self, source: Array, target: Array, context: Context) -> None:
        """Learns a plain pair, which counts as no post-edit."""
        contexts = context_keys((0,), _hashes(context[1:]), source, target)
        for part in self.parts.values():
            part.study(source, target, contexts)
        self._version += 1

    def forget(self, user: str) -> None:
        for part in self.parts.values():
            part.forget(self.editors.salt(user))
        self.editors.forget(user)
        self._version += 1

    def limit(self, max_bytes: int) -> None:
        """Caps the memory. It must be called before the model learns."""
        if max_bytes != self.max_bytes:
            whole = sum(part.share for part in self.parts.values())
            for part in self.parts.values():
                part.limit(int(max_bytes * part.share / whole))
            self.max_bytes, self._version = max_bytes, self._version + 1

    def read(self, example: Example) -> Evidence:
        """The evidence for the example's own editor, which is kept on the example."""
        if example.evidence is None or example.evidence.version != self._version:
            example.evidence = self._gather(replace(example, evidence=None), ())  # with no cycle to collect
        return example.evidence

    def _gather(self, example: Example, stand_ins: tuple[int, ...]) -> Evidence:
        user = example.context.user
        editor = self.editors.salt(user)
        contexts = context_keys(
            stand_ins or (editor,), _hashes(example.context[1:]), example.source, example.mt
        )
        evidence = Evidence(
            example, self._version, self.learned, editor, self.editors.doubted(user), contexts
        )
        words, sentence = [], []
        for recall in self._recalls:
            rows, row = recall(evidence)
            if rows is not NOTHING:
                words.append(rows)
            if row is not NOTHING:
                sentence.append(row)
        evidence.words, evidence.sentence = joined(tuple(words), tuple(sentence))
        for read in self._reads:
            read(evidence)
        return evidence
