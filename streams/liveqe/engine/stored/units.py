"""What an export is made of. Each partition writes its units in the order of this file."""

from liveqe.engine.stored.rows import Row
from liveqe.engine.stored.settings import OwnPolicy, Settings
from liveqe.engine.stored.strict import Stored


class Erasures(Stored, tag="erasures"):
    """When each editor or tenant was last erased."""

    times: dict[bytes, float]


class Setup(Stored, tag="setup"):
    """The settings that were in force. An import leaves the service's own alone."""

    settings: Settings


class TenantPolicy(Stored, tag="policy"):
    tenant: str | None
    policy: OwnPolicy


class Terms(Stored, tag="glossary"):
    """A glossary's compressed JSON. No data removes it."""

    tenant: str | None
    domain: str | None
    data: bytes


class Model(Stored, tag="shard"):
    name: bytes
    tenant: str | None
    source_lang: str
    target_lang: str
    parts: list[bytes]


class Hashes(Stored, tag="hashes"):
    """What a shard has seen, each as sorted runs of 64-bit marks."""

    name: bytes
    sent: list[bytes]
    learned: list[bytes]
    barred: list[bytes]


class Rows(Stored, tag="rows"):
    rows: list[Row]


Unit = Erasures | Setup | TenantPolicy | Terms | Model | Hashes | Rows
