"""The method of Turchi et al. (2014): one learner for each stream, over the 17 QuEst features."""

from typing import Literal

import msgspec

from liveqe.compiled import Array
from liveqe.labels.ter import Edits
from liveqe.online.example import Estimate, Example
from liveqe.online.learners.mean import RunningMean
from liveqe.online.learners.osvr import OnlineSVR
from liveqe.online.learners.pa import PassiveAggressive
from liveqe.online.learners.scaler import new_moments, scale
from liveqe.online.memory.corpus import Corpus, learn_corpus, read_corpus
from liveqe.online.memory.memory import new_corpus, with_room
from liveqe.online.quest import FEATURES, quest_features

Learner = PassiveAggressive | OnlineSVR | RunningMean
SCALE = 0.2  # of the z-scores, against PA's constant feature of 1


def _learner(name: str) -> Learner:
    if name == "pa":
        return PassiveAggressive(c=0.005, epsilon=0.05, first_c=0.2)
    return OnlineSVR(c=0.1, epsilon=0.05, gamma=0.5, budget=800) if name == "osvr" else RunningMean()


class Baseline(msgspec.Struct, tag="baseline"):
    """A stream starts empty, at 0 as in the paper. A segment with no user gets its domain's mean."""

    name: Literal["pa", "osvr", "mean"]
    corpus: Corpus = msgspec.field(default_factory=new_corpus)
    moments: Array = msgspec.field(default_factory=lambda: new_moments(FEATURES))
    streams: dict[str, dict[str, Learner]] = {}  # by user, then by domain
    learned: int = 0
    max_bytes: int = 2**20

    @property
    def learners(self) -> tuple[str, ...]:
        return (self.name,)

    def predict(self, example: Example) -> Estimate:
        learner = self.streams.get(example.context.user or "", {}).get(example.context.domain or "")
        hter = learner.predict_one(self._features(example, learn=False)) if learner else 0.0
        return Estimate([min(1.0, max(0.0, hter))])

    def learn(self, example: Example, edits: Edits, weight: float = 1.0) -> bool:
        z, domain = self._features(example, learn=True), example.context.domain or ""
        for user, name in ((example.context.user or "", self.name), ("", "mean")):
            self.streams.setdefault(user, {}).setdefault(domain, _learner(name)).learn_one(z, edits.hter)
        self.corpus = with_room(self.corpus, self.max_bytes, max(len(example.source), len(edits.post_edit)))
        learn_corpus(self.corpus, example.source, edits.post_edit, 1.0)
        self.learned += 1
        return True

    def revise(self, example: Example, old: Edits, new: Edits, shared: bool) -> None:
        """The steps that PA and OSVR have taken stay."""
        learner = self.streams[example.context.user or ""][example.context.domain or ""]
        if isinstance(learner, RunningMean):
            learner.revise(old.hter, new.hter)

    def forget(self, user: str) -> None:
        del self.streams[user]

    def limit(self, max_bytes: int) -> None:
        self.corpus, self.max_bytes = with_room(self.corpus, max_bytes, 0), max_bytes

    def _features(self, example: Example, learn: bool) -> Array:
        evidence = read_corpus(self.corpus, example.source, example.mt)
        return SCALE * scale(self.moments, quest_features(example.source, example.mt, evidence), learn)
