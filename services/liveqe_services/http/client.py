"""Calls a running server, for the command line."""

import time
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

import httpx
import msgspec

from liveqe.errors import InvalidInput, Unavailable
from liveqe.events import Prediction, Segment

PATIENCE_SECONDS = 120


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
        name = quote(user, safe="").replace(".", "%2E")
        return self._call("DELETE", f"/v1/users/{name}", params={"tenant": tenant} if tenant else {})[
            "streams"
        ]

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
