"""The figures that the console shows, as they are published. Reading them changes nothing."""

from collections.abc import Iterator
from datetime import UTC, datetime

import msgspec
import numpy as np

from liveqe.engine.activity import DAY, Counts
from liveqe.engine.engine import Engine
from liveqe.engine.shard import Shard
from liveqe.online.adaptive import Adaptive
from liveqe.online.decisions import hopeless
from liveqe.online.heads.decision import Decision
from liveqe.online.risk import BINS, BOUND, OVER, P_OVER, WEIGHT


class Sums(msgspec.Struct):
    """`hter`, `error` and `mean_error` are sums over the `post_edits`; the last is the running mean's error.

    Of the `checked` post-edits, whose segments were acceptable, `over` needed more than the limit, and
    `allowed` may have.
    """

    tenant: str | None
    pair: str
    segments: int
    accepted: int
    post_edits: int
    hter: float
    error: float
    mean_error: float
    checked: int
    over: int
    allowed: float


class Group(Sums, tag="group"):
    """All that one editor, domain and engine have had."""

    user: str
    domain: str
    engine: str
    unread: bool


class Day(Sums, tag="day"):
    """One day of a shard, in UTC."""

    date: str


class Preview(msgspec.Struct):
    """An estimate, from a pair's latest post-edits, of what a risk would have accepted."""

    pair: str
    post_edits: int
    accepted_share: float
    error_rate: float | None


def activity_of(engine: Engine, tenant: str | None) -> Iterator[Group | Day]:
    """One tenant's, or without a tenant, all."""
    for shard in engine.shards.values():
        if tenant in (None, shard.tenant) and isinstance(shard.model, Adaptive):
            risk = engine.tenants.settings_for(shard.tenant).policy.risk
            for names, counts in shard.activity.listed():
                unread = bool(names[0]) and shard.model.editors.doubted(names[0])
                yield Group(*_sums(shard, counts, risk), *names, unread)
            for day, counts in shard.activity.days.items():
                yield Day(*_sums(shard, counts, risk), f"{datetime.fromtimestamp(day * DAY, UTC):%F}")


def previews(engine: Engine, tenant: str | None, risk: float) -> Iterator[Preview]:
    """It leaves out the overrides, and the shortcut for translations that an editor has approved."""
    policy = engine.tenants.settings_for(tenant).policy
    for shard in engine.shards.values():
        if shard.tenant == tenant and isinstance(shard.model, Adaptive):
            post_edits, volume, accepted, over = 0, 0.0, 0.0, 0.0
            for gate in shard.model.part(Decision).gates.by_engine(policy.max_hter):
                p_over, weights = gate.samples[:, P_OVER], gate.samples[:, WEIGHT]
                post_edits, volume = post_edits + int(np.count_nonzero(weights)), volume + weights.sum()
                if gate.fitted:
                    bounds = gate.curves[0, BOUND, np.minimum(BINS - 1, (p_over * BINS).astype(int))]
                    taken = weights * ((bounds <= risk) & (p_over < hopeless(risk)))
                    accepted, over = accepted + taken.sum(), over + taken @ gate.samples[:, OVER]
            if volume:
                share = accepted / volume * _unbarred(shard) * (1 - policy.audit)
                yield Preview(
                    _pair(shard), post_edits, float(share), float(over / accepted) if accepted else None
                )


def _unbarred(shard: Shard) -> float:
    every = [counts for _, counts in shard.activity.listed()]
    return 1 - sum(counts.barred for counts in every) / (sum(counts.segments for counts in every) or 1)


def _pair(shard: Shard) -> str:
    return f"{shard.source_lang}-{shard.target_lang}"


def _sums(
    shard: Shard, counts: Counts, risk: float
) -> tuple[str | None, str, int, int, int, float, float, float, int, int, float]:
    allowed = counts.allowed + risk * (counts.checked - counts.rated)
    errors = counts.hter, counts.error, counts.mean_error
    volume = counts.segments, counts.accepted, counts.post_edits
    return shard.tenant, _pair(shard), *volume, *errors, counts.checked, counts.over, allowed
