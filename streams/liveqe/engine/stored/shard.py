"""A shard to stored parts and back."""

from collections.abc import Sequence

from liveqe import codec
from liveqe.codec import Part
from liveqe.engine.shard import Shard


def dump_shard(shard: Shard) -> list[Part]:
    return codec.encode(shard)


def load_shard(parts: Sequence[Part]) -> Shard:
    return codec.decode(parts, Shard)
