"""What each part of the adaptive model earns: MAE in points, and word-level MCC, with the part blinded.

A blinded signal's weights are zeroed and frozen, and the networks adapt online to doing without it.
"""

import sys
from fnmatch import fnmatch

import numpy as np

from benchmarks.common import LOGS, row, rows_of, table
from liveqe.engine.engine import Engine
from liveqe.online.adaptive import PARTS
from liveqe.online.evidence import Block
from liveqe.online.learners.network import matrices
from liveqe.simulation.pretraining.effort import untrained
from liveqe.simulation.replay import replay

WHOLE, UNTRAINED = "whole model", "starting weights"
BLINDED = [f"{kind.name}.*" for kind in PARTS if issubclass(kind, Block) and kind.name != "reference"]


def blind(network, pattern):
    for values, frozen in zip(network.values, (0, 3e38), strict=True):
        for matrix, names in zip(
            matrices(values, network.shape), (network.items, network.whole), strict=False
        ):
            matrix[[k for k, name in enumerate(names) if fnmatch(name, pattern)]] = frozen


def measure(rows, name):
    engine = Engine()
    parts = engine.shards.to_change(rows[0]).model.parts
    for head, blank in untrained().items():
        if name == UNTRAINED:
            parts[head].network = blank
        blind(parts[head].network, name)
    predicted, real = [], []
    for prediction, label in replay(engine, rows):
        predicted += [word.tag == "BAD" for word in prediction.words]
        real += [tag == "BAD" for tag in label.tags]
    errors = {
        k: 100 * sum(s.learners[k] * s.post_edits for s in engine.streams()) / len(rows)
        for k in ("adaptive", "shared")
    }
    return errors, np.corrcoef(predicted, real)[0, 1]


def main(logs=LOGS):
    table("Without", *logs)
    for name in (WHOLE, *BLINDED, "lexicon.weight.*", UNTRAINED):
        results = [measure(rows_of(log), name) for log in logs]
        row(name, *(f"{errors['adaptive']:.2f} / {mcc:.3f}" for errors, mcc in results))
        if name == WHOLE:
            row("PA, OSVR and mean", *(f"{errors['shared']:.2f}" for errors, _ in results))


if __name__ == "__main__":
    main(sys.argv[1:] or LOGS)
