"""The network that gives each candidate's chances of helping and of harming, and its starting weights."""

from copy import deepcopy
from functools import cache
from importlib.resources import files

from liveqe.codec import decode
from liveqe.online.learners.network import Network

WEIGHTS = files("liveqe.online.heads.suggestions") / "starting-weights.msgpack"
HIDDEN = (16, 8)
RATE, SETTLING, MIN_PACE = 5e-3, 300, 0.3  # its step, which starts to shrink over so many post-edits


@cache
def _shipped() -> Network:
    return decode([WEIGHTS.read_bytes()], Network)


def starting_ranker() -> Network:
    return deepcopy(_shipped())


def rate(learned: int) -> float:
    return RATE * max(MIN_PACE, (1 + learned / SETTLING) ** -0.5)
