"""Format 1 knew its tables and its networks' inputs by position. This gives them their names."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import msgspec

from liveqe.compiled import Array
from liveqe.online.memory.table import new_table

TABLES = ("sources", "targets", "pairs", "lexicon", "postings", "habits", "ring")


def named_parts(
    memory: Sequence[Array], networks: Sequence[Array], moments: Array
) -> dict[str, dict[str, Any]]:
    """The fields of the blocks, and the network of the two heads that have one."""
    sources, targets, pairs, lexicon, postings, habits, ring = memory
    names = msgspec.json.decode(files("liveqe.engine.stored").joinpath("shard_1_weights.json").read_bytes())
    words, sentence = networks
    return {
        "fluency": {"sources": sources, "targets": targets},
        "adequacy": {"pairs": pairs, "dependable": new_table(4)},
        "lexicon": {"sums": lexicon},
        "neighbours": {"index": postings, "ring": ring},
        "habits": {"sums": habits},
        "quest": {"moments": moments},
        "words": {"network": names["words"] | {"values": words}},
        "sentence": {"network": names["sentence"] | {"values": sentence}},
    }
