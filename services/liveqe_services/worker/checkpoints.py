"""Writes a partition's snapshots to a `Store`, restores the newest whole one, and collects the old.

A manifest lists a checkpoint's chunks, and a small head, written last, names the manifest. A chunk that the
checkpoint before has is not written again. The ledger's pages are read back only when an event needs them.
"""

import logging
import time
from collections.abc import Iterable

import msgspec

from liveqe.engine import snapshots
from liveqe.engine.join.ledger import Ledger
from liveqe.engine.join.pages import Page
from liveqe.engine.partition import Partition
from liveqe.engine.stored.progress import Blob, Head, Manifest
from liveqe.engine.stored.reading import read, version_of
from liveqe.engine.stored.shard import load_shard
from liveqe.engine.stored.strict import VERSION
from liveqe.errors import DamagedState, StateError
from liveqe_services.worker.backend import Backend
from liveqe_services.worker.chunks import CHUNK_BYTES, Chunks, sha

KEPT = 3  # checkpoints
NEWEST_PAGES = 8  # are read at once, since post-edits will soon ask for them

log = logging.getLogger(__name__)


def _open_head(raw: bytes) -> Head:
    checksum, _, body = raw.partition(b"\n")
    if checksum != sha(body).encode():
        raise DamagedState("its head fails its checksum")
    return read("head", body, version_of(body, "a checkpoint"))


class Checkpoints:
    def __init__(self, backend: Backend, partition: int) -> None:
        self._backend, self._partition, self._where = backend, partition, backend.describe(partition)
        self._chunks, self._store = Chunks(store := backend.store(partition)), store
        self._pages = Chunks(backend.store(partition))  # reads while the other writes
        self._manifest = Manifest([], {}, {}, [])
        self._progress: list[bytes] = []  # the parts that the manifest's `progress` holds
        self._scanned, self._started = False, time.time()
        self.journal_end = 0  # at the last restore

    async def restore(self, from_journal: bool = False, whole: bool = False) -> Partition:
        """The newest checkpoint that is sound, or a blank partition if the journal is whole.

        `whole` reads, and so checks, all pages.
        """
        heads, damaged = ({}, []) if from_journal else await self._heads()
        partition, self._manifest, self._progress = Partition(), Manifest([], {}, {}, []), []
        for name, head in heads.items():
            try:
                partition = await self._load(head, whole)
                break
            except DamagedState as error:
                damaged.append(name)
                log.warning(
                    "%s: checkpoint %s is damaged (%s); trying the one before", self._where, name, error
                )
        first, end = await self._backend.bounds(self._partition)
        offset, self.journal_end = partition.offset, end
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

    async def fetch(self, ledger: Ledger, pages: Iterable[Page], manifest: Manifest | None = None) -> None:
        for page in pages:
            if page.absent:
                ledger.fill(page, await self._pages.get((manifest or self._manifest).pages[page.first]))

    def large_bytes(self, shards: Iterable[bytes]) -> int:
        """About how much the large parts of some shards took in the last checkpoint."""
        blobs = (blob for name in shards for blob in self._manifest.shards.get(name, ()))
        return CHUNK_BYTES * sum(len(blob) for blob in blobs if len(blob) > 1)

    async def write(self, snapshot: snapshots.Snapshot) -> None:
        last, put = self._manifest, self._chunks.put
        known = {name.partition(".")[0]: (name, hint) for name, hint in last.chunks()}
        same: dict[int, Blob] = dict(zip(map(id, self._progress), last.progress, strict=True))
        manifest = Manifest([], {}, {}, [])
        for page in snapshot.pages:
            manifest.pages[page.first] = last.pages.get(page.first) or await put(page.data(), known)
        for name, parts in snapshot.shards.items():
            manifest.shards[name] = [await put(part, known) for part in parts] if parts else last.shards[name]
        manifest.progress = [same.get(id(part)) or await put(part, known) for part in snapshot.progress]
        head = Head(VERSION, snapshot.offset, await put(msgspec.msgpack.encode(manifest), {}))
        body = msgspec.json.encode(head)
        await self._store.put_head(f"{head.offset:020}.{time.time_ns()}", sha(body).encode() + b"\n" + body)
        self._manifest, self._progress = manifest, snapshot.progress

    async def collect(self) -> None:
        """Deletes all but the newest heads, and the chunks that none has needed for the grace period."""
        now, grace, chunks = time.time(), self._backend.grace, self._chunks
        if not self._scanned and now - self._started >= grace:
            chunks.written, self._scanned = await self._store.chunks() | chunks.written, True
        heads, damaged = await self._heads()
        kept, needed = list(heads.values())[:KEPT], {name for name, _ in self._manifest.chunks()}
        for head in kept:
            try:
                needed.update(name for name, _ in head.manifest + (await self._read_manifest(head)).chunks())
            except DamagedState:
                continue
        unused = [
            name for name, written in chunks.written.items() if name not in needed and written + grace <= now
        ]
        await self._store.delete(
            [*heads][KEPT:] + damaged, unused, kept[-1].offset if len(kept) == KEPT else 0
        )
        for name in unused:
            del chunks.written[name]

    async def aclose(self) -> None:
        await self._store.aclose()
        await self._pages.store.aclose()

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
        return read("manifest", await self._chunks.get(head.manifest), head.version)

    async def _load(self, head: Head, whole: bool) -> Partition:
        manifest, get = await self._read_manifest(head), self._chunks.get
        progress = [await get(blob) for blob in manifest.progress]
        partition = snapshots.restore(progress, head.version)
        engine, ledger = partition.engine, partition.engine.join.ledger
        for name, parts in manifest.shards.items():
            engine.shards[name] = load_shard([await get(blob) for blob in parts])
        await self.fetch(ledger, ledger.pages if whole else ledger.pages[-NEWEST_PAGES:], manifest)
        if manifest.changes:
            changes = snapshots.Changes(engine)
            for blob in manifest.changes:
                changes.repeat(await get(blob))
            changes.finish()
        if head.version < VERSION:
            engine.shards.changed.update(engine.shards)
        self._manifest, self._progress = manifest, progress
        return partition
