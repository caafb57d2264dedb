"""Moves events from the input topics into the journal, and bad ones to `rejected`."""

import asyncio
import codecs
from collections.abc import Iterator

from liveqe.engine import journal
from liveqe.engine.intake import parse, rejection
from liveqe.errors import InvalidInput
from liveqe.events import PostEdit, Rejected, Segment
from liveqe_services.kafka.backend import Kafka
from liveqe_services.kafka.batches import Undecodable
from liveqe_services.kafka.inputs import Fetched
from liveqe_services.worker.base import BaseScorer
from liveqe_services.worker.gateway import by_partition

POSITION_BYTES = 400
FRAME_BYTES = 5  # Schema Registry puts a zero and the schema's number before the JSON


async def take_in(backend: Kafka, fetched: Fetched, base: BaseScorer) -> list[Rejected]:
    """Returns once all of it is durable. Events of one input partition keep their order."""
    sized, rejected, segments = [], [], backend.cluster.topic("segments")
    for origin, raw in fetched:
        if isinstance(raw, Undecodable):
            rejected.append(rejection("invalid", raw.reason, origin, None))
            continue
        try:
            event = _event(raw, Segment) if origin.topic == segments else _event(raw, PostEdit)
            sized.append((journal.Arrival.of(event, origin), len(raw or b"") + POSITION_BYTES))
        except InvalidInput as error:
            rejected.append(rejection("invalid", str(error), origin, raw))
    await base.attach(sized)
    appends = [
        backend.append(partition, *_records([sized[place] for place in places]))
        for partition, places in by_partition(sized, backend.partitions).items()
    ]
    await asyncio.gather(*appends, backend.publish(rejected, []))
    return rejected


def _records(sized: list[tuple[journal.Arrival, int]]) -> Iterator[bytes]:
    """The segments go first and apart: no prediction waits for learning, and no post-edit for its segment."""
    for is_segment in (True, False):
        alike = (item for item in sized if (item[0].segment is not None) == is_segment)
        yield from map(journal.encode, journal.pack(alike))


def _event[Event: Segment | PostEdit](raw: bytes | None, kind: type[Event]) -> Event:
    if raw and raw[0] == 0:
        raw = raw[FRAME_BYTES:]
        if not raw.lstrip().startswith(b"{"):
            raise InvalidInput(
                "the value has Schema Registry's frame, but no JSON: Avro and Protobuf are not read"
            )
    return parse(raw and raw.removeprefix(codecs.BOM_UTF8), kind)
