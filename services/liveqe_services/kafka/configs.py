"""The settings that liveqe asks for in a new topic, and what it makes of those that it finds."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

HOUR = 3_600_000
INPUTS = ("segments", "post-edits")
MESSAGE_BYTES = 1_000_000  # no batch that a worker writes is larger
JOURNAL_BYTES = 100_000_000  # several checkpoints' worth of events


def _kept_for(hours: int) -> dict[str, object]:
    return {
        "cleanup.policy": "delete",
        "retention.ms": hours * HOUR,
        "retention.bytes": -1,
        "segment.ms": hours * HOUR // 7,
    }


_STAMPED = {"message.timestamp.type": "LogAppendTime"}
_WANTED: dict[str, dict[str, object]] = {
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
ALL = tuple(_WANTED)
ENCODERS = "encoders"  # only a service with a live encoder has it
_WANTED[ENCODERS] = _WANTED["checkpoints"]


def wanted(name: str, replication: int) -> dict[str, str]:
    safe = {
        "min.insync.replicas": 2 if replication > 2 else 1,  # writes go on while one broker restarts
        "unclean.leader.election.enable": "false",
        "max.message.bytes": 2**21,
    }
    return {key: str(value) for key, value in (_WANTED[name] | safe).items()}


class Finding(NamedTuple):
    key: str
    effect: str
    remedy: object
    loses_data: bool = False


def review(name: str, actual: Mapping[str, str], replicas: int) -> Iterator[Finding]:
    """A setting that the broker does not report is taken to be sound."""

    def number(key: str) -> float:
        value = int(actual.get(key) or -1)
        return float("inf") if value < 0 else value

    policy = actual.get("cleanup.policy") or str(_WANTED[name]["cleanup.policy"])
    expires = "delete" in policy and min(number("retention.ms"), number("retention.bytes")) < 2**62
    if name not in INPUTS and number("max.message.bytes") < MESSAGE_BYTES:
        yield Finding("max.message.bytes", "refuses large records", 2**21, True)
    if name == "checkpoints" and expires:
        yield Finding("cleanup.policy", "deletes what was learned", "compact", True)
    elif name == "checkpoints" and "compact" not in policy:
        yield Finding("cleanup.policy", "keeps every old checkpoint, and erased text", "compact")
    elif name in (*INPUTS, "journal", "replies") and "compact" in policy:
        yield Finding("cleanup.policy", "keeps records by key and not by age", "delete", name == "journal")
    if name in INPUTS and expires and actual.get("message.timestamp.type") == "CreateTime":
        yield Finding("message.timestamp.type", "soon deletes events with old timestamps", "LogAppendTime")
    if name == "journal":
        for key, least in (("retention.ms", HOUR), ("retention.bytes", JOURNAL_BYTES)):
            if number(key) < least:
                yield Finding(key, "deletes events that no checkpoint holds yet", _WANTED[name][key], True)
        if 1 < replicas <= number("min.insync.replicas") < float("inf"):
            yield Finding("min.insync.replicas", "stops all writes while a broker restarts", replicas - 1)
        if replicas > 1 and actual.get("unclean.leader.election.enable") == "true":
            yield Finding("unclean.leader.election.enable", "is unsafe if several brokers fail", "false")
    if name == "replies" and actual.get("retention.ms") and number("retention.ms") > HOUR:
        yield Finding("retention.ms", "keeps scored text for longer than it is needed", HOUR)
