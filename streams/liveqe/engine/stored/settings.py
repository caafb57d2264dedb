"""Settings and tenants' policies as they are stored."""

import msgspec

from liveqe.engine.stored.strict import Stored


class Policy(Stored):
    risk: float | None
    max_hter: float | None
    full_edit_above: float | None
    audit: float | None


class Override(Policy):
    tenant: str | None
    source_lang: str | None
    target_lang: str | None
    domain: str | None


class OwnPolicy(Policy):
    overrides: list[Override] | None


class Settings(Stored):
    tokenized: bool
    keep_days: float
    shard_megabytes: int
    policy: Policy
    overrides: list[Override]
    max_shards: int
    max_streams: int
    max_waiting: int


def converted[Kind](value: object, kind: type[Kind]) -> Kind:
    """From the live type to the stored one, or back. A field that only one of them has is an error."""
    return msgspec.convert(msgspec.to_builtins(value), kind)
