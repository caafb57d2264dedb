"""Stable hashes that name shards, editors and ledger rows. Stored state depends on them."""

from functools import lru_cache
from hashlib import blake2b
from typing import Protocol

import msgspec

from liveqe.text.languages import language

SHARD_BYTES = 12
CONTENT = 2**44  # the mark of what an editor sent has the content below this, and the editor above

ShardName = tuple[str | None, str, str]  # the tenant and the two languages
_encode = msgspec.msgpack.Encoder().encode


class Addressed(Protocol):
    """Anything that belongs to a shard."""

    tenant: str | None
    source_lang: str
    target_lang: str


def digest(size: int, *parts: str | None) -> bytes:
    return blake2b(_encode(parts)).digest()[:size]


@lru_cache(maxsize=2**14)
def _shard(tenant: str | None, source_lang: str, target_lang: str) -> bytes:
    return digest(SHARD_BYTES, tenant or None, language(source_lang).name, language(target_lang).name)


def shard_named(record: Addressed) -> ShardName:
    return record.tenant or None, language(record.source_lang).name, language(record.target_lang).name


def shard_of(record: Addressed) -> bytes:
    return _shard(record.tenant, record.source_lang, record.target_lang)


def shard_called(name: ShardName) -> bytes:
    return _shard(*name)


def partition_of(shard: bytes, partitions: int) -> int:
    """The journal partition of a shard, or of a ledger key, which starts with its shard."""
    return int.from_bytes(shard[:SHARD_BYTES]) % partitions


@lru_cache(maxsize=2**14)
def editor_of(tenant: str | None, user: str) -> bytes:
    return digest(12, tenant or None, user)


def tenant_of(tenant: str | None) -> bytes:
    """A whole tenant's name among the erasures."""
    return digest(12, tenant or None)


@lru_cache(maxsize=2**14)
def marks_by(editor: bytes) -> int:
    """Where an editor's marks start, in order."""
    return int.from_bytes(editor[:8]) // CONTENT * CONTENT
