"""The API's bodies in OpenAPI's terms, generated from the types that read and write them."""

from typing import Any

import msgspec
from fastapi import Response

from liveqe.engine.engine import Ignored, Pending
from liveqe.engine.overview import Day, Group, Preview
from liveqe.engine.partition import Refusal
from liveqe.engine.scores import Stream
from liveqe.engine.stored.records import Pair
from liveqe.events import Label, PostEdit, Prediction, Segment
from liveqe.glossary.entries import Glossary
from liveqe.glossary.proposals import Proposal
from liveqe.settings import OwnPolicy

_TYPES = (
    Segment,
    PostEdit,
    Prediction,
    Label,
    Pending,
    Ignored,
    Refusal,
    Stream,
    OwnPolicy,
    Pair,
    Glossary,
    Group,
    Day,
    Preview,
    Proposal,
)
_REFERENCE = "#/components/schemas/{name}"
COMPONENTS = {
    "schemas": msgspec.json.schema_components(_TYPES, ref_template=_REFERENCE)[1],
    "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
}


def as_json(content: object, status: int = 200, headers: Any = None) -> Response:
    return Response(msgspec.json.encode(content), status, headers, "application/json")


def _one(kind: type) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": {"$ref": _REFERENCE.format(name=kind.__name__)}}}}


def _array_of(*kinds: type) -> dict[str, Any]:
    items = [{"$ref": _REFERENCE.format(name=kind.__name__)} for kind in kinds]
    return {"content": {"application/json": {"schema": {"type": "array", "items": {"anyOf": items}}}}}


def operation(takes: type | None, *gives: type) -> dict[str, Any]:
    """An operation that takes an array of one type, and gives an array of others."""
    body = {"requestBody": {"required": True, **_array_of(takes)}} if takes else {}
    return {**body, "responses": {"200": _array_of(*gives)}, "security": [{"token": []}, {}]}


def on_objects(takes: type | None = None, gives: type | None = None, many: bool = False) -> dict[str, Any]:
    """An operation that takes one object, or `many`, and gives one."""
    body = {"requestBody": {"required": True, **(_array_of if many else _one)(takes)}} if takes else {}
    return {**body, "responses": {"200": _one(gives) if gives else {}}, "security": [{"token": []}, {}]}
