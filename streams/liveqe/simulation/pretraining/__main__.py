"""python -m liveqe.simulation.pretraining MLQE_PE_FOLDER OUT [effort] [meaning]

The networks that are not named are kept as shipped; with no name, all are learned.
"""

import sys
from pathlib import Path

from liveqe import codec
from liveqe.logs.parallel import read_parallel
from liveqe.logs.reading import Reading
from liveqe.online.starting import shipped
from liveqe.simulation.pretraining import effort, meaning
from liveqe.simulation.pretraining.variation import Sentence


def main(folder: str, out: str, *names: str) -> None:
    prefixes = sorted(path.with_suffix("") for path in Path(folder).glob("*/train.pe"))
    if not prefixes:
        raise SystemExit(f"{folder} has no PAIR/train.src, .mt and .pe")
    corpora = [
        [row for _, row in read_parallel(each, Reading()) if isinstance(row, dict)] for each in prefixes
    ]
    networks = dict(shipped())
    if not names or "effort" in names:
        networks |= effort.pretrain(
            [[Sentence.of(r["source"], r["mt"], r["post_edit"]) for r in rows] for rows in corpora]
        )
    if not names or "meaning" in names:
        networks["meaning"] = meaning.pretrain(
            [[(r["source"], r["post_edit"]) for r in rows] for rows in corpora]
        )
    (weights,) = codec.encode(networks)
    Path(out).write_bytes(weights)


if __name__ == "__main__":
    main(*sys.argv[1:])
