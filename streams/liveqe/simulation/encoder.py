"""The live encoder in a replay. Its trainer is never behind: the replay waits for it."""

from collections import Counter
from functools import cache

from liveqe.engine.engine import Engine
from liveqe.engine.material import learned_by, post_edits_after
from liveqe.engine.names import ShardName, shard_named
from liveqe.settings import LiveEncoder
from liveqe.trained.live.backbone import Backbone
from liveqe.trained.live.scoring import LiveModels
from liveqe.trained.live.student import Student

_backbone = cache(Backbone)  # a report's passes share them


class InStep(LiveModels):
    def __init__(self, options: LiveEncoder, engine: Engine) -> None:
        super().__init__(_backbone(options.name, True), engine.settings.tokenized)
        self._options, self._engine = options, engine
        self._students: dict[ShardName, Student] = {}
        self._fed: Counter[ShardName] = Counter()

    def catch_up(self, last: bool = False) -> None:
        """Trains on what the engine has learned meanwhile. The `last` time ends with a trial."""
        for shard in self._engine.shards.values():
            name = shard_named(shard)
            if name not in self._students:
                self._students[name] = Student(
                    _backbone(self._options.name, False), None, self._options.passes
                )
            student = self._students[name]
            student.buffer.add(post_edits_after(shard, self._fed[name]))
            self._fed[name], winner = learned_by(shard), None
            while student.busy:
                winner = student.work() or winner
            if winner := (last and student.trial()) or winner:
                self.serve(name, winner.snapshot)
