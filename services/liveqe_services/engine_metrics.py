"""The console's sums for each MT engine, as Prometheus scrapes them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily

from liveqe.engine.activity import Counts
from liveqe.engine.engine import Engine

MAX_SERIES = 1_000  # of each metric, for each worker; the smallest are left out
LABELS = "tenant", "source_lang", "target_lang", "engine"
SUMS = {
    "segments": "Segments scored and kept.",
    "accepted": "Those of them that were accepted.",
    "post_edits": "Post-edits learned.",
    "hter": "The sum of their HTER.",
    "error": "The sum of the errors in predicting it.",
    "mean_error": "The same for each stream's running mean.",
    "checked": "Post-edits of segments that were accepted, or audited instead.",
    "over": "Those of them with an HTER above the limit.",
    "allowed": "How many of them the risk allowed to be.",
}


def engine_metrics(partitions: Iterable[Engine]) -> Iterator[Metric]:
    totals: dict[tuple[str, ...], Counts] = defaultdict(Counts)
    for shard in (shard for partition in partitions for shard in partition.shards.values()):
        for (_, _, engine), counts in shard.activity.listed():
            totals[shard.tenant or "", shard.source_lang, shard.target_lang, engine].merge(counts)
    largest = sorted(totals.items(), key=lambda item: -item[1].segments)[:MAX_SERIES]
    for name, text in SUMS.items():
        family = GaugeMetricFamily(f"liveqe_engine_{name}", text, labels=LABELS)
        for labels, counts in largest:
            family.add_metric(labels, getattr(counts, name))
        yield family
