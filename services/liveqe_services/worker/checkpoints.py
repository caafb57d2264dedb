"""Writes a partition's snapshots to a `Store`, restores the newest whole one, and collects the old.

Data is cut into chunks, each named by its SHA-256 and compressed. A manifest, itself in chunks, lists them.
A small head, written last, names the manifest. A chunk that the checkpoint before has is not written again.
"""

import asyncio
import hashlib
import logging
import secrets
import time
from collections.abc import Sequence
from compression import zstd

import msgspec

from liveqe import codec
from liveqe.engine.archive import STATE_VERSION, check_version
from liveqe.engine.ledger import Row
from liveqe.engine.partition import Partition, Progress, Snapshot
from liveqe.errors import DamagedState, StateError
from liveqe_services.worker.backend import Backend

CHUNK_BYTES = 800_000
ROWS_PER_BLOB = 2_000
KEPT = 3  # checkpoints

log = logging.getLogger(__name__)

Chunk = tuple[str, int]  # its name, and the store's hint
Blob = list[Chunk]


class Manifest(msgspec.Struct):
    """`ledger` has every change that has not expired, oldest first, each run with the time of its newest."""

    progress: list[Blob] = []
    shards: dict[bytes, list[Blob]] = {}
    ledger: list[tuple[float, Blob]] = []

    def chunks(self) -> list[Chunk]:
        blobs = [*self.progress, *(blob for parts in self.shards.values() for blob in parts)]
        return [chunk for blob in blobs + [blob for _, blob in self.ledger] for chunk in blob]


class Head(msgspec.Struct):
    """Stored as a line with the SHA-256 of the JSON that follows."""

    version: int
    offset: int = 0
    manifest: Blob = []


def _sha(data: codec.Part) -> str:
    return hashlib.sha256(data).hexdigest()


def _open_head(raw: bytes) -> Head:
    checksum, _, body = raw.partition(b"\n")
    if checksum != _sha(body).encode():
        raise DamagedState("its head fails its checksum")
    check_version(msgspec.json.decode(body)["version"], "a checkpoint")
    return msgspec.json.decode(body, type=Head)


