"""Creates the missing topics, and checks the ACLs and the settings of all."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from liveqe.errors import StateError, Unavailable
from liveqe_services.kafka.cluster import Cluster
from liveqe_services.kafka.configs import ALL, ENCODERS, INPUTS, review, wanted
from liveqe_services.kafka.connection import Denied, calm, close, reaching
from liveqe_services.kafka.metadata import Describe, Topic, topics_in

DEFAULT_PARTITIONS = 8
_STATE = ("journal", "checkpoints")
_WORKER_NEEDS = {
    "Read": (*INPUTS, *_STATE, "replies"),
    "Write": ("predictions", "labels", "rejected", *_STATE, "replies"),
    "DescribeConfigs": _STATE,
}

log = logging.getLogger(__name__)


class Topics:
    def __init__(self, cluster: Cluster, admin: AIOKafkaAdminClient) -> None:
        self._cluster, self._admin = cluster, admin

    async def describe(self, names: Sequence[str] = ALL) -> dict[str, Topic]:
        with reaching(self._cluster):
            request = Describe([self._cluster.topic(name) for name in names])
            found = topics_in(await self._admin._send_request(request))
        return {name: found[self._cluster.topic(name)] for name in names}

    async def partitions(self, names: Sequence[str] = ALL) -> dict[str, int]:
        """Of those that exist."""
        found = await self.describe(names)
        if hidden := [name for name, topic in found.items() if "Describe" in topic.denied]:
            raise Denied(self._cluster, self._acl("Describe", hidden))
        return {name: topic.partitions for name, topic in found.items() if topic.partitions}

    async def create(self, names: Sequence[str], partitions: int | None, replication: int | None) -> None:
        """Those that are missing."""
        found = await self.partitions(names)
        partitions = found.get("journal") or partitions or DEFAULT_PARTITIONS
        replication = replication or min(3, len(self._admin._client.cluster.brokers()))
        counts = {"checkpoints": partitions + 1, "replies": 1, "rejected": 1, ENCODERS: 2}
        for name in names:
            if name not in found:
                await self._create(name, counts.get(name, partitions), replication)
        for _ in range(100):
            if len(await self.partitions(names)) == len(names):
                return
            await asyncio.sleep(0.1)
        raise Unavailable("the new topics have not appeared")

    async def check_for_worker(self) -> None:
        """Raises for a missing ACL or a setting that would lose data, and logs other poor settings."""
        found = await self.describe()
        missing = [
            self._acl(operation, denied)
            for operation, names in _WORKER_NEEDS.items()
            if (denied := [name for name in names if operation in found[name].denied])
        ]
        if missing:
            raise Denied(self._cluster, *missing)
        losses = []
        for name, actual in (await self._settings()).items():
            for key, effect, remedy, loses_data in review(name, actual, found[name].replicas):
                message = f"{self._cluster.topic(name)} has {key}={actual.get(key)}, which {effect}"
                if loses_data:
                    losses.append(f"{message}: set it to {remedy}")
                else:
                    log.warning("%s: better set it to %s", message, remedy)
        if losses:
            raise StateError("; ".join(losses))

    async def _create(self, name: str, partitions: int, replication: int) -> None:
        """Managed clusters refuse some settings. Each is then tried alone, and those refused are left out."""

        async def attempt(configs: dict[str, str], trial: bool = False) -> str | None:
            topic = NewTopic(self._cluster.topic(name), partitions, replication, topic_configs=configs)
            ((_, code, message),) = (
                await self._admin.create_topics([topic], validate_only=trial)
            ).topic_errors
            if code == errors.TopicAuthorizationFailedError.errno:
                raise Denied(self._cluster, f"{self._acl('Create', [name])}, which is missing")
            if code in (0, errors.TopicAlreadyExistsError.errno):
                return None
            return message or errors.for_code(code).__name__

        configs = wanted(name, replication)
        if await attempt(configs):
            policy = {"cleanup.policy": configs.pop("cleanup.policy")}
            refused = [key for key, value in configs.items() if await attempt(policy | {key: value}, True)]
            if refusal := await attempt(
                policy | {key: configs[key] for key in configs if key not in refused}
            ):
                raise Unavailable(f"{self._cluster.topic(name)} cannot be created: {refusal}")
            log.info("%s has the cluster's own %s", self._cluster.topic(name), ", ".join(refused))

    async def _settings(self) -> dict[str, dict[str, str]]:
        names = {self._cluster.topic(name): name for name in ALL}
        resources = [ConfigResource(ConfigResourceType.TOPIC, topic) for topic in names]
        try:
            described = (await self._admin.describe_configs(resources))[0].resources
        except errors.IncompatibleBrokerVersion:
            described = []
        settings = {}
        for code, _, _, topic, entries in described:
            if not code:
                settings[names[topic]] = {entry[0]: entry[1] for entry in entries}
            elif code == errors.TopicAuthorizationFailedError.errno and names[topic] in _STATE:
                raise Denied(self._cluster, self._acl("DescribeConfigs", [names[topic]]))
        if "checkpoints" not in settings:
            log.warning(
                "Kafka reports no settings. See that %s is compacted", self._cluster.topic("checkpoints")
            )
        return settings

    def _acl(self, operation: str, names: Iterable[str]) -> str:
        return f"{operation} on the topic {', '.join(map(self._cluster.topic, names))}"


@asynccontextmanager
async def open_topics(cluster: Cluster) -> AsyncIterator[Topics]:
    admin = AIOKafkaAdminClient(**cluster.client_options())
    calm(admin._client)
    try:
        with reaching(cluster):
            await admin.start()
            yield Topics(cluster, admin)
    finally:
        await close(admin.close())
