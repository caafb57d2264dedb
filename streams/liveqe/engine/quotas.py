"""How much of a partition one tenant may take up."""

from collections.abc import Iterable

from liveqe.engine.shard import Shard
from liveqe.errors import OverQuota
from liveqe.settings import Settings


def _check(used: int, quota: int, what: str, option: str) -> None:
    if used >= quota:
        raise OverQuota(f"the tenant has reached its quota of {quota:,} {what}; {option} raises it")


def check_shards(settings: Settings, shards: Iterable[Shard], tenant: str | None) -> None:
    used = sum(shard.tenant == tenant for shard in shards)
    _check(used, settings.max_shards, "shards (language pairs)", "--max-shards")


def check_streams(settings: Settings, shards: Iterable[Shard], tenant: str | None) -> None:
    used = sum(sum(map(len, shard.scores.values())) for shard in shards if shard.tenant == tenant)
    _check(used, settings.max_streams, "streams (an editor in a domain)", "--max-streams")


def check_waiting(settings: Settings, used: int) -> None:
    _check(used, settings.max_waiting, "post-edits that wait for their segment", "--max-waiting")
