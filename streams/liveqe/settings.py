"""What an operator may set about the engine. Workers write it to the journal, so replays see it too."""

from typing import Annotated, Literal, NamedTuple

import msgspec

from liveqe.text.languages import language

ModelName = Literal["adaptive", "pa", "osvr", "mean"]
Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]
Quota = Annotated[int, msgspec.Meta(ge=1, le=10**9)]
MAX_OVERRIDES = 200  # of a tenant's own


class Policy(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """At most `risk` of the accepted segments may have needed an HTER above `max_hter`."""

    risk: Fraction = 0.1
    max_hter: Fraction = 0.1
    full_edit_above: Fraction = 0.3
    audit: Annotated[float, msgspec.Meta(gt=0, le=1)] = 0.05


class Override(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Changes the policy where all that it names holds."""

    tenant: str | None = None
    source_lang: str | None = None
    target_lang: str | None = None
    domain: str | None = None
    risk: Fraction | None = None
    max_hter: Fraction | None = None
    full_edit_above: Fraction | None = None
    audit: Annotated[float, msgspec.Meta(gt=0, le=1)] | None = None

    def __post_init__(self) -> None:
        for tag in filter(None, (self.source_lang, self.target_lang)):
            language(tag)


class OwnPolicy(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What a tenant has set. Where it has None, the workers' settings hold."""

    risk: Fraction | None = None
    max_hter: Fraction | None = None
    full_edit_above: Fraction | None = None
    audit: Annotated[float, msgspec.Meta(gt=0, le=1)] | None = None
    overrides: Annotated[tuple[Override, ...], msgspec.Meta(max_length=MAX_OVERRIDES)] | None = None


class LiveEncoder(NamedTuple):
    """A hub name or a folder, and how often each post-edit is read. The journal has only the scores."""

    name: str
    passes: int = 2


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`tokenized` splits text on white space only. The `max_` fields are a tenant's quotas."""

    tokenized: bool = False
    keep_days: Annotated[float, msgspec.Meta(gt=0, le=3650)] = 30
    shard_megabytes: Annotated[int, msgspec.Meta(ge=1, le=1024)] = 128
    policy: Policy = Policy()
    overrides: tuple[Override, ...] = ()
    max_shards: Quota = 200
    max_streams: Quota = 10_000
    max_waiting: Quota = 100_000


def _same_domain(named: str | None, domain: str | None) -> bool:
    return named is None or named.casefold() == (domain or "").casefold()


def _covers(tag: str | None, other: str) -> bool:
    if tag is None:
        return True
    named, given = language(tag), language(other)
    return named.name == given.name and named.region in ("", given.region)


def _narrowness(override: Override) -> int:
    return sum(
        name is not None
        for name in (override.tenant, override.source_lang, override.target_lang, override.domain)
    )


def policy_for(
    settings: Settings, tenant: str | None, source_lang: str, target_lang: str, domain: str | None
) -> Policy:
    """The override that names more wins, and among equals the later one."""
    policy = settings.policy
    for override in sorted(settings.overrides, key=_narrowness):
        pair = _covers(override.source_lang, source_lang) and _covers(override.target_lang, target_lang)
        if pair and override.tenant in (None, tenant) and _same_domain(override.domain, domain):
            values = {name: getattr(override, name) for name in Policy.__struct_fields__}
            policy = msgspec.structs.replace(policy, **{k: v for k, v in values.items() if v is not None})
    return policy
