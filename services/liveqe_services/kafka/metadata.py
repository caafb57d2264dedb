"""Version 10 of Kafka's Metadata request, which aiokafka lacks. It gives a topic's id and what ACLs allow."""

from typing import Any, NamedTuple

from aiokafka.errors import TopicAuthorizationFailedError
from aiokafka.protocol.api import Request, RequestStruct, Response
from aiokafka.protocol.metadata import MetadataRequest_v4
from aiokafka.protocol.types import Boolean, CompactArray, CompactString, Int16, Int32, Int64, Schema

_OPERATIONS = {"Read": 3, "Write": 4, "Describe": 8, "DescribeConfigs": 10}  # and their bits
_TEXT = CompactString("utf-8")
_ID = Schema(("high", Int64), ("low", Int64))


def _list(**fields: Any) -> Any:
    return CompactArray(*fields.items(), tagged_fields=())


def _message(**fields: Any) -> Any:
    return Schema(*fields.items(), tagged_fields=())


class _Response(Response):
    API_KEY, API_VERSION = 3, 10
    SCHEMA = _message(
        throttle_time_ms=Int32,
        brokers=_list(node_id=Int32, host=_TEXT, port=Int32, rack=_TEXT),
        cluster_id=_TEXT,
        controller_id=Int32,
        topics=_list(
            error_code=Int16,
            topic=_TEXT,
            id=_ID,
            is_internal=Boolean,
            partitions=_list(
                error_code=Int16,
                partition=Int32,
                leader=Int32,
                leader_epoch=Int32,
                replicas=CompactArray(Int32),
                isr=CompactArray(Int32),
                offline=CompactArray(Int32),
            ),
            operations=Int32,
        ),
        cluster_operations=Int32,
    )


class _Version10(RequestStruct):
    API_KEY, API_VERSION, RESPONSE_TYPE = 3, 10, _Response
    SCHEMA = _message(
        topics=_list(id=_ID, topic=_TEXT), create=Boolean, cluster_operations=Boolean, operations=Boolean
    )


class Describe(Request[MetadataRequest_v4 | _Version10]):
    """It creates no topic. Brokers before Kafka 2.8, and some that only speak its protocol, get version 4."""

    API_KEY = 3

    def __init__(self, topics: list[str]) -> None:
        self._topics = topics

    def build(self, version: Any) -> Any:
        if version is _Version10:
            return _Version10([((0, 0), topic) for topic in self._topics], False, False, True)
        return version(self._topics, False)


class Topic(NamedTuple):
    """A missing topic has no partitions. `id` is empty if the broker gives none."""

    partitions: int
    replicas: int
    id: str
    denied: frozenset[str]


def topics_in(response: Any) -> dict[str, Topic]:
    return {found["topic"]: _topic(found) for found in response.to_object()["topics"]}


def _topic(found: dict[str, Any]) -> Topic:
    denied = {name for name, bit in _OPERATIONS.items() if not found.get("operations", 0) >> bit & 1}
    if "Describe" in denied:  # the topic is hidden or missing, or the broker does not tell
        denied = {"Describe"} if found["error_code"] == TopicAuthorizationFailedError.errno else set()
    halves = found.get("id", {}).values()
    return Topic(
        len(found["partitions"]),
        min((len(partition["replicas"]) for partition in found["partitions"]), default=0),
        b"".join(map(Int64.encode, halves)).hex() if any(halves) else "",
        frozenset(denied),
    )
