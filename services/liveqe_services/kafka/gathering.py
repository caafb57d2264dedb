"""Under load, has the broker gather the inputs for a few milliseconds before it answers a fetch.

aiokafka fetches ahead. An answer that comes at once grows stale while the engine works, and each event then
waits through three batches and not one. Small batches also cost more in requests than in the model.
"""

import math
import time

from aiokafka import AIOKafkaConsumer

BUSY = 400  # events a second
MEMORY_SECONDS = 0.1  # of that rate
GATHER = 100_000, 6  # until there are so many bytes, or for so many milliseconds
AT_ONCE = 1, 500


class Gathering:
    def __init__(self, consumer: AIOKafkaConsumer) -> None:
        self._consumer, self._rate, self._time = consumer, 0.0, time.monotonic()

    def fetched(self, events: int) -> None:
        """It holds from the next request on."""
        before, self._time = self._time, time.monotonic()
        self._rate = self._rate * math.exp((before - self._time) / MEMORY_SECONDS) + events / MEMORY_SECONDS
        fetcher = self._consumer._fetcher
        fetcher._fetch_min_bytes, fetcher._fetch_max_wait_ms = GATHER if self._rate > BUSY else AT_ONCE
