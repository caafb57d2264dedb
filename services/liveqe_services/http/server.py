"""Serves the API inside the worker's event loop."""

import asyncio
import socket
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import uvicorn
from fastapi import FastAPI
from fastapi.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from liveqe.errors import InvalidInput, Unavailable
from liveqe_services.http.access import Access
from liveqe_services.http.connections import Connection, room_for_connections


class _Server(uvicorn.Server):
    def capture_signals(self) -> Any:
        return nullcontext()  # the worker stops its parts in order


def listen(address: str, access: Access) -> socket.socket:
    try:
        parts = urlsplit(f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or port is None:
        raise InvalidInput(f"{address!r} is not HOST:PORT, such as 127.0.0.1:8080")
    access.check_address(host)
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise Unavailable(f"cannot listen on {address}: {error.strerror}") from error


def _answering(app: FastAPI) -> ASGIApp:
    """A request that outlasts the shutdown's patience gets a 503, in place of a 500 and a traceback."""

    async def call(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await app(scope, receive, send)
        except asyncio.CancelledError:
            refusal = {"error": "the server is stopping; it is safe to send again"}
            with suppress(RuntimeError):  # an answer has begun
                await JSONResponse(refusal, 503, {"Retry-After": "1"})(scope, receive, send)

    return call


class Http:
    def __init__(self, app: FastAPI, listener: socket.socket) -> None:
        config = uvicorn.Config(
            _answering(app),
            log_config=None,
            access_log=False,
            lifespan="off",
            proxy_headers=False,
            http=partial(Connection, room_for_connections(), {}),  # type: ignore[arg-type]
            ws="none",
            timeout_graceful_shutdown=10,
        )
        self._server = _Server(config)
        self._task = asyncio.create_task(self._server.serve([listener]))

    async def aclose(self) -> None:
        """Takes no new request, and answers those under way."""
        self._server.should_exit = True
        await self._task
