"""One shard's fine-tuning. It offers a snapshot when that beats the one in service on rows new to both."""

from typing import NamedTuple

from liveqe.trained.live.backbone import Backbone
from liveqe.trained.live.buffer import Buffer
from liveqe.trained.live.learner import Learner
from liveqe.trained.live.snapshot import Snapshot

RATE = 3e-4
SITTING = 128  # rows that are drawn at once
TRIAL_AFTER = 768  # rows that are read between two trials, since one costs as much as 200 of them
TRIAL_SHARE = 0.04  # in a large buffer, a trial waits for this share of new rows
MIN_TRIAL_ROWS = 30
DIVERGED = 1.5  # times the loss in service, at which training goes back to that snapshot


class Winner(NamedTuple):
    """The losses are those of the trial."""

    snapshot: Snapshot
    loss: float
    former_loss: float


class Student:
    """With no `serving` snapshot, the first must beat the heads' constant guesses."""

    def __init__(self, backbone: Backbone, serving: Snapshot | None, passes: int) -> None:
        self._backbone, self._passes, self.buffer = backbone, passes, Buffer(passes)
        self._number, self._serving = (
            (serving.number, serving.weights(backbone)) if serving else (0, backbone.blank)
        )
        self._learner, self._untried = Learner(backbone, self._serving), 0

    @property
    def busy(self) -> bool:
        return self.buffer.owed >= SITTING

    def work(self) -> Winner | None:
        """One sitting, and a trial if one is due."""
        self._learner.learn(rows := self.buffer.draw(SITTING), RATE)
        self._untried += len(rows)
        due = self._untried >= max(TRIAL_AFTER, TRIAL_SHARE * self._passes * len(self.buffer))
        return self.trial() if due else None

    def trial(self) -> Winner | None:
        rows = self.buffer.unseen()
        if not self._untried or len(rows) < MIN_TRIAL_ROWS:
            return None
        candidate = Snapshot.of(self._backbone, self._number + 1, self._learner.averaged)
        weights, self._untried = candidate.weights(self._backbone), 0
        loss, former = (self._learner.loss(each, rows) for each in (weights, self._serving))
        if loss < former:
            self._number, self._serving = candidate.number, weights
            return Winner(candidate, loss, former)
        if not loss <= DIVERGED * former:
            self._learner = Learner(self._backbone, self._serving)
        return None
