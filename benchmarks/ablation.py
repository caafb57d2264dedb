"""What each part of the adaptive model earns: MAE in points, and word-level MCC, with the part blinded.

A blinded feature's weights are zeroed and frozen, and the networks adapt online to doing without it.
"""

import sys

import numpy as np

from benchmarks.common import LOGS, row, rows_of, table
from liveqe.engine.engine import Engine
from liveqe.online.learners.network import matrices
from liveqe.online.networks import SENTENCE_SHAPE, SUMMARY, WORD_SHAPE, untrained
from liveqe.simulation.replay import replay

# The columns of each part among a word's features, the sentence's features, and the sentence network's own.
PARTS = {
    "whole model": {},
    "edit counts": {"word": range(2, 60)},
    "hashed weights": {"word": range(2)},
    "language model": {"word": range(60, 70)},
    "aligner": {"word": range(70, 106)},
    "neighbours": {"word": range(106, 124), "sentence": range(45, 57)},
    "surface": {"word": range(124, 143)},
    "habits": {"sentence": range(45)},
    "QuEst features": {"summary": range(SUMMARY, SUMMARY + 17)},
    "starting weights": {},
}


def blind(networks, part):
    for network, shape, own in (
        (networks.words, WORD_SHAPE, "word"),
        (networks.sentence, SENTENCE_SHAPE, "summary"),
    ):
        for values, frozen in zip(network, (0, 3e38), strict=True):
            item, whole, _, _ = matrices(values, shape)
            item[list(part.get(own, ()))] = frozen
            whole[list(part.get("sentence", ()))] = frozen


def measure(rows, name):
    engine = Engine()
    engine.score(rows[0].segment())
    (shard,) = engine.shards.values()
    if name == "starting weights":
        shard.model.networks = untrained()
    blind(shard.model.networks, PARTS[name])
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
    for name in PARTS:
        results = [measure(rows_of(log), name) for log in logs]
        row(name, *(f"{errors['adaptive']:.2f} / {mcc:.3f}" for errors, mcc in results))
        if name == "whole model":
            row("PA, OSVR and mean", *(f"{errors['shared']:.2f}" for errors, _ in results))


if __name__ == "__main__":
    main(sys.argv[1:] or LOGS)
