"""The routes that the console reads its figures from. None changes anything."""

import asyncio
from functools import partial

import msgspec
from fastapi import FastAPI, Request, Response

from liveqe.engine.names import partition_of, shard_named, shard_of
from liveqe.engine.overview import Day, Group, Preview
from liveqe.engine.proposals import proposals_from
from liveqe.errors import InvalidInput
from liveqe.events import Identity
from liveqe.glossary.proposals import Proposal
from liveqe.online.heads.suggestions.phrasebook import Text
from liveqe.pages.marked import direction
from liveqe.settings import Fraction
from liveqe.text.hints import doubt_about
from liveqe_services.http.access import Access
from liveqe_services.http.schemas import as_json, on_objects, operation
from liveqe_services.http.tenants import tenant_of_request
from liveqe_services.worker import questions
from liveqe_services.worker.gateway import Gateway

PROPOSED_FROM = 10_000  # a shard's latest post-edits


def add_figure_routes(app: FastAPI, gateway: Gateway, access: Access) -> None:
    acting_for, proposing = partial(tenant_of_request, access), asyncio.Lock()

    async def from_all(question: questions.Question) -> Response:
        asked = (gateway.request(number, question) for number in range(gateway.backend.partitions))
        return as_json([each for found in await asyncio.gather(*asked) for each in found])

    @app.get("/v1/activity", openapi_extra=operation(None, Group, Day))
    async def list_activity(request: Request, tenant: str | None = None) -> Response:
        """Sums for each editor, domain and engine, and for each day. The operator may see all tenants."""
        return await from_all(questions.Activity(acting_for(request, tenant)))

    @app.get("/v1/policy/preview", openapi_extra=operation(None, Preview))
    async def preview_risk(request: Request, risk: str = "", tenant: str | None = None) -> Response:
        """Estimates what a risk would have accepted lately, in each of a tenant's language pairs."""
        tenant = acting_for(request, tenant)
        try:
            share = msgspec.convert(risk, Fraction, strict=False)
        except msgspec.ValidationError:
            raise InvalidInput("give a risk from 0 to 1") from None
        return await from_all(questions.Previews(tenant, share))

    @app.get("/v1/glossary/proposals", openapi_extra=operation(None, Proposal))
    async def propose_terms(
        request: Request, source_lang: str = "", target_lang: str = "", tenant: str | None = None
    ) -> Response:
        """The terms that editors keep translating another way than the MT does, in one language pair."""
        tenant = acting_for(request, tenant)
        pair = Identity(segment_id="", source_lang=source_lang, target_lang=target_lang, tenant=tenant)
        partition = partition_of(shard := shard_of(pair), gateway.backend.partitions)
        async with proposing:
            found = await gateway.request(partition, questions.PostEdits(shard, PROPOSED_FROM))
            texts = (msgspec.json.decode(raw, type=Text) for raw in found)
            proposals = await asyncio.to_thread(proposals_from, texts, *shard_named(pair))
        return as_json(sorted(proposals, key=lambda each: -each.made))

    @app.get("/v1/languages/{tag}", openapi_extra=on_objects())
    async def describe_language(request: Request, tag: str) -> Response:
        """A language's `direction` of writing, and a `doubt` if its code looks like a mistake."""
        access.caller(request)
        return as_json({"direction": direction(tag), "doubt": doubt_about(tag)})
