"""Stable hashes that name shards, editors and ledger rows. Stored state depends on them."""

from functools import lru_cache
from hashlib import blake2b

import msgspec

from liveqe.events import Identity
from liveqe.text.languages import language

SHARD_BYTES = 12

ShardName = tuple[str | None, str, str]  # the tenant and the two languages
_encode = msgspec.msgpack.Encoder().encode


def digest(size: int, *parts: str | None) -> bytes:
    return blake2b(_encode(parts)).digest()[:size]


@lru_cache(maxsize=2**14)
def _shard(tenant: str | None, source_lang: str, target_lang: str) -> bytes:
    return digest(SHARD_BYTES, tenant or None, language(source_lang).name, language(target_lang).name)


def shard_named(record: Identity) -> ShardName:
    return record.tenant or None, language(record.source_lang).name, language(record.target_lang).name


def shard_of(record: Identity) -> bytes:
    return _shard(record.tenant, record.source_lang, record.target_lang)


def partition_of(shard: bytes, partitions: int) -> int:
    """The journal partition of a shard, or of a ledger key, which starts with its shard."""
    return int.from_bytes(shard[:SHARD_BYTES]) % partitions


@lru_cache(maxsize=2**14)
def editor_of(tenant: str | None, user: str) -> bytes:
    return digest(12, tenant or None, user)
