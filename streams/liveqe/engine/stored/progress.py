"""A checkpoint: its head, its manifest, and a partition's state outside its shards and its ledger's pages."""

from liveqe.engine.stored.settings import OwnPolicy, Settings
from liveqe.engine.stored.strict import Stored

type Chunk = tuple[str, int]  # its name, and the store's hint
type Blob = list[Chunk]
type PartNumber = int  # large values that seldom change are parts of their own, so that they are written once


class Head(Stored):
    """Stored as a line with the SHA-256 of the JSON that follows."""

    version: int
    offset: int
    manifest: Blob


class Manifest(Stored):
    """`pages` are the ledger's, by their first row. `changes` stand for them in a checkpoint of format 1."""

    progress: list[Blob]
    shards: dict[bytes, list[Blob]]
    pages: dict[int, Blob]
    changes: list[Blob]

    def chunks(self) -> list[Chunk]:
        shards = (blob for parts in self.shards.values() for blob in parts)
        return [
            chunk for blob in (*self.progress, *shards, *self.pages.values(), *self.changes) for chunk in blob
        ]


class Inputs(Stored):
    """What has been taken from each input partition.

    `spans` has the offsets. Format 1's records name no log: `unnamed` has their highest offset and time.
    """

    spans: dict[str, list[tuple[int, int]]]
    unnamed: dict[str, tuple[int, float]]


class Staged(Stored):
    """An import that has not ended, and when its last piece came."""

    time: float
    pieces: list[bytes]


class Waiter(Stored, array_like=True, gc=False):
    """A post-edit that waits for its segment, and the ledger's row that holds it."""

    key: bytes
    serial: int
    time: float
    tenant: str | None
    owner: bytes
    mark: int


class Runs(Stored):
    runs: list[PartNumber]
    recent: list[int]


class Progress(Stored):
    offset: int  # of the next record
    inputs: Inputs
    staged: dict[str, Staged]
    settings: Settings
    clock: float
    horizon: float
    erased: dict[bytes, float]
    policies: list[tuple[str | None, OwnPolicy]]
    glossaries: list[tuple[str | None, str | None, PartNumber]]
    pages: list[tuple[int, int, float]]  # each one's first row, end and time
    index: Runs
    rows: int  # ever written
    voids: dict[bytes, int]
    waiters: list[Waiter]
    due: list[bytes]
    seen: dict[bytes, tuple[Runs, Runs, Runs]]  # sent, learned and barred, by shard
