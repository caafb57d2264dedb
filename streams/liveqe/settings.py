"""What an operator may set about the engine. Workers write it to the journal, so replays see it too."""

from typing import Annotated, Literal

import msgspec

from liveqe.text.languages import language

ModelName = Literal["adaptive", "pa", "osvr", "mean"]
Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]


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


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`tokenized` splits text on white space only."""

    tokenized: bool = False
    keep_days: Annotated[float, msgspec.Meta(gt=0, le=3650)] = 30
    shard_megabytes: Annotated[int, msgspec.Meta(ge=1, le=1024)] = 128
    policy: Policy = Policy()
    overrides: tuple[Override, ...] = ()
