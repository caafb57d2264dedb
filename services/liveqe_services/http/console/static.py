"""Serves the console's files and the API's reference. They hold no data, so they need no token."""

from functools import cache
from importlib.resources import files
from pathlib import PurePath

from fastapi import FastAPI, Response

lazy from liveqe.pages.render import render

_KINDS = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_SOURCES = "default-src 'self'; img-src data:; form-action 'none'; frame-ancestors 'none'"
_HEADERS = {
    "Content-Security-Policy": _SOURCES,
    "Cache-Control": "no-cache",
}


def add_pages(app: FastAPI) -> None:
    for file in *(files(__package__) / "page").iterdir(), files("liveqe.pages") / "style.css":
        response = Response(
            file.read_bytes(), headers=_HEADERS, media_type=_KINDS[PurePath(file.name).suffix]
        )
        path = "/" if file.name == "index.html" else f"/console/{file.name}"
        app.router.add_route(path, response, ["GET"], include_in_schema=False)  # type: ignore[arg-type]

    @cache
    def reference() -> str:
        return render("liveqe_services.http.reference", app.openapi())

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        return Response(reference(), media_type="text/html")
