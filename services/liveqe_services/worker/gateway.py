"""Journals a change or asks a question, and waits for the answer of whichever worker owns the partition."""

import asyncio
import secrets
import tempfile
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack, suppress
from typing import IO

import msgspec

from liveqe.engine import archive, journal
from liveqe.engine.names import editor_of, partition_of, shard_of
from liveqe.engine.partition import Refusal
from liveqe.engine.scores import Stream
from liveqe.engine.transfer import route
from liveqe.errors import StateError, Unavailable
from liveqe.settings import Settings
from liveqe_services.worker.backend import Backend
from liveqe_services.worker.questions import Question, Score, Streams

PIECE_BYTES = 600_000  # of an import, before base64
ASK_AGAIN_SECONDS = 2


def by_partition(sized: Sequence[tuple[journal.Arrival, int]], partitions: int) -> dict[int, list[int]]:
    """The places of the arrivals that belong to each journal partition, in order."""
    places = defaultdict(list)
    for place, (arrival, _) in enumerate(sized):
        places[partition_of(shard_of(arrival.event), partitions)].append(place)
    return places


class Gateway:
    def __init__(self, backend: Backend, timeout: float) -> None:
        self.backend, self._timeout = backend, timeout
        self._waiting: dict[str, asyncio.Future[bytes]] = {}
        self.local: dict[int, Callable[[Question], Awaitable[bytes]]] = {}  # the owners in this process

    def expects(self, request: str) -> bool:
        return request in self._waiting

    def answer(self, request: str, raw: bytes) -> bool:
        """Returns whether the request was made here."""
        future = self._waiting.get(request)
        if future and not future.done():
            future.set_result(raw)
        return future is not None

    async def submit(self, sized: Sequence[tuple[journal.Arrival, int]]) -> list[msgspec.Raw]:
        """The answer to each arrival, as JSON."""
        return await self._spread(sized, self._request)

    async def score(self, sized: Sequence[tuple[journal.Arrival, int]]) -> list[msgspec.Raw]:
        """As `submit`, for segments that are not to be kept."""
        return await self._spread(
            sized, lambda partition, record: self._request(partition, Score(record.arrivals))
        )

    async def _spread(
        self,
        sized: Sequence[tuple[journal.Arrival, int]],
        request: Callable[[int, journal.Events], Awaitable[list[msgspec.Raw]]],
    ) -> list[msgspec.Raw]:
        answers = [msgspec.Raw()] * len(sized)

        async def send(partition: int, places: list[int]) -> None:
            remaining = iter(places)
            for record in journal.pack(sized[place] for place in places):
                for answer in await request(partition, record):
                    answers[next(remaining)] = answer

        await asyncio.gather(*(send(*item) for item in by_partition(sized, self.backend.partitions).items()))
        return answers

    async def configure(self, settings: Settings) -> None:
        """They hold for all that is journalled from now on."""
        raw = journal.encode(journal.Configure(settings))
        await asyncio.gather(
            *(self.backend.append(partition, raw) for partition in range(self.backend.partitions))
        )

    async def streams(self, tenant: str | None = None) -> list[Stream]:
        """One tenant's, or without a tenant, all."""
        found = await asyncio.gather(
            *(self._request(p, Streams(tenant)) for p in range(self.backend.partitions))
        )
        return [msgspec.json.decode(stream, type=Stream) for streams in found for stream in streams]

    async def applied(self, partition: int) -> None:
        """Returns when the owner has applied all that the partition's journal holds now."""
        await self._command(partition, journal.Tick())

    async def forget(self, tenant: str | None, user: str) -> int:
        """Returns when every partition has erased the editor, with the number of streams that they had."""
        editor = editor_of(tenant, user)
        answers = await asyncio.gather(
            *(self._command(p, journal.Erase(editor)) for p in range(self.backend.partitions))
        )
        return sum(int(bytes(answer)) for answer in answers)

    async def adopt(self, file: IO[bytes]) -> int:
        """Imports an archive, once all of it has been checked. Returns the number of its shards."""
        shards = 0
        with ExitStack() as stack:
            shares = [stack.enter_context(tempfile.TemporaryFile()) for _ in range(self.backend.partitions)]
            writers = [archive.Writer(share) for share in shares]
            for unit in archive.read(file):
                shards += isinstance(unit, archive.Model)
                for partition, part in route(unit, len(shares)):
                    writers[partition].write([part])
            for partition, (share, writer) in enumerate(zip(shares, writers, strict=True)):
                writer.close()
                name, starts = secrets.token_hex(8), range(0, share.tell(), PIECE_BYTES)
                share.seek(0)
                for index, start in enumerate(starts):
                    await self._command(
                        partition, journal.Import(name, index, share.read(PIECE_BYTES), start == starts[-1])
                    )
        return shards

    async def _command(self, partition: int, record: journal.Record) -> msgspec.Raw:
        (answer,) = await self._request(partition, record)
        if bytes(answer).startswith(b"{"):
            raise StateError(
                f"{self.backend.describe(partition)}: {msgspec.json.decode(answer, type=Refusal).error}"
            )
        return answer

    async def _request(self, partition: int, record: journal.Record | Question) -> list[msgspec.Raw]:
        record.request = request = secrets.token_hex(12)
        self._waiting[request] = future = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(self._timeout):
                if isinstance(record, Question):
                    await self._ask(partition, record, future)
                else:
                    await self.backend.append(partition, journal.encode(record))
                return msgspec.json.decode(await future, type=list[msgspec.Raw])
        except TimeoutError:
            where = self.backend.describe(partition)
            raise Unavailable(
                f"no worker answered for {where} in {self._timeout:g} s; it is safe to send again"
            ) from None
        finally:
            del self._waiting[request]

    async def _ask(self, partition: int, question: Question, reply: asyncio.Future[bytes]) -> None:
        """A question is lost if its partition is between owners, so it is asked until it is answered."""
        while not reply.done():
            if partition in self.local:
                with suppress(Unavailable):
                    self.answer(question.request or "", await self.local[partition](question))
            else:
                await self.backend.ask(partition, msgspec.json.encode(question))
            if not reply.done():
                await asyncio.wait([reply], timeout=ASK_AGAIN_SECONDS)
