"""Creates the topics with explicit settings, and refuses internal ones that would lose data."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager

from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import KafkaError, TopicAlreadyExistsError, for_code

from liveqe.errors import StateError, Unavailable
from liveqe_services.kafka.cluster import Cluster

DEFAULT_PARTITIONS = 8
HOUR = 3_600_000
INPUTS = ("segments", "post-edits")


def _kept_for(hours: int) -> dict[str, object]:
    return {
        "cleanup.policy": "delete",
        "retention.ms": hours * HOUR,
        "retention.bytes": -1,
        "segment.ms": hours * HOUR // 7,
    }


_STAMPED = {"message.timestamp.type": "LogAppendTime"}
_CONFIGS: dict[str, dict[str, object]] = {
    "segments": _kept_for(30 * 24) | _STAMPED,
    "post-edits": _kept_for(30 * 24) | _STAMPED,
    "predictions": _kept_for(7 * 24),
    "labels": _kept_for(7 * 24),
    "rejected": _kept_for(30 * 24),
    "replies": _kept_for(1),
    "journal": _kept_for(30 * 24) | _STAMPED,
    "checkpoints": {
        "cleanup.policy": "compact",
        "segment.bytes": 2**27,
        "segment.ms": HOUR,
        "max.compaction.lag.ms": HOUR,
        "delete.retention.ms": HOUR,
    },
}
ALL = tuple(_CONFIGS)
_ESSENTIAL = {
    "journal": {"cleanup.policy": "delete", **_STAMPED},
    "checkpoints": {"cleanup.policy": "compact"},
}


@contextmanager
def reaching(cluster: Cluster) -> Iterator[None]:
    try:
        yield
    except KafkaError as error:
        raise Unavailable(f"Kafka at {cluster.hosts}: {error}") from error


class Topics:
    def __init__(self, cluster: Cluster, admin: AIOKafkaAdminClient) -> None:
        self._cluster, self._admin = cluster, admin

    async def partitions(self) -> dict[str, int]:
        """Of those that exist. Asking for all topics makes a broker create none."""
        described = {
            topic["topic"]: len(topic["partitions"]) for topic in await self._admin.describe_topics()
        }
        return {name: count for name in ALL if (count := described.get(self._cluster.topic(name)))}

    async def create(
        self, names: Iterable[str], partitions: int | None, replication: int | None
    ) -> dict[str, int]:
        """Creates those that are missing, and returns `partitions`."""
        found = await self.partitions()
        partitions = found.get("journal") or partitions or DEFAULT_PARTITIONS
        replication = replication or min(3, len((await self._admin.describe_cluster())["brokers"]))
        safe = {
            "min.insync.replicas": min(2, replication),
            "unclean.leader.election.enable": "false",
            "max.message.bytes": 2**21,
        }
        counts = {"checkpoints": partitions + 1, "replies": 1, "rejected": 1}
        missing = [name for name in names if name not in found]
        for name in missing:
            configs = {key: str(value) for key, value in (_CONFIGS[name] | safe).items()}
            topic = NewTopic(
                self._cluster.topic(name), counts.get(name, partitions), replication, topic_configs=configs
            )
            ((_, code, message),) = (await self._admin.create_topics([topic])).topic_errors
            if code and for_code(code) is not TopicAlreadyExistsError:
                raise Unavailable(f"{topic.name} cannot be created: {message}")
        for _ in range(100):
            if (found := await self.partitions()).keys() >= set(missing):
                return found
            await asyncio.sleep(0.1)
        raise Unavailable("the new topics have not appeared")

    async def check_settings(self) -> None:
        for name, essential in _ESSENTIAL.items():
            topic = self._cluster.topic(name)
            (response,) = await self._admin.describe_configs(
                [ConfigResource(ConfigResourceType.TOPIC, topic)]
            )
            actual = {entry[0]: entry[1] for entry in response.resources[0][4]}
            for key, value in essential.items():
                if actual.get(key) != value:
                    raise StateError(
                        f"{topic} has {key}={actual.get(key)}, which can lose state: set it to {value}"
                    )


@asynccontextmanager
async def open_topics(cluster: Cluster) -> AsyncIterator[Topics]:
    admin = AIOKafkaAdminClient(**cluster.client_options())
    try:
        with reaching(cluster):
            await admin.start()
            yield Topics(cluster, admin)
    finally:
        await admin.close()
