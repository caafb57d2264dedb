"""Serves the page at `/`. It holds no data, and calls the API like any client."""

from importlib.resources import files

from fastapi import FastAPI, Response

_FILES = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; form-action 'none'; frame-ancestors 'none'"
}


def add_page(app: FastAPI) -> None:
    for path, (name, kind) in _FILES.items():
        content = (files(__package__) / "page" / name).read_bytes()
        response = Response(content, headers=_HEADERS, media_type=kind)
        app.router.add_route(path, response, ["GET"], include_in_schema=False)  # type: ignore[arg-type]
