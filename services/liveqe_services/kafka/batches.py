"""Changes to aiokafka, in a worker's process only, so that no producer's batch can stop the worker."""

import gzip
import io
from collections.abc import Callable, Iterator
from compression import zstd
from functools import partial
from typing import Any, NamedTuple

from aiokafka import ConsumerRecord, client
from aiokafka.consumer import fetcher
from aiokafka.record._crecords import default_records

from liveqe.engine.intake import MAX_EVENT_BYTES

MAX_BATCH_BYTES = 100_000_000  # once unpacked; gzip and zstd could make gigabytes of one


class Undecodable(NamedTuple):
    """The value of a record that stands for the rest of its batch."""

    reason: str


def tolerant(value: bytes | None) -> bytes | None:
    """The value deserializer of a consumer that is to get `Undecodable` in place of an error.

    It drops the far end of a value that is too large anyway, so that a fetch holds little memory.
    """
    return value and value[: MAX_EVENT_BYTES + 16]


class _Batches:
    """Remembers the batch that is being read."""

    def __init__(self, records: Any) -> None:
        self._records, self.has_next = records, records.has_next
        self.current: Any = None

    def next_batch(self) -> Any:
        self.current = None
        self.current = self._records.next_batch()
        return self.current


class _Records(fetcher.PartitionRecords):
    next_fetch_offset: int
    _records: Any

    def _unpack_records(self) -> Iterator[Any]:
        if self._value_deserializer is not tolerant:
            yield from super()._unpack_records()
            return
        self._records = batches = _Batches(self._records)
        while batches.has_next():
            try:
                yield from super()._unpack_records()
            except Exception as error:  # each codec has errors of its own
                first = self.next_fetch_offset
                last = max(first, batches.current.next_offset - 1 if batches.current else 0)
                self.next_fetch_offset = last + 1
                value = Undecodable(f"offsets {first} to {last} cannot be decoded: {_cause(error)}")
                yield ConsumerRecord(*self._tp, last, 0, 0, None, value, None, -1, -1, ())
                if batches.current is None:
                    return


def _cause(error: Exception) -> str:
    return "a header's name is not UTF-8" if isinstance(error, UnicodeDecodeError) else str(error)


def _unpack(open_packed: Callable[[io.BytesIO], Any], packed: bytes) -> bytes:
    with open_packed(io.BytesIO(packed)) as file:
        unpacked = file.read(MAX_BATCH_BYTES + 1)
    if len(unpacked) > MAX_BATCH_BYTES:
        raise ValueError(f"the batch unpacks to more than {MAX_BATCH_BYTES:,} bytes")
    return unpacked


fetcher.PartitionRecords = _Records
default_records.gzip_decode = partial(_unpack, gzip.open)
default_records.zstd_decode = partial(_unpack, zstd.open)
# Otherwise a broker that creates topics on demand would win the race with an operator who makes one anew.
client.MetadataRequest = partial(client.MetadataRequest, allow_auto_topic_creation=False)
