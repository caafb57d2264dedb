"""What a worker needs from Kafka, or from a data folder."""

from collections.abc import AsyncGenerator, Sequence
from typing import NamedTuple, Protocol

from liveqe.engine.engine import Output


class Entry(NamedTuple):
    """A journal record, and when it was appended, in seconds."""

    offset: int
    time: float
    raw: bytes


class Store(Protocol):
    """One partition's checkpoints: large chunks, and the small heads that name them. Writes are durable."""

    async def put(self, name: str, data: bytes) -> int:
        """Returns a hint for `get`."""

    async def get(self, name: str, hint: int) -> bytes | None: ...

    async def chunks(self) -> dict[str, float]:
        """When each was written. It may take long."""

    async def put_head(self, name: str, data: bytes) -> None: ...

    async def heads(self) -> dict[str, bytes]: ...

    async def delete(self, heads: Sequence[str], chunks: Sequence[str], needed_from: int) -> None:
        """No checkpoint that is left needs the journal below `needed_from`."""

    async def aclose(self) -> None: ...


class Backend(Protocol):
    partitions: int
    grace: float  # the seconds that an unused chunk is left for, in case a former owner is still writing

    def describe(self, partition: int) -> str: ...

    def store(self, partition: int) -> Store: ...

    async def snapshots(self, create: bool) -> Store | None:
        """Where the live encoder's snapshots are kept, if that has been made."""

    async def append(self, partition: int, raw: bytes) -> None:
        """Returns once the record is durable."""

    async def bounds(self, partition: int) -> tuple[int, int]:
        """The journal's first offset, and the one after its last."""

    def follow(self, partition: int, offset: int) -> AsyncGenerator[tuple[list[Entry], int]]:
        """For ever: the next records, and the journal's end."""

    async def publish(self, outputs: Sequence[Output], replies: Sequence[tuple[str, bytes]]) -> None:
        """Returns once all are delivered."""

    async def ask(self, partition: int, raw: bytes) -> None:
        """Carries a question to whoever owns the partition, past the journal. It may get lost."""

    def questions(self) -> AsyncGenerator[tuple[int, bytes]]:
        """For ever: the partition and the bytes of each question that anyone asks from now on."""
