"""Data in a `Store`, cut into chunks that are each named by their SHA-256, and compressed."""

import asyncio
import hashlib
import secrets
import time
from compression import zstd

from liveqe.codec import Part
from liveqe.engine.stored.progress import Blob, Chunk
from liveqe.errors import DamagedState
from liveqe_services.worker.backend import Store

CHUNK_BYTES = 800_000


def sha(data: Part) -> str:
    return hashlib.sha256(data).hexdigest()


class Chunks:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.written: dict[str, float] = {}  # when

    async def put(self, data: Part, known: dict[str, Chunk]) -> Blob:
        """A chunk that is `known`, by its SHA-256, is not written again.

        A new chunk's name ends in a random tag, so a former owner's collection can never hit it.
        """
        blob, view = [], memoryview(data)
        for start in range(0, len(view), CHUNK_BYTES):
            checksum, packed = await asyncio.to_thread(_pack, view[start : start + CHUNK_BYTES], known)
            if packed:
                name = f"{checksum}.{secrets.token_hex(4)}"
                self.written[name] = time.time()
                known[checksum] = name, await self.store.put(name, packed)
            blob.append(known[checksum])
        return blob

    async def get(self, blob: Blob) -> bytes:
        return b"".join([_unpack(name, await self.store.get(name, hint)) for name, hint in blob])


def _pack(data: memoryview, known: dict[str, Chunk]) -> tuple[str, bytes | None]:
    checksum = sha(data)
    return checksum, None if checksum in known else zstd.compress(data, -1)


def _unpack(name: str, packed: bytes | None) -> bytes:
    if packed is None:
        raise DamagedState(f"chunk {name} is missing")
    try:
        data = zstd.ZstdDecompressor().decompress(packed, CHUNK_BYTES)
    except zstd.ZstdError as error:
        raise DamagedState(f"chunk {name} does not decompress") from error
    if not name.startswith(sha(data)):
        raise DamagedState(f"chunk {name} fails its checksum")
    return data
