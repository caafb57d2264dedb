"""The live encoder's snapshots, where every worker can read them. The engine needs none of them."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field

import msgspec

from liveqe.engine.material import Standing
from liveqe.engine.names import ShardName
from liveqe.engine.stored.progress import Blob
from liveqe.errors import StateError
from liveqe_services.worker.backend import Backend, Store
from liveqe_services.worker.chunks import Chunks

ORPHAN_SECONDS = 3_600  # after which a chunk that no card names will never be named


class _Head(msgspec.Struct, forbid_unknown_fields=True):
    shard: ShardName
    number: int

    @property
    def key(self) -> str:
        return msgspec.json.encode((self.shard, self.number, getattr(self, "name", None))).decode()


class Card(_Head, tag="snapshot 1"):
    """`encoder` is a fingerprint. The trainer still owed `behind` rows. The losses are those of the trial."""

    name: str
    encoder: str
    standing: Standing
    behind: int
    loss: float
    former_loss: float
    time: float
    blob: Blob = []


class Hold(_Head, tag="hold 1"):
    """An operator's rollback: no later snapshot serves, and the shard is not trained."""


@dataclass
class Versions:
    """One shard's, the oldest first."""

    cards: list[Card] = field(default_factory=list)
    holds: list[Hold] = field(default_factory=list)

    def serving(self, encoder: str | None = None) -> Card | None:
        allowed = (card for card in self.cards if not self.holds or card.number <= self.holds[0].number)
        return next((card for card in reversed(list(allowed)) if encoder in (None, card.encoder)), None)


class Shelf:
    def __init__(self, store: Store) -> None:
        self._store, self._reading = store, asyncio.Lock()

    async def contents(self) -> defaultdict[ShardName, Versions]:
        try:
            heads = [
                msgspec.json.decode(raw, type=Card | Hold) for raw in (await self._store.heads()).values()
            ]
        except msgspec.DecodeError as error:
            raise StateError(f"an encoder snapshot is damaged, or of a later release: {error}") from error
        found: defaultdict[ShardName, Versions] = defaultdict(Versions)
        for head in sorted(heads, key=lambda head: (head.number, head.key)):
            versions = found[head.shard]
            versions.cards.append(head) if isinstance(head, Card) else versions.holds.append(head)
        return found

    async def put(self, head: Card | Hold, data: bytes = b"") -> None:
        if isinstance(head, Card):
            head.blob = await Chunks(self._store).put(data, {})
        await self._store.put_head(head.key, msgspec.json.encode(head))

    async def data(self, card: Card) -> bytes:
        async with self._reading:
            return await Chunks(self._store).get(card.blob)

    async def remove(self, heads: Iterable[Card | Hold]) -> None:
        if heads := list(heads):
            chunks = [name for head in heads if isinstance(head, Card) for name, _ in head.blob]
            async with self._reading:
                await self._store.delete([head.key for head in heads], chunks, 0)

    async def erase(self, name: bytes, tenant: str | None = None) -> None:
        """Removes every snapshot that an editor or a tenant may have taught, and a `tenant`'s holds."""
        for (owner, *_), versions in (await self.contents()).items():
            await self.remove(card for card in versions.cards if name.hex() in card.standing.erased)
            await self.remove(versions.holds if tenant and owner == tenant else ())

    async def collect(self) -> None:
        """Removes what a worker left when it died in the middle of a snapshot."""
        async with self._reading:
            old = {
                name for name, at in (await self._store.chunks()).items() if at < time.time() - ORPHAN_SECONDS
            }
            cards = (card for versions in (await self.contents()).values() for card in versions.cards)
            if orphans := old - {name for card in cards for name, _ in card.blob}:
                await self._store.delete([], sorted(orphans), 0)


@asynccontextmanager
async def open_shelf(backend: Backend, create: bool = False) -> AsyncIterator[Shelf | None]:
    """None if the service has never had a live encoder."""
    if store := await backend.snapshots(create):
        async with aclosing(store):
            yield Shelf(store)
    else:
        yield None
