"""Scores events with their shard's snapshot. Another thread may swap one at any time."""

from collections.abc import Sequence

from scipy.special import expit

from liveqe.engine.names import ShardName
from liveqe.trained.encoder.pieces import cut
from liveqe.trained.encoder.system import BATCH_PIECES
from liveqe.trained.hardware import in_buckets
from liveqe.trained.live.backbone import Backbone
from liveqe.trained.live.snapshot import Snapshot
from liveqe.trained.model import Verdicts
from liveqe.trained.samples import Sample
from liveqe.trained.serving import Serving


class Tuned:
    def __init__(self, backbone: Backbone, snapshot: Snapshot) -> None:
        self.number, self.name = snapshot.number, snapshot.name
        self.backbone, self._weights = backbone, snapshot.weights(backbone)

    def predict(self, samples: Sequence[Sample]) -> list[Verdicts]:
        backbone, pieces = self.backbone, cut(self.backbone.tokeniser, samples)
        sizes = [each.size for each in pieces]
        found = in_buckets(
            lambda batch: backbone.run(self._weights, batch).scores(), pieces, sizes, BATCH_PIECES
        )
        return [
            Verdicts(expit(words.astype(float)), words > 0, expit(gaps.astype(float)), hter)
            for words, gaps, hter in found
        ]


class LiveModels(Serving):
    """A shard gets no scores until it has a snapshot."""

    max_characters = 3_000  # a longer segment would hold up all others for seconds

    def __init__(self, backbone: Backbone, tokenized: bool) -> None:
        super().__init__(tokenized)
        self.backbone = backbone
        self.own: dict[ShardName, Tuned] = {}

    def serve(self, shard: ShardName, snapshot: Snapshot) -> None:
        self.own[shard] = Tuned(self.backbone, snapshot)

    def model_of(self, shard: ShardName) -> Tuned | None:
        return self.own.get(shard)
