"""What may be asked of a partition without changing it. Questions pass by the journal, and are not kept."""

from collections import deque
from collections.abc import Iterator

import msgspec

from liveqe.engine.answers import Refusal
from liveqe.engine.engine import Engine
from liveqe.engine.journal import Arrival
from liveqe.engine.overview import activity_of, previews
from liveqe.engine.proposals import post_edits_of
from liveqe.errors import InvalidInput
from liveqe.settings import OwnPolicy


class _Question(msgspec.Struct, kw_only=True, tag=str.lower):
    request: str | None = None  # names the reply that the asker waits for


class Score(_Question):
    arrivals: list[Arrival]


class Streams(_Question):
    """One tenant's, or without a tenant, all."""

    tenant: str | None


class PolicyOf(_Question):
    tenant: str | None


class Activity(_Question):
    """One tenant's, or without a tenant, all."""

    tenant: str | None


class Previews(_Question):
    tenant: str | None
    risk: float


class PostEdits(_Question):
    """A shard's latest. Finding terms in them takes seconds, so that is left to whoever asks."""

    shard: bytes
    most: int


Question = Score | Streams | PolicyOf | Activity | Previews | PostEdits
decode = msgspec.json.Decoder(Question).decode


def answers(engine: Engine, question: Question) -> Iterator[object]:
    match question:
        case Score(arrivals):
            yield from (_scored(engine, arrival) for arrival in arrivals)
        case Streams(tenant):
            yield from (stream for stream in engine.streams() if tenant in (None, stream.tenant))
        case Activity(tenant):
            yield from activity_of(engine, tenant)
        case Previews(tenant, risk):
            yield from previews(engine, tenant, risk)
        case PostEdits(shard, most):
            yield from deque(post_edits_of(engine.shards[shard]), most) if shard in engine.shards else ()
        case PolicyOf(tenant):
            settings = engine.tenants.settings_for(tenant)
            yield OwnPolicy(**msgspec.structs.asdict(settings.policy), overrides=settings.overrides)


def _scored(engine: Engine, arrival: Arrival) -> object:
    assert arrival.segment
    try:
        return engine.score(arrival.segment, arrival.base)
    except InvalidInput as error:
        return Refusal(str(error))
