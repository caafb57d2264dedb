"""Calls a running server, for the command line."""

import time
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

import httpx
import msgspec

from liveqe.errors import InvalidInput, Unavailable
from liveqe.events import Prediction, Segment
lazy from liveqe.engine.stored.records import Pair
lazy from liveqe.glossary.entries import Glossary

PATIENCE_SECONDS = 120


def _in_path(name: str) -> str:
    return quote(name, safe="").replace(".", "%2E")


def _given(**parameters: str | None) -> dict[str, str]:
    return {name: value for name, value in parameters.items() if value}


class ApiClient:
    def __init__(self, url: str, token: str | None) -> None:
        headers = {"Content-Type": "application/json"} | (
            {"Authorization": f"Bearer {token}"} if token else {}
        )
        self._url = url if "://" in url else f"http://{url}"
        self._http = httpx.Client(headers=headers, timeout=PATIENCE_SECONDS)

    def post(self, kind: str, events: Sequence[object]) -> list[dict[str, Any]]:
        return self._call("POST", f"/v1/{kind}", content=msgspec.json.encode(events))

    def score(self, segments: Sequence[Segment]) -> list[Prediction | str]:
        """A prediction for each segment of one request, or why there is none. The server keeps nothing."""
        return [row.get("error") or msgspec.convert(row, Prediction) for row in self.post("score", segments)]

    def forget(self, tenant: str | None, user: str) -> int:
        return self._call("DELETE", f"/v1/users/{_in_path(user)}", params=_given(tenant=tenant))["streams"]

    def forget_tenant(self, tenant: str) -> int:
        """Returns the number of shards that it had."""
        return self._call("DELETE", f"/v1/tenants/{_in_path(tenant)}")["shards"]

    def set_glossary(self, tenant: str | None, domain: str | None, glossary: Glossary) -> int:
        """Returns the number of its entries."""
        body, where = msgspec.json.encode(glossary), _given(tenant=tenant, domain=domain)
        return self._call("PUT", "/v1/glossary", params=where, content=body)["entries"]

    def study(self, tenant: str | None, pairs: Sequence[Pair]) -> dict[str, Any]:
        """One request of a translation memory. The answer has `learned`, and `errors` by `row`."""
        return self._call(
            "POST", "/v1/memory", params=_given(tenant=tenant), content=msgspec.json.encode(pairs)
        )

    def _call(self, method: str, path: str, **options: Any) -> Any:
        """Waits out overload and failover, since every request is safe to repeat."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                response = self._http.request(method, self._url.rstrip("/") + path, **options)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                raise Unavailable(f"{self._url}: {error}") from error
            if response.is_success:
                return msgspec.json.decode(response.content)
            if response.status_code not in (429, 503) or time.monotonic() > deadline:
                raise InvalidInput(f"{self._url} answered {response.status_code}: {response.text[:300]}")
            time.sleep(1)
