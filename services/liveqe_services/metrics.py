"""What Prometheus scrapes. The figures of a stream come from the engine's state, so they survive restarts."""

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol, get_args

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    Metric,
    ProcessCollector,
    disable_created_metrics,
)
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from liveqe.engine.engine import Output
from liveqe.engine.names import shard_named
from liveqe.engine.partition import Partition
from liveqe.engine.scores import Stream
from liveqe.events import CAUSES, Decision, Label, Prediction, Rejected
from liveqe_services.engine_metrics import engine_metrics

MAX_STREAMS = 1_000  # for each worker; the rest are summed under user "(other)"
STREAM_LABELS = ("tenant", "source_lang", "target_lang", "domain", "user")
LATENCY_BUCKETS = (0.005, 0.01, 0.015, 0.025, 0.04, 0.06, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)

disable_created_metrics()


class Watched(Protocol):
    partition: Partition | None
    lag: int
    saved_at: float


def _summed(streams: Sequence[Stream], partition: int) -> Stream:
    """One partition's, so that no two workers report the same series."""
    n = sum(stream.post_edits for stream in streams)

    def mean(values: Iterator[float]) -> float:
        return sum(value * stream.post_edits for value, stream in zip(values, streams, strict=True)) / n

    names = streams[0].learners
    return Stream(
        None, "", "", "(other)", f"(partition {partition})", n,
        mean(s.mae for s in streams),
        {name: mean(s.learners[name] for s in streams) for name in names},
        {name: mean(s.recent[name] for s in streams) for name in names},
        mean(s.mean_hter for s in streams),
        mean(s.mean_predicted_hter for s in streams),
        sum(s.accepted for s in streams),
        sum(s.accepted_over_limit for s in streams),
    )  # fmt: skip


class Metrics:
    def __init__(self, owners: Mapping[int, Watched]) -> None:
        self._owners = owners
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._predictions = Counter(
            "liveqe_predictions",
            "Predictions published.",
            [*STREAM_LABELS[:-1], "decision"],
            registry=registry,
        )
        self._labels = Counter("liveqe_labels", "Labels published.", registry=registry)
        self.rejected = Counter("liveqe_rejected", "Events rejected.", ["cause"], registry=registry)
        self._latency = Histogram(
            "liveqe_latency_seconds", "From a segment's arrival to its prediction's delivery.",
            buckets=LATENCY_BUCKETS, registry=registry,
        )  # fmt: skip
        self._counters: dict[tuple[str, ...], dict[str | None, Counter]] = {}
        for cause in CAUSES:
            self.rejected.labels(cause)
        self.input_lag: dict[tuple[str, int], int] = {}
        registry.register(self)

    def published(self, outputs: Sequence[Output], arrived: Sequence[float]) -> None:
        now = time.time()
        for output in outputs:
            if isinstance(output, Prediction):
                self._counters_of(output)[output.decision].inc()
            elif isinstance(output, Rejected):
                self.rejected.labels(output.cause).inc()
        self._labels.inc(sum(isinstance(output, Label) for output in outputs))
        for moment in arrived:
            self._latency.observe(max(0.0, now - moment))

    def _counters_of(self, prediction: Prediction) -> dict[str | None, Counter]:
        """By decision. They have no user, since a segment is often scored before it has one."""
        tenant, source, target = shard_named(prediction)
        names = tenant or "", source, target, prediction.domain or ""
        if names not in self._counters:
            if len(self._counters) >= MAX_STREAMS:
                names = "", "", "", "(other)"
            self._counters[names] = {
                name: self._predictions.labels(*names, name) for name in get_args(Decision)
            }
        return self._counters[names]

    def collect(self) -> Iterator[Metric]:
        yield from self._partitions()
        yield from self._streams()
        yield from engine_metrics(o.partition.engine for o in self._owners.values() if o.partition)

    def _partitions(self) -> Iterator[Metric]:
        lag, waiting, age = (
            GaugeMetricFamily(f"liveqe_{name}", text, labels=["partition"])
            for name, text in (
                ("journal_lag_records", "Journal records not yet applied."),
                ("waiting_post_edits", "Post-edits that wait for their segment."),
                (
                    "checkpoint_age_seconds",
                    "Since the last checkpoint, or since the partition was taken over.",
                ),
            )
        )
        for number, owner in self._owners.items():
            lag.add_metric([str(number)], owner.lag)
            age.add_metric([str(number)], time.time() - owner.saved_at)
            if owner.partition:
                waiting.add_metric([str(number)], owner.partition.engine.join.waiting)
        inputs = GaugeMetricFamily(
            "liveqe_input_lag_events", "Events not yet journalled.", labels=["topic", "partition"]
        )
        for (topic, number), events in self.input_lag.items():
            inputs.add_metric([topic, str(number)], events)
        yield from (lag, waiting, age, inputs)

    def _capped_streams(self) -> list[Stream]:
        owned = [
            (s, number)
            for number, o in self._owners.items()
            if o.partition
            for s in o.partition.engine.streams()
        ]
        owned.sort(key=lambda item: -item[0].post_edits)
        rest = {number: [s for s, n in owned[MAX_STREAMS:] if n == number] for number in self._owners}
        return [s for s, _ in owned[:MAX_STREAMS]] + [
            _summed(streams, n) for n, streams in rest.items() if streams
        ]

    def _streams(self) -> Iterator[Metric]:
        by_learner = [*STREAM_LABELS, "learner"]
        mae = GaugeMetricFamily(
            "liveqe_mae", "Mean absolute error of the predicted HTER, all-time.", labels=by_learner
        )
        recent = GaugeMetricFamily(
            "liveqe_recent_mae", "The same, over about the last 50 post-edits.", labels=by_learner
        )
        plain = {
            field: family(f"liveqe_{field}", text, labels=STREAM_LABELS)
            for field, family, text in (
                ("post_edits", CounterMetricFamily, "Post-edits learned."),
                (
                    "unread",
                    GaugeMetricFamily,
                    "1 if the editor seems to confirm segments without reading them.",
                ),
                ("mean_hter", GaugeMetricFamily, "Mean HTER of the post-edits."),
                ("mean_predicted_hter", GaugeMetricFamily, "Mean of their predictions."),
                (
                    "accepted",
                    CounterMetricFamily,
                    "Post-edits of segments that were accepted, or audited instead.",
                ),
                (
                    "accepted_over_limit",
                    GaugeMetricFamily,
                    "Those of them with an HTER above the policy's limit.",
                ),
            )
        }
        allowed = GaugeMetricFamily("liveqe_allowed_risk", "The policy's risk.", labels=STREAM_LABELS)
        engines = [owner.partition.engine for owner in self._owners.values() if owner.partition]
        for stream in self._capped_streams():
            labels = [getattr(stream, name) or "" for name in STREAM_LABELS]
            for field, family in plain.items():
                family.add_metric(labels, float(getattr(stream, field)))
            if stream.source_lang:
                allowed.add_metric(labels, engines[0].policy_of(stream).risk)
            for learner, error in stream.learners.items():
                mae.add_metric([*labels, learner], error)
                recent.add_metric([*labels, learner], stream.recent[learner])
        yield from (mae, recent, allowed, *plain.values())
