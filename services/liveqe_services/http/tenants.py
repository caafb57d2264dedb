"""The routes that concern a tenant as a whole: its policy, its glossaries, its memory, and erasure."""

import asyncio
from codecs import BOM_UTF8
from functools import partial
from typing import Any

import msgspec
from fastapi import FastAPI, HTTPException, Request, Response
from starlette.convertors import PathConvertor, register_url_convertor

from liveqe.engine.names import shard_of
from liveqe.engine.stored.records import Pair
from liveqe.errors import InvalidInput
from liveqe.events import MAX_NAME_CHARACTERS
from liveqe.glossary.entries import Glossary
from liveqe.settings import OwnPolicy
from liveqe_services.http.access import Access
from liveqe_services.http.admission import Admission
from liveqe_services.http.schemas import as_json, on_objects
from liveqe_services.worker.gateway import Gateway
lazy from liveqe.logs.glossary import parse_glossary

MAX_GLOSSARY_BYTES = 64_000_000
MAX_POLICY_BYTES = 100_000


class _Anything(PathConvertor):
    regex = "(?s:.+)"  # a name may hold slashes and line breaks


register_url_convertor("anything", _Anything())


def _decoded(raw: bytes, kind: Any) -> Any:
    try:
        return msgspec.json.decode(raw.removeprefix(BOM_UTF8), type=kind)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(str(error)) from error


def _checked(name: str | None) -> str | None:
    if name and len(name) > MAX_NAME_CHARACTERS:
        raise InvalidInput(f"a name is over the limit of {MAX_NAME_CHARACTERS} characters")
    return name or None


def tenant_of_request(access: Access, request: Request, named: str | None) -> str | None:
    caller, named = access.caller(request), _checked(named)
    try:
        return caller.acting_for(named)
    except InvalidInput as error:
        raise HTTPException(403, str(error)) from None


def add_tenant_routes(app: FastAPI, gateway: Gateway, access: Access, admission: Admission) -> None:
    acting_for = partial(tenant_of_request, access)

    @app.get("/v1/policy", openapi_extra=on_objects(gives=OwnPolicy))
    async def read_policy(request: Request, tenant: str | None = None) -> Response:
        """The risk, the limits, the audit share and the overrides that are in force for a tenant."""
        return as_json(await gateway.policy(acting_for(request, tenant)))

    @app.put("/v1/policy", openapi_extra=on_objects(OwnPolicy, OwnPolicy))
    async def change_policy(request: Request, tenant: str | None = None) -> Response:
        """Changes the fields that the body names. A null gives a field back to the server's settings."""
        tenant = acting_for(request, tenant)
        async with admission.body(request, tenant, MAX_POLICY_BYTES) as body:
            changes = _decoded(body, OwnPolicy)
            if any(override.tenant not in (None, tenant) for override in changes.overrides or ()):
                raise HTTPException(403, "an override names another tenant")
            await gateway.set_policy(tenant, changes, list(_decoded(body, dict)))
        return as_json(await gateway.policy(tenant))

    @app.put("/v1/glossary", openapi_extra=on_objects(Glossary))
    async def set_glossary(
        request: Request, tenant: str | None = None, domain: str | None = None
    ) -> Response:
        """Replaces a tenant's glossary, or one domain's. The body is a TBX, xlsx or CSV file, or JSON."""
        tenant, domain = acting_for(request, tenant), _checked(domain)
        async with admission.body(request, tenant, MAX_GLOSSARY_BYTES) as body:
            glossary = await asyncio.to_thread(parse_glossary, body)
            entries = await gateway.set_glossary(tenant, domain, glossary)
        return as_json(
            {"tenant": tenant, "domain": domain, "entries": entries, "languages": glossary.languages()}
        )

    @app.post("/v1/memory", openapi_extra=on_objects(Pair, many=True))
    async def study(request: Request, tenant: str | None = None) -> Response:
        """Teaches pairs from a translation memory. They count as no post-edit."""
        tenant, pairs, errors = acting_for(request, tenant), {}, {}
        async with admission.rows(request, tenant) as rows:
            for place, row in enumerate(rows):
                try:
                    pair = _decoded(row, Pair)
                    pair.tenant = access.caller(request).acting_for(pair.tenant or tenant)
                    shard_of(pair)
                    pairs[place] = pair
                except InvalidInput as error:
                    errors[place] = str(error)
            answers = await gateway.study(list(pairs.values()))
        errors |= {place: answer for place, answer in zip(pairs, answers, strict=True) if answer}
        listed = [{"row": place, "error": errors[place]} for place in sorted(errors)]
        return as_json({"learned": len(rows) - len(errors), "errors": listed})

    @app.delete("/v1/users/{user:anything}", openapi_extra=on_objects())
    async def erase_user(request: Request, user: str, tenant: str | None = None) -> Response:
        """Erases an editor from every shard of one tenant, and answers when all have done so."""
        tenant = acting_for(request, tenant)
        return as_json({"erased": user, "tenant": tenant, "streams": await gateway.forget(tenant, user)})

    @app.delete("/v1/tenants/{tenant:anything}", openapi_extra=on_objects())
    async def erase_tenant(request: Request, tenant: str) -> Response:
        """Erases all that a tenant has, and answers when every partition has done so."""
        acting_for(request, tenant)
        return as_json({"erased": tenant, "shards": await gateway.forget_tenant(tenant)})
