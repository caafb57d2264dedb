"""The routes that take a whole file: a job to mark and quote, or a translation memory."""

import asyncio
import io
import re
from collections.abc import Callable, Coroutine
from itertools import batched
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from fastapi import FastAPI, Request, Response

from liveqe.engine.answers import Refusal
from liveqe.engine.journal import Arrival
from liveqe.engine.stored import records
from liveqe.errors import InvalidInput
from liveqe.events import Prediction, Segment
from liveqe.logs.reading import Pair, Reading
from liveqe_services.http.access import Access, Caller
from liveqe_services.http.admission import Admission
from liveqe_services.http.schemas import as_json, on_objects
from liveqe_services.http.tenants import tenant_of_request
from liveqe_services.worker.worker import Worker
lazy from liveqe.logs.log import Log
lazy from liveqe.logs.scored import Output, jobs_in
lazy from liveqe.quote.job import Job
lazy from liveqe.quote.rates import Rates
lazy from liveqe.quote.run import Run

MAX_FILE_BYTES = 16_000_000
MAX_SEGMENTS = 20_000  # of a job
BATCH_PAIRS = 100  # a batch holds up its partition's segments while it is learned
_FILE_NAME = re.compile(r"[^/\\\x00-\x1f]{1,60}\.(?!gz$)[A-Za-z]{2,10}", re.IGNORECASE)

Wait = Callable[[Coroutine[Any, Any, Any]], Any]  # from a thread, for the event loop


def add_upload_routes(app: FastAPI, worker: Worker, access: Access, admission: Admission) -> None:
    gateway, reading_files = worker.gateway, asyncio.Semaphore(2)

    async def handle(
        request: Request, name: str, tenant: str | None, work: Callable[[Path, Wait], object]
    ) -> Response:
        """Files are read in a thread, so that the service keeps answering."""
        if not _FILE_NAME.fullmatch(name := name[-60:]):
            raise InvalidInput("give the `name` of the unpacked file, with its ending, such as job.xliff")
        loop = asyncio.get_running_loop()
        async with admission.body(request, tenant, MAX_FILE_BYTES) as body, reading_files:
            with TemporaryDirectory(prefix="liveqe-") as folder:
                (path := Path(folder, name)).write_bytes(body)
                try:
                    return as_json(
                        await asyncio.to_thread(
                            work, path, lambda call: asyncio.run_coroutine_threadsafe(call, loop).result()
                        )
                    )
                except InvalidInput as error:
                    raise InvalidInput(str(error).replace(str(path), name)) from None

    async def predict(part: list[tuple[Arrival, int]]) -> list[msgspec.Raw]:
        await worker.base.attach(part)
        return await gateway.score(part)

    @app.post("/v1/jobs", openapi_extra=on_objects())
    async def mark_job(
        request: Request, name: str = "", tenant: str | None = None, pair: str | None = None,
        domain: str | None = None, lock_accepted: bool = False, word_rate: float | None = None,
        hourly_rate: float | None = None, engine: str | None = None, currency: str = "",
    ) -> Response:  # fmt: skip
        """Takes a job's file as the body, and teaches nothing. Gives the marked `file` in Base64, the
        `quote`, the quote as a `page`, and a `summary`.
        """
        tenant = tenant_of_request(access, request, tenant)
        reading = Reading(pair=pair or None, domain=domain or None, tenant=tenant, engine=engine or None)
        rates = Rates(word_rate, hourly_rate, currency)

        def work(path: Path, wait: Wait) -> object:
            def score(segments: list[Segment]) -> list[Prediction | str]:
                if log.tally.read > MAX_SEGMENTS:
                    raise InvalidInput(
                        f"the job is over the limit of {MAX_SEGMENTS:,} segments: use `liveqe score`"
                    )
                for segment in segments:
                    segment.tenant = Caller(tenant).acting_for(segment.tenant)
                sized = [(Arrival.of(each), len(msgspec.json.encode(each)) + 40) for each in segments]
                return list(map(_prediction, wait(admission.in_turns(sized, predict))))

            run, marked = Run(score, job := Job(rates), lambda path: path.name), io.BytesIO()
            log = Log([path], Segment, reading, run.add_locked)
            output = Output(path, jobs_in([path]), reading, lock_accepted)
            output.write(run.marks(iter(log), log), marked)
            run.locks += output.locks
            quote, summary = job.quote(log.tally), [str(log.tally), *run.summary()]
            return {"file": marked.getvalue(), "quote": quote, "page": quote.page(), "summary": summary}

        return await handle(request, name, tenant, work)

    @app.post("/v1/memory/file", openapi_extra=on_objects())
    async def study_file(
        request: Request, name: str = "", tenant: str | None = None, pair: str | None = None
    ) -> Response:
        """Takes a translation memory's file as the body, and teaches its pairs as `/v1/memory` does."""
        tenant = tenant_of_request(access, request, tenant)

        def work(path: Path, wait: Wait) -> object:
            log, errors = Log([path], Pair, Reading(pair or None, tenant=tenant)), list[str]()
            pairs = [msgspec.convert(each, records.Pair, from_attributes=True) for _, each in log]
            for each in pairs:
                each.tenant = Caller(tenant).acting_for(each.tenant)
            for batch in batched(pairs, BATCH_PAIRS, strict=False):
                errors += filter(None, wait(gateway.study(batch)))
            return {
                "learned": len(pairs) - len(errors),
                "summary": [str(log.tally), *dict.fromkeys(errors)][:5],
            }

        return await handle(request, name, tenant, work)


def _prediction(raw: msgspec.Raw) -> Prediction | str:
    try:
        return msgspec.json.decode(raw, type=Prediction)
    except msgspec.ValidationError:
        return msgspec.json.decode(raw, type=Refusal).error