class Checkpoints:
    def __init__(self, backend: Backend, partition: int) -> None:
        self._backend, self._partition, self._store = backend, partition, backend.store(partition)
        self._manifest = Manifest()
        self._written: dict[str, float] = {}
        self._scanned = False
        self.journal_end = 0  # at the last restore
        self._started = time.time()

    async def restore(self, from_journal: bool = False) -> Partition:
        """The newest checkpoint that is whole, or a blank partition if the journal is."""
        heads, damaged = ({}, []) if from_journal else await self._heads()
        partition, self._manifest = Partition(), Manifest()
        for name, head in heads.items():
            try:
                partition = await self._load(head)
                break
            except DamagedState as error:
                damaged.append(name)
                log.warning(
                    "%s: checkpoint %s is damaged (%s); trying the one before", self._where, name, error
                )
        first, end = await self._backend.bounds(self._partition)
        offset, self.journal_end = partition.progress.offset, end
        if not first <= offset <= end:
            found = (
                f"its last whole checkpoint is at offset {offset}" if offset else "it has no whole checkpoint"
            )
            raise StateError(
                f"{self._where} holds offsets {first} to {end}, but {found}"
                f"{f' ({len(damaged)} damaged)' if damaged else ''}. Starting would lose what was learned: "
                "restore the data, or import an exported state into a new deployment"
            )
        return partition

    async def write(self, snapshot: Snapshot) -> None:
        last = self._manifest
        known = {name.partition(".")[0]: (name, hint) for name, hint in last.chunks()}
        manifest = Manifest([await self._put(part, known) for part in snapshot.progress], dict(last.shards))
        for name, parts in snapshot.shards.items():
            manifest.shards[name] = [await self._put(part, known) for part in parts]
        manifest.ledger = [run for run in last.ledger if run[0] >= snapshot.horizon]
        for start in range(0, len(snapshot.rows), ROWS_PER_BLOB):
            rows = snapshot.rows[start : start + ROWS_PER_BLOB]
            manifest.ledger.append((rows[-1].time, await self._put(msgspec.msgpack.encode(rows), known)))
        head = Head(STATE_VERSION, snapshot.offset, await self._put(msgspec.msgpack.encode(manifest), {}))
        body = msgspec.json.encode(head)
        await self._store.put_head(f"{head.offset:020}.{time.time_ns()}", _sha(body).encode() + b"\n" + body)
        self._manifest = manifest

    async def collect(self) -> None:
        """Deletes all but the newest heads, and the chunks that none has needed for the grace period."""
        now, grace = time.time(), self._backend.grace
        if not self._scanned and now - self._started >= grace:
            self._written, self._scanned = await self._store.chunks() | self._written, True
        heads, damaged = await self._heads()
        kept, needed = list(heads.values())[:KEPT], {name for name, _ in self._manifest.chunks()}
        for head in kept:
            try:
                needed.update(name for name, _ in head.manifest + (await self._read_manifest(head)).chunks())
            except DamagedState:
                continue
        unused = [
            name for name, written in self._written.items() if name not in needed and written + grace <= now
        ]
        await self._store.delete(
            [*heads][KEPT:] + damaged, unused, kept[-1].offset if len(kept) == KEPT else 0
        )
        for name in unused:
            del self._written[name]

    async def aclose(self) -> None:
        await self._store.aclose()

    @property
    def _where(self) -> str:
        return self._backend.describe(self._partition)

    async def _heads(self) -> tuple[dict[str, Head], list[str]]:
        """The whole heads, newest first, and the names of the others."""
        heads, damaged = {}, []
        for name, raw in sorted((await self._store.heads()).items(), reverse=True):
            try:
                heads[name] = _open_head(raw)
            except DamagedState as error:
                damaged.append(name)
                log.warning("%s: checkpoint %s is damaged (%s)", self._where, name, error)
        return heads, damaged

    async def _read_manifest(self, head: Head) -> Manifest:
        return codec.decode(await self._get([head.manifest]), Manifest)

    async def _load(self, head: Head) -> Partition:
        manifest = await self._read_manifest(head)
        partition = Partition(codec.decode(await self._get(manifest.progress), Progress))
        for name, parts in manifest.shards.items():
            partition.restore_shard(name, await self._get(parts))
        for _, blob in manifest.ledger:
            partition.restore_rows(codec.decode(await self._get([blob]), list[Row]))
        self._manifest = manifest
        return partition

    async def _put(self, data: codec.Part, known: dict[str, Chunk]) -> Blob:
        """A new chunk's name ends in a random tag, so a former owner's collection can never hit it."""
        blob, view = [], memoryview(data)
        for start in range(0, len(view), CHUNK_BYTES):
            sha, packed = await asyncio.to_thread(_pack, view[start : start + CHUNK_BYTES], known)
            if packed:
                name = f"{sha}.{secrets.token_hex(4)}"
                self._written[name] = time.time()
                known[sha] = name, await self._store.put(name, packed)
            blob.append(known[sha])
        return blob

    async def _get(self, blobs: Sequence[Blob]) -> list[bytes]:
        return [
            b"".join([_unpack(name, await self._store.get(name, hint)) for name, hint in blob])
            for blob in blobs
        ]


def _pack(data: memoryview, known: dict[str, Chunk]) -> tuple[str, bytes | None]:
    sha = _sha(data)
    return sha, None if sha in known else zstd.compress(data, -1)


def _unpack(name: str, packed: bytes | None) -> bytes:
    if packed is None:
        raise DamagedState(f"chunk {name} is missing")
    try:
        data = zstd.ZstdDecompressor().decompress(packed, CHUNK_BYTES)
    except zstd.ZstdError as error:
        raise DamagedState(f"chunk {name} does not decompress") from error
    if not name.startswith(_sha(data)):
        raise DamagedState(f"chunk {name} fails its checksum")
    return data
