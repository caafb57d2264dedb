"""Ends connections that are idle or slow, which uvicorn would keep for ever."""

import asyncio
import resource
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

IDLE_SECONDS = 10  # to send a request's head, or to take any more of an answer
MAX_HEAD_BYTES = 65_536
MAX_CONNECTIONS = 4_096


def room_for_connections() -> int:
    """Raises the limit on open files, often 1,024 or 256, and leaves half of it to the state and Kafka."""
    files, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= files < 2 * MAX_CONNECTIONS:
        files = 2 * MAX_CONNECTIONS if most < 0 else min(most, 2 * MAX_CONNECTIONS)
        resource.setrlimit(resource.RLIMIT_NOFILE, (files, most))
    return MAX_CONNECTIONS if files < 0 else min(MAX_CONNECTIONS, files // 2)


class Connection(HttpToolsProtocol):
    """When there is no room, the connection that has kept the server waiting longest gives way."""

    def __init__(self, room: int, waited_for: dict[Connection, None], **options: Any) -> None:
        super().__init__(**options)
        self._room, self._waited_for = room, waited_for
        self._timer: asyncio.TimerHandle | None = None
        self._head_bytes = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._wait()
        if len(self.connections) > self._room:
            next(iter(self._waited_for))._end()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._waited_for.pop(self, None)
        if self._timer:
            self._timer.cancel()

    def data_received(self, data: bytes | memoryview) -> None:
        self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes > MAX_HEAD_BYTES:
            self._end()

    def on_body(self, body: bytes) -> None:
        super().on_body(body)
        self._head_bytes = 0

    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        self._head_bytes = 0

    def on_message_complete(self) -> None:
        super().on_message_complete()
        if self._serving:
            self._waited_for.pop(self, None)

    def on_response_complete(self) -> None:
        super().on_response_complete()
        if self in self.connections:
            self._wait()

    @property
    def _serving(self) -> bool:
        return self.cycle is not None and not self.cycle.response_complete

    def _wait(self) -> None:
        self._waited_for.pop(self, None)
        self._waited_for[self] = None
        self._check_later()

    def _check_later(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self.loop.call_later(IDLE_SECONDS, self._check, self.transport.get_write_buffer_size())

    def _check(self, unsent_before: int) -> None:
        unsent = self.transport.get_write_buffer_size()
        if unsent != unsent_before if unsent else self._serving:
            self._check_later()
        else:
            self._end()

    def _end(self) -> None:
        self._waited_for.pop(self, None)
        self.connections.discard(self)
        self.transport.abort()
