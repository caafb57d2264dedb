"""Bounds the request bodies that are in the server at one time."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import msgspec
from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

MAX_BODY_BYTES = 4_000_000
MAX_BATCH = 1_000
MAX_BYTES_IN_FLIGHT = 4 * MAX_BODY_BYTES
MAX_EVENTS_IN_FLIGHT = 10 * MAX_BATCH
BODY_SECONDS = 30


def overloaded() -> HTTPException:
    return HTTPException(429, "the server is busy; nothing of this request was taken", {"Retry-After": "1"})


class Admission:
    def __init__(self) -> None:
        self._bytes = self._events = 0

    @asynccontextmanager
    async def rows(self, request: Request) -> AsyncIterator[list[msgspec.Raw]]:
        """The body's rows, which count against the limits until the block ends."""
        body, rows = bytearray(), []
        try:
            await self._receive(request, body)
            rows = _split(body)
            self._events += len(rows)
            if self._events > MAX_EVENTS_IN_FLIGHT:
                raise overloaded()
            yield rows
        finally:
            self._bytes -= len(body)
            self._events -= len(rows)

    async def _receive(self, request: Request, body: bytearray) -> None:
        declared = int(request.headers.get("content-length", 0))
        try:
            async with asyncio.timeout(BODY_SECONDS):
                async for piece in request.stream():
                    body += piece
                    self._bytes += len(piece)
                    if max(declared, len(body)) > MAX_BODY_BYTES:
                        raise HTTPException(413, f"the body is over the limit of {MAX_BODY_BYTES:,} bytes")
                    if self._bytes > MAX_BYTES_IN_FLIGHT:
                        raise overloaded()
        except TimeoutError, ClientDisconnect:
            raise HTTPException(408, f"the body did not arrive in {BODY_SECONDS} s") from None


def _split(body: bytearray) -> list[msgspec.Raw]:
    try:
        rows = msgspec.json.decode(body.removeprefix(b"\xef\xbb\xbf"), type=list[msgspec.Raw])
    except (msgspec.DecodeError, RecursionError) as error:
        raise HTTPException(400, f"the body must be a JSON array of events: {error}") from None
    if len(rows) > MAX_BATCH:
        raise HTTPException(413, f"{len(rows):,} events are over the limit of {MAX_BATCH:,} for a request")
    return rows
