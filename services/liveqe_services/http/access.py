"""Who may call the API, and for which tenant."""

import hashlib
import ipaddress
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from fastapi import HTTPException, Request

from liveqe.errors import InvalidInput

MIN_TOKEN_CHARACTERS = 16


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


@dataclass(frozen=True)
class Caller:
    """The operator has no tenant, and may act for any."""

    tenant: str | None = None

    def acting_for(self, named: str | None) -> str | None:
        if self.tenant and named and named != self.tenant:
            raise InvalidInput("the token belongs to another tenant")
        return self.tenant or named


class Access:
    """With tokens, every caller needs one. Without, only programs on this machine are served."""

    def __init__(self, operator_tokens: Sequence[str], tenant_tokens: Sequence[str]) -> None:
        self._callers: dict[bytes, Caller] = {}
        for token in operator_tokens:
            self._add(token, Caller())
        for binding in tenant_tokens:
            tenant, _, token = binding.partition("=")
            if not tenant or not token:
                raise InvalidInput("a tenant's token is given as TENANT=TOKEN")
            self._add(token, Caller(tenant))

    def check_address(self, host: str) -> None:
        if not self._callers and not is_loopback(host):
            raise InvalidInput(
                f"listening on {host} needs API tokens: set LIVEQE_TOKEN or LIVEQE_TENANT_TOKEN"
            )

    def caller(self, request: Request) -> Caller:
        if not self._callers:
            _refuse_other_sites(request)
            return Caller()
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        caller = self._callers.get(_hash(token.strip())) if scheme.lower() == "bearer" else None
        if caller is None:
            raise HTTPException(
                401, "send a valid token as `Authorization: Bearer TOKEN`", {"WWW-Authenticate": "Bearer"}
            )
        return caller

    def _add(self, token: str, caller: Caller) -> None:
        if len(token) < MIN_TOKEN_CHARACTERS or not token.isascii():
            raise InvalidInput(f"a token needs {MIN_TOKEN_CHARACTERS} ASCII characters or more")
        if self._callers.setdefault(_hash(token), caller) != caller:
            raise InvalidInput("one token is bound to two callers")


def _hash(token: str) -> bytes:
    """Looking up a hash tells a timer nothing about the token."""
    return hashlib.sha256(token.encode()).digest()


def _refuse_other_sites(request: Request) -> None:
    """A page can aim a browser at loopback directly, or by a name of its own that it points here."""
    host = request.headers.get("host", "")
    try:
        local = is_loopback(urlsplit(f"//{host}").hostname)
    except ValueError:
        local = False
    if not local or request.headers.get("origin", f"http://{host}") != f"http://{host}":
        raise HTTPException(403, "without tokens, the server answers only programs on its own machine")
