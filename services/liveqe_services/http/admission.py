"""Bounds what each tenant has in the server at one time, so that one tenant's burst refuses no other."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import msgspec
from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from liveqe_services.http.turns import Turns

MAX_BODY_BYTES = 4_000_000
MAX_BATCH = 1_000
TENANT_BYTES = 4 * MAX_BODY_BYTES
TENANT_EVENTS = 10 * MAX_BATCH
SHARES = 8  # the server holds as much as this many tenants may
FREE_BYTES = 64_000  # a body is not refused before this much has come, since it may yet name a quiet tenant
BODY_SECONDS = 30

# What Python and JavaScript write but JSON forbids, and harmless text of the same length.
_MASKS = (rb"\ud", rb"\u0"), (rb"\uD", rb"\u0"), (b"NaN", b"111"), (b"Infinity", b"11111111")


def overloaded() -> HTTPException:
    return HTTPException(429, "the server is busy; nothing of this request was taken", {"Retry-After": "1"})


class _Budget:
    def __init__(self, limit: int) -> None:
        self._limit, self._total = limit, 0
        self._held: Counter[str | None] = Counter()

    def exceeded(self, tenant: str | None, amount: int = 0) -> bool:
        return self._held[tenant] + amount > self._limit or self._total + amount > SHARES * self._limit

    def add(self, tenant: str | None, amount: int) -> None:
        self._total += amount
        self._held[tenant] += amount
        if not self._held[tenant]:
            del self._held[tenant]

    @contextmanager
    def holding(self, tenant: str | None, amount: int) -> Iterator[None]:
        """A tenant's first request is let in whatever its size, unless the whole server is full."""
        if self.exceeded(tenant, amount if self._held[tenant] else 0):
            raise overloaded()
        self.add(tenant, amount)
        try:
            yield
        finally:
            self.add(tenant, -amount)


class _Named(msgspec.Struct):
    tenant: str | None = None


class Admission:
    """`tenant` is the token's. The operator's requests count for the tenant that their first row names."""

    def __init__(self) -> None:
        self._arriving, self._bytes = _Budget(TENANT_BYTES), _Budget(TENANT_BYTES)
        self._events = _Budget(TENANT_EVENTS)
        self.in_turns = Turns().take

    @asynccontextmanager
    async def body(
        self, request: Request, tenant: str | None, limit: int = MAX_BODY_BYTES
    ) -> AsyncIterator[bytes]:
        """The body, which counts against the tenant's limits until the block ends."""
        body = await self._receive(request, tenant, limit)
        with self._bytes.holding(tenant, len(body)):
            yield body

    @asynccontextmanager
    async def rows(self, request: Request, tenant: str | None = None) -> AsyncIterator[list[bytes]]:
        """Likewise, the rows of a JSON array."""
        rows = _split(await self._receive(request, tenant, MAX_BODY_BYTES))
        tenant = tenant or _first_tenant(rows)
        with self._bytes.holding(tenant, sum(map(len, rows))), self._events.holding(tenant, len(rows)):
            yield rows

    async def _receive(self, request: Request, tenant: str | None, limit: int) -> bytes:
        declared, body = int(request.headers.get("content-length", 0)), bytearray()
        try:
            async with asyncio.timeout(BODY_SECONDS):
                async for piece in request.stream():
                    body += piece
                    self._arriving.add(tenant, len(piece))
                    if max(declared, len(body)) > limit:
                        raise HTTPException(413, f"the body is over the limit of {limit:,} bytes")
                    over_limit = max(0, limit - MAX_BODY_BYTES)  # a route may allow one larger body
                    if len(body) > FREE_BYTES and self._arriving.exceeded(tenant, -over_limit):
                        raise overloaded()
        except TimeoutError, ClientDisconnect:
            raise HTTPException(408, f"the body did not arrive in {BODY_SECONDS} s") from None
        finally:
            self._arriving.add(tenant, -len(body))
        return bytes(body)


def _split(body: bytes) -> list[bytes]:
    """Finds the rows in a masked copy, so that a lone surrogate or a NaN is the fault of its row alone."""
    body = masked = body.removeprefix(b"\xef\xbb\xbf")
    for forbidden, harmless in _MASKS:
        masked = masked.replace(forbidden, harmless)
    try:
        found = msgspec.json.decode(masked, type=list[msgspec.Raw])
    except (msgspec.DecodeError, RecursionError) as error:
        raise HTTPException(400, f"the body must be a JSON array of events: {error}") from None
    if len(found) > MAX_BATCH:
        raise HTTPException(413, f"{len(found):,} events are over the limit of {MAX_BATCH:,} for a request")
    rows, end = [], 0
    for row in found:
        start = masked.index(row, end)
        end = start + len(row)
        rows.append(body[start:end])
    return rows


def _first_tenant(rows: list[bytes]) -> str | None:
    for row in rows:
        try:
            return msgspec.json.decode(row, type=_Named).tenant or None
        except ValueError, RecursionError:
            continue
    return None
