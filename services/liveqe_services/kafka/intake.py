"""Moves events from the input topics into the journal, and bad ones to `rejected`. It keeps no state."""

import asyncio
from collections.abc import Iterable
from typing import Any

from liveqe.engine import journal
from liveqe.engine.intake import parse, rejection
from liveqe.errors import InvalidInput
from liveqe.events import Position, PostEdit, Rejected, Segment
from liveqe_services.kafka.backend import Kafka
from liveqe_services.worker.base import BaseScorer
from liveqe_services.worker.gateway import by_partition

POSITION_BYTES = 400


async def take_in(backend: Kafka, records: Iterable[Any], base: BaseScorer) -> list[Rejected]:
    """Returns once all of it is durable. Events of one input partition keep their order."""
    sized, rejected, segments = [], [], backend.cluster.topic("segments")
    for record in records:
        origin = Position(record.topic, record.partition, record.offset, record.timestamp / 1_000)
        try:
            event = (
                parse(record.value, Segment) if record.topic == segments else parse(record.value, PostEdit)
            )
            sized.append((journal.Arrival.of(event, origin), len(record.value) + POSITION_BYTES))
        except InvalidInput as error:
            rejected.append(rejection("invalid", str(error), origin, record.value))
    await base.attach(sized)
    sized.sort(key=lambda item: item[0].segment is None)  # within a batch, spare post-edits the wait
    appends = [
        backend.append(partition, *map(journal.encode, journal.pack(sized[place] for place in places)))
        for partition, places in by_partition(sized, backend.partitions).items()
    ]
    await asyncio.gather(*appends, backend.publish(rejected, []))
    return rejected
