"""The routes."""

from importlib.metadata import version

import msgspec
from fastapi import FastAPI, HTTPException, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.exceptions import HTTPException as AnyHTTPException

from liveqe.engine.engine import Ignored, Pending
from liveqe.engine.intake import parse
from liveqe.engine.journal import Arrival
from liveqe.engine.partition import Refusal
from liveqe.engine.scores import Stream
from liveqe.errors import InvalidInput, LiveqeError
from liveqe.events import Label, PostEdit, Prediction, Segment
from liveqe_services.http.access import Access
from liveqe_services.http.admission import Admission
from liveqe_services.http.console.figures import add_figure_routes
from liveqe_services.http.console.static import add_pages
from liveqe_services.http.console.uploads import add_upload_routes
from liveqe_services.http.schemas import COMPONENTS, as_json, operation
from liveqe_services.http.tenants import add_tenant_routes
from liveqe_services.worker.worker import Worker


def create_app(worker: Worker, access: Access) -> FastAPI:
    app = FastAPI(title="liveqe", version=version("liveqe"), docs_url=None, redoc_url=None)
    admission, gateway = Admission(), worker.gateway

    async def submit(request: Request, kind: type[Segment] | type[PostEdit], keep: bool = True) -> Response:
        caller = access.caller(request)

        async def work(part: list[tuple[Arrival, int]]) -> list[msgspec.Raw]:
            await worker.base.attach(part)
            return await (gateway.submit if keep else gateway.score)(part)

        async with admission.rows(request, caller.tenant) as rows:
            sized, refusals = [], {}
            for place, row in enumerate(rows):
                try:
                    event = parse(row, kind)
                    event.tenant = caller.acting_for(event.tenant)
                    sized.append((Arrival.of(event), len(row) + 4 * len(caller.tenant or "") + 40))
                except InvalidInput as error:
                    refusals[place] = Refusal(str(error))
            worker.metrics.rejected.labels("invalid").inc(len(refusals) if keep else 0)
            answers = iter(await admission.in_turns(sized, work))
            return as_json([refusals.get(place) or next(answers) for place in range(len(rows))])

    @app.post("/v1/segments", openapi_extra=operation(Segment, Prediction, Refusal))
    async def score_segments(request: Request) -> Response:
        """Scores each segment and keeps it for its post-edits."""
        return await submit(request, Segment)

    @app.post("/v1/score", openapi_extra=operation(Segment, Prediction, Refusal))
    async def only_score(request: Request) -> Response:
        """Scores each segment, and changes nothing."""
        return await submit(request, Segment, keep=False)

    @app.post("/v1/post-edits", openapi_extra=operation(PostEdit, Label, Pending, Ignored, Refusal))
    async def learn_post_edits(request: Request) -> Response:
        """Labels each post-edit and learns it."""
        return await submit(request, PostEdit)

    @app.get("/v1/streams", openapi_extra=operation(None, Stream))
    async def list_streams(request: Request) -> Response:
        """Each editor's running error in each domain. A tenant's token sees its own."""
        return as_json(await gateway.streams(access.caller(request).tenant))

    @app.get("/metrics")
    async def metrics(request: Request) -> Response:
        """For Prometheus. It names the editors of all tenants, so it takes the operator's token."""
        if access.caller(request).tenant:
            raise HTTPException(403, "the metrics need the operator's token")
        return Response(generate_latest(worker.metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    @app.get("/healthz")
    async def healthz() -> Response:
        """503 if the worker is stuck."""
        stuck = worker.watchdog.overdue()
        return as_json(Refusal(f"{stuck} makes no progress"), 503) if stuck else as_json({"healthy": True})

    @app.get("/readyz")
    async def readyz() -> Response:
        """503 until the worker has restored its partitions."""
        return as_json({"ready": True}) if worker.ready else as_json(Refusal("restoring state"), 503)

    @app.exception_handler(AnyHTTPException)
    async def refuse(request: Request, error: AnyHTTPException) -> Response:
        return as_json(Refusal(error.detail), error.status_code, error.headers)

    @app.exception_handler(InvalidInput)
    async def invalid(request: Request, error: InvalidInput) -> Response:
        return as_json(Refusal(str(error)), 400)

    @app.exception_handler(LiveqeError)
    async def unavailable(request: Request, error: LiveqeError) -> Response:
        return as_json(Refusal(str(error)), 503, {"Retry-After": "1"})

    add_tenant_routes(app, gateway, access, admission)
    add_figure_routes(app, gateway, access)
    add_upload_routes(app, worker, access, admission)
    add_pages(app)
    app.openapi().setdefault("components", {}).update(
        COMPONENTS, schemas=app.openapi()["components"]["schemas"] | COMPONENTS["schemas"]
    )
    return app
