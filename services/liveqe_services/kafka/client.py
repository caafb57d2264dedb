"""The client for translation platforms."""

from collections.abc import Iterator
from types import TracebackType
from typing import Any, Self

import msgspec
from kafka import KafkaConsumer, KafkaProducer
from kafka.errors import KafkaError

from liveqe.engine.intake import MAX_EVENT_BYTES, parse
from liveqe.errors import Unavailable
from liveqe.events import Label, PostEdit, Prediction, Rejected, Segment, key_of
from liveqe_services.kafka.cluster import Cluster


class Client:
    """Sends segments and post-edits, and reads what liveqe answers. Leaving a `with` block flushes."""

    def __init__(self, cluster: Cluster | str) -> None:
        self._cluster = Cluster(cluster) if isinstance(cluster, str) else cluster
        self._failure: BaseException | None = None
        self._unconfirmed = 0
        try:
            self._producer = KafkaProducer(
                **self._cluster.client_options(),
                acks="all",
                enable_idempotence=True,
                linger_ms=2,
                batch_size=2**17,
                allow_auto_create_topics=False,
            )
        except KafkaError as error:
            raise Unavailable(f"Kafka at {self._cluster.hosts}: {error}") from error

    def send(self, event: Segment | PostEdit) -> None:
        """Checks an event and queues it. It is safe only after `flush`."""
        raw = msgspec.json.encode(event)
        parse(raw, type(event))
        topic = self._cluster.topic("segments" if isinstance(event, Segment) else "post-edits")
        try:
            self._producer.send(topic, key=key_of(event), value=raw).add_errback(self._fail)
        except KafkaError as error:
            raise Unavailable(f"{topic} cannot be written; has a worker created it? {error}") from error
        self._unconfirmed += len(raw)
        if self._unconfirmed > 20 * MAX_EVENT_BYTES:
            self.flush()

    def flush(self) -> None:
        """Returns once Kafka has every event, and raises if it refused any."""
        self._producer.flush()
        failure, self._failure, self._unconfirmed = self._failure, None, 0
        if failure:
            raise Unavailable(f"an event was not delivered: {failure}") from failure

    def predictions(self, group: str, idle_seconds: float = float("inf")) -> Iterator[Prediction]:
        """Each prediction that the consumer group has not seen, at least once.

        It ends after `idle_seconds` of none.
        """
        return self._read("predictions", Prediction, group, idle_seconds)

    def labels(self, group: str, idle_seconds: float = float("inf")) -> Iterator[Label]:
        return self._read("labels", Label, group, idle_seconds)

    def rejected(self, group: str, idle_seconds: float = float("inf")) -> Iterator[Rejected]:
        return self._read("rejected", Rejected, group, idle_seconds)

    def close(self) -> None:
        try:
            self.flush()
        finally:
            self._producer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        self.close()

    def _fail(self, error: BaseException) -> None:
        self._failure = error

    def _read(self, name: str, kind: type, group: str, idle_seconds: float) -> Iterator[Any]:
        """A batch is committed only when the caller has come back for more after its last record."""
        options = {
            "auto_offset_reset": "earliest",
            "enable_auto_commit": False,
            "allow_auto_create_topics": False,
        }
        consumer = KafkaConsumer(
            self._cluster.topic(name), **self._cluster.client_options(), group_id=f"{group}.{name}", **options
        )
        try:
            idle = 0.0
            while idle < idle_seconds:
                batches = consumer.poll(timeout_ms=250)
                idle = 0 if batches or not consumer.assignment() else idle + 0.25
                for records in batches.values():
                    yield from (msgspec.json.decode(record.value, type=kind) for record in records)
                if batches:
                    consumer.commit_async()
            consumer.commit()
        finally:
            consumer.close(autocommit=False)
