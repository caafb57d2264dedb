"""The method of Turchi et al. (2014): one learner for each stream, over the 17 QuEst features."""

from typing import Literal

import msgspec

from liveqe.compiled import Array
from liveqe.events import Prediction
from liveqe.online.blocks.quest import FEATURES, quest_features
from liveqe.online.evidence import rounded
from liveqe.online.example import Context, Example, Lesson
from liveqe.online.learners.mean import RunningMean
from liveqe.online.learners.osvr import OnlineSVR
from liveqe.online.learners.pa import PassiveAggressive
from liveqe.online.learners.scaler import new_moments, scale
from liveqe.online.memory.corpus import Corpus
from liveqe.settings import Policy

Learner = PassiveAggressive | OnlineSVR | RunningMean
SCALE = 0.2  # of the z-scores, against PA's constant feature of 1


def _learner(name: str) -> Learner:
    if name == "pa":
        return PassiveAggressive(c=0.005, epsilon=0.05, first_c=0.2)
    return OnlineSVR(c=0.1, epsilon=0.05, gamma=0.5, budget=800) if name == "osvr" else RunningMean()


class Baseline(msgspec.Struct):
    """A stream starts empty, at 0 as in the paper. A segment with no user gets its domain's mean."""

    name: Literal["pa", "osvr", "mean"]
    corpus: Corpus = msgspec.field(default_factory=lambda: Corpus.of([]))
    moments: Array = msgspec.field(default_factory=lambda: new_moments(FEATURES))
    streams: dict[str, dict[str, Learner]] = {}  # by user, then by domain
    learned: int = 0

    @property
    def learners(self) -> tuple[str, ...]:
        return (self.name,)

    def predict(self, example: Example, policy: Policy, prediction: Prediction) -> tuple[list[float], None]:
        learner = self.streams.get(example.context.user or "", {}).get(example.context.domain or "")
        hter = (
            min(1.0, max(0.0, learner.predict_one(self._features(example, learn=False)))) if learner else 0.0
        )
        prediction.hter, prediction.flags = rounded(hter), [fault.kind for fault in example.faults]
        return [hter], None

    def learn(self, example: Example, lesson: Lesson) -> None:
        z, domain = self._features(example, learn=True), example.context.domain or ""
        for user, name in ((example.context.user or "", self.name), ("", "mean")):
            self.streams.setdefault(user, {}).setdefault(domain, _learner(name)).learn_one(
                z, lesson.edits.hter
            )
        self.study(example.source, lesson.edits.post_edit, example.context)
        self.learned += 1

    def revise(self, example: Example, old: Lesson, new: Lesson) -> None:
        """The steps that PA and OSVR have taken stay."""
        learner = self.streams[example.context.user or ""][example.context.domain or ""]
        if isinstance(learner, RunningMean):
            learner.revise(old.edits.hter, new.edits.hter)

    def study(self, source: Array, target: Array, context: Context) -> None:
        self.corpus = self.corpus.with_pair(source, target)

    def forget(self, user: str) -> None:
        del self.streams[user]

    def limit(self, max_bytes: int) -> None:
        self.corpus = self.corpus.limited(max_bytes)

    def _features(self, example: Example, learn: bool) -> Array:
        x = quest_features(example.source, example.mt, *self.corpus.read(example.source, example.mt))
        return SCALE * scale(self.moments, x, learn)
