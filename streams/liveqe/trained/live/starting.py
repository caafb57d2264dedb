"""Trains an encoder's shipped start on MLQE-PE's training sets.

python -m liveqe.trained.live.starting $LIVEQE_DATA/mlqe-pe ENCODER ROWS_TO_READ
"""

import sys
from itertools import batched, islice, repeat
from pathlib import Path
from random import Random

from liveqe.trained.live.backbone import Backbone
from liveqe.trained.live.examples import Triple
from liveqe.trained.live.learner import Learner
from liveqe.trained.live.snapshot import Snapshot

RATE = 1e-3  # it falls to 0
SITTING = 512


def main(folder: str, name: str, count: str) -> None:
    rows: list[Triple] = []
    for pair in sorted(Path(folder).glob("*-*")):
        sides = ((pair / f"train.{side}").read_text().split("\n")[:-1] for side in ("src", "mt", "pe"))
        rows += (Triple(source, mt, edited, True) for source, mt, edited in zip(*sides, strict=True))
    backbone, rng = Backbone(name, serves=False), Random(0)
    learner = Learner(backbone, backbone.blank)
    order = list(islice((row for _ in repeat(0) for row in rng.sample(rows, len(rows))), int(count)))
    for n, sitting in enumerate(batched(order, SITTING, strict=False)):
        learner.learn(sitting, RATE * (1 - n * SITTING / len(order)))
    backbone.start.parent.mkdir(exist_ok=True)
    backbone.start.write_bytes(Snapshot.of(backbone, 0, learner.averaged).data)


if __name__ == "__main__":
    main(*sys.argv[1:])
