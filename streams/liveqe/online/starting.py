"""The networks' starting weights, which `simulation.pretraining` learns, and how their steps shrink."""

from functools import cache
from importlib.resources import files

import msgspec

from liveqe.codec import decode
from liveqe.online.learners.network import Network

WEIGHTS = files("liveqe.online") / "starting-weights.msgpack"
SETTLING = 1_500  # post-edits over which the pace starts to fall
MIN_PACE = 0.25  # so that a shard can still follow a change
MAX_WEIGHT = 3.0  # of one post-edit, however many segments it stands for


@cache
def shipped() -> dict[str, Network]:
    return decode([WEIGHTS.read_bytes()], dict[str, Network])


def starting(head: str) -> Network:
    return msgspec.structs.replace(shipped()[head], values=shipped()[head].values.copy())


def pace(learned: int, weight: float) -> float:
    return max(MIN_PACE, (1 + learned / SETTLING) ** -0.5) * min(weight, MAX_WEIGHT)
