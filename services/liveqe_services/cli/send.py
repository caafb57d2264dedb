"""`liveqe send`."""

import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Annotated

import msgspec
import typer

from liveqe.errors import InvalidInput
from liveqe.events import PostEdit
from liveqe_services.cli.settings import Input, KafkaOptions, Logs, Remote, Text
from liveqe_services.cli.terminal import progress, run
from liveqe_services.kafka.cluster import Cluster
from liveqe_services.kafka.configs import INPUTS
from liveqe_services.kafka.noise import calm_log
lazy from liveqe.logs.log import Log
lazy from liveqe.logs.reading import Row
lazy from liveqe_services.http.client import ApiClient
lazy from liveqe_services.kafka.client import Client
lazy from liveqe_services.kafka.topics import open_topics

BATCH_ROWS = 50
BATCH_CHARACTERS = 400_000

Rows = Iterable[tuple[object, PostEdit]]


def send(
    logs: Logs,
    kafka: KafkaOptions,
    remote: Remote,
    text: Text,
    given: Input,
    rate: Annotated[float | None, typer.Option(min=0.001, help="Rows a second, at most.")] = None,
) -> None:
    """Send a log as live events: each segment, and then its post-edit if it has one."""

    if bool(kafka.kafka) == bool(remote.url):
        raise InvalidInput("give --kafka or --url")
    calm_log()
    log, cluster = Log(logs, Row, replace(given.reading(text.tokenized), purpose="send")), kafka.cluster()
    rows = progress(_paced(log, rate), "Sending")
    count = _to_kafka(rows, cluster) if cluster else _to_server(rows, remote, 1 if rate else BATCH_ROWS)
    print(log.tally, file=sys.stderr)
    print(f"Sent {count:,} rows.")


def _paced(rows: Rows, rate: float | None) -> Iterator[tuple[object, PostEdit]]:
    started = time.monotonic()
    for count, row in enumerate(rows):
        if rate:
            time.sleep(max(0.0, started + count / rate - time.monotonic()))
        yield row


def _reply_to(row: PostEdit, **changes: object) -> PostEdit:
    """With its `mt` but no `source`, the post-edit waits for its own segment if it arrives first."""
    edit = msgspec.convert(msgspec.structs.asdict(row), PostEdit)
    return msgspec.structs.replace(edit, source=None, pseudo_reference=None, metadata=None, **changes)


def _to_kafka(rows: Rows, cluster: Cluster) -> int:

    async def create_inputs() -> None:
        async with open_topics(cluster) as topics:
            await topics.create(INPUTS, None, None)

    run(create_inputs())
    count = 0
    with Client(cluster) as client:
        for place, row in rows:
            try:
                client.send(row.segment())
                if row.reviewed:
                    client.send(_reply_to(row, prediction_id=None))
            except InvalidInput as error:
                raise error.at(place) from None
            count += 1
    return count


def _batches(rows: Rows, size: int) -> Iterator[list[tuple[object, PostEdit]]]:
    batch, characters = [], 0
    for place, row in rows:
        batch.append((place, row))
        characters += len(msgspec.json.encode(row))
        if len(batch) == size or characters > BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _to_server(rows: Rows, remote: Remote, size: int) -> int:

    api, count = ApiClient(remote.url or "", remote.api_token), 0
    for batch in _batches(rows, size):
        answers = api.post("segments", [row.segment() for _, row in batch])
        scored = [(place, row, answer) for (place, row), answer in zip(batch, answers, strict=True)]
        edits = [
            _reply_to(row, prediction_id=answer["prediction_id"])
            for _, row, answer in scored
            if "error" not in answer
        ]
        labels = iter(api.post("post-edits", edits))
        for place, _, answer in scored:
            if error := answer.get("error") or next(labels).get("error"):
                raise InvalidInput(f"{place}: {error}")
        count += len(batch)
    return count
