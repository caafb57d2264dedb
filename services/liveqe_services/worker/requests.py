"""Journals a change or asks a question, and waits for the answer of whichever worker owns the partition."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress

import msgspec

from liveqe.engine import journal
from liveqe.errors import Unavailable
from liveqe_services.worker.backend import Backend
from liveqe_services.worker.questions import Question

ASK_AGAIN_SECONDS = 2

Request = journal.Record | Question


class Requests:
    def __init__(self, backend: Backend, timeout: float) -> None:
        self.backend, self._timeout = backend, timeout
        self.local: dict[int, Callable[[Question], Awaitable[bytes]]] = {}  # the owners in this process
        self._waiting: dict[str, asyncio.Future[bytes]] = {}

    def expects(self, request: str) -> bool:
        return request in self._waiting

    def answer(self, request: str, raw: bytes) -> bool:
        """Returns whether the request was made here."""
        future = self._waiting.get(request)
        if future and not future.done():
            future.set_result(raw)
        return future is not None

    async def request(self, partition: int, request: Request) -> list[msgspec.Raw]:
        name = secrets.token_hex(12)
        request = msgspec.structs.replace(request, request=name)
        self._waiting[name] = reply = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(self._timeout):
                if isinstance(request, Question):
                    await self._ask(partition, request, reply)
                else:
                    await self.backend.append(partition, journal.encode(request))
                return msgspec.json.decode(await reply, type=list[msgspec.Raw])
        except TimeoutError:
            where = self.backend.describe(partition)
            raise Unavailable(
                f"no worker answered for {where} in {self._timeout:g} s; it is safe to send again"
            ) from None
        finally:
            del self._waiting[name]

    async def _ask(self, partition: int, question: Question, reply: asyncio.Future[bytes]) -> None:
        """A question is lost if its partition is between owners, so it is asked until it is answered."""
        while not reply.done():
            if partition in self.local:
                with suppress(Unavailable):
                    self.answer(question.request or "", await self.local[partition](question))
            else:
                await self.backend.ask(partition, msgspec.json.encode(question))
            if not reply.done():
                await asyncio.wait([reply], timeout=0.1 if partition in self.local else ASK_AGAIN_SECONDS)
