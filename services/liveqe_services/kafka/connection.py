"""What all of liveqe's Kafka clients share: clear errors, calm retries, and an end that cannot hang."""

import asyncio
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from typing import Any

from aiokafka.errors import (
    ClusterAuthorizationFailedError,
    GroupAuthorizationFailedError,
    KafkaError,
    TopicAuthorizationFailedError,
)

from liveqe.errors import Unavailable
from liveqe_services.kafka.cluster import Cluster

RETRY_SECONDS = 0.5
CLOSE_SECONDS = 2


class Denied(Unavailable):
    def __init__(self, cluster: Cluster, *missing: str) -> None:
        user = cluster.sasl_user or "this client"
        super().__init__(f"Kafka at {cluster.hosts} has no ACL that allows {user}: {'; '.join(missing)}")


@contextmanager
def reaching(cluster: Cluster, operation: str = "Read") -> Iterator[None]:
    """`operation` is what the block does to topics, by its name in an ACL."""
    try:
        yield
    except TopicAuthorizationFailedError as error:
        (denied,) = error.args
        topics = denied if isinstance(denied, str) else ", ".join(sorted(denied))
        raise Denied(cluster, f"{operation} on the topic {topics}") from error
    except GroupAuthorizationFailedError as error:
        raise Denied(
            cluster, f"Read on the group {error.args[0] if error.args else cluster.prefix}"
        ) from error
    except ClusterAuthorizationFailedError as error:
        raise Denied(cluster, f"Write on the topics {cluster.topic('*')}") from error
    except KafkaError as error:
        raise Unavailable(f"Kafka at {cluster.hosts}: {error}") from error


def calm(client: Any) -> None:
    """Makes an `AIOKafkaClient` pause when a broker or a topic is gone. By itself it retries without one."""
    update = client._metadata_update

    async def update_and_pause(cluster: Any, topics: Any) -> bool:
        wanted = set(topics or ())
        updated = await update(cluster, topics)
        if not updated or not all(map(cluster.available_partitions_for_topic, wanted)):
            await asyncio.sleep(RETRY_SECONDS)
        return updated

    client._metadata_update = update_and_pause


async def close(closing: Coroutine[Any, Any, None]) -> None:
    """aiokafka would wait for a dead broker for ever. What is unsent by now was never acknowledged."""
    task = asyncio.ensure_future(closing)
    await asyncio.wait([task], timeout=CLOSE_SECONDS)
    if not task.cancel() and not task.cancelled():
        task.exception()  # a client that has failed raises its error again
