"""Writes the dashboards beside this file, with Grafana's SDK: python deploy/grafana/build.py"""

from pathlib import Path

from grafana_foundation_sdk.builders import dashboard, prometheus, timeseries
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models.dashboard import DataSourceRef, VariableOption, VariableRefresh

SOURCE = DataSourceRef("prometheus", "prometheus")
FILTERS = ("tenant", "source_lang", "target_lang", "domain", "user")
STREAM = "{{tenant}} {{source_lang}}-{{target_lang}} {{domain}} {{user}}"
EACH = f"by ({', '.join(FILTERS)})"


def chosen(metric: str, *more: str, labels: tuple[str, ...] = FILTERS) -> str:
    matchers = [f'{name}=~"${name}"' for name in labels]
    return f"liveqe_{metric}{{{', '.join([*matchers, *more])}}}"


def recent(learner: str) -> str:
    return f"max {EACH} ({chosen('recent_mae', f'learner={learner!r}')})"


def weighted(metric: str, by: str = "") -> str:
    """The mean over the chosen streams, by their post-edits."""
    counts = chosen("post_edits_total")
    return f"sum {by} ({chosen(metric)} * ignoring (learner) group_left {counts}) / scalar(sum({counts}))"


def by_engine(part: str, whole: str) -> str:
    sums = (f"sum by (engine) ({chosen(f'engine_{name}', labels=FILTERS[:3])})" for name in (part, whole))
    return "{} / ({} > 0)".format(*sums)


def rate(series: str, by: str = "") -> str:
    return f"sum {by} (rate({series}[$__rate_interval]))"


def panel(title: str, unit: str, *queries: tuple[str, str]) -> timeseries.Panel:
    built = timeseries.Panel().title(title).unit(unit).datasource(SOURCE).span(12).height(9)
    for letter, (legend, expression) in zip("ABC", queries, strict=False):
        built.with_target(prometheus.Dataquery().expr(expression).legend_format(legend).ref_id(letter))
    return built


def board(name: str, filters: tuple[str, ...], *panels: timeseries.Panel) -> str:
    built = dashboard.Dashboard(f"liveqe: {name}").uid(f"liveqe-{name}").refresh("30s").time("now-6h", "now")
    for label in filters:
        variable = (
            dashboard.QueryVariable(label).datasource(SOURCE).refresh(VariableRefresh.ON_TIME_RANGE_CHANGED)
        )
        variable.query(f"label_values(liveqe_post_edits_total, {label})").multi(True).include_all(True)
        built.with_variable(variable.all_value(".*").current(VariableOption(True, "All", "$__all")))
    for each in panels:
        built.with_panel(each)
    return JSONEncoder(sort_keys=True, indent=1).encode(built.build()) + "\n"


def quality() -> str:
    accepted, scored = (
        chosen("predictions_total", *only, labels=FILTERS[:-1]) for only in (['decision="accept"'], [])
    )
    return board(
        "quality",
        FILTERS,
        panel("Recent MAE of each stream", "percentunit", (STREAM, recent("adaptive"))),
        panel(
            "Recent MAE of each learner",
            "percentunit",
            ("{{learner}}", weighted("recent_mae", "by (learner)")),
        ),
        panel(
            "All-time MAE of each stream and learner", "percentunit", (STREAM + " {{learner}}", chosen("mae"))
        ),
        panel(
            "Gain over the running mean",
            "percentunit",
            (STREAM, f"1 - {recent('adaptive')} / {recent('mean')}"),
        ),
        panel(
            "Mean HTER",
            "percentunit",
            ("predicted", weighted("mean_predicted_hter")),
            ("real", weighted("mean_hter")),
        ),
        panel(
            "Accept rate, for all users", "percentunit", ("accepted", f"{rate(accepted)} / {rate(scored)}")
        ),
        panel(
            "Risk",
            "percentunit",
            ("real", f"sum({chosen('accepted_over_limit')}) / sum({chosen('accepted_total')})"),
            ("allowed", f"max({chosen('allowed_risk')})"),
        ),
        panel("Editors who seem to confirm unread", "short", ("streams", f"sum({chosen('unread')})")),
        panel("Effort with each MT engine", "percentunit", ("{{engine}}", by_engine("hter", "post_edits"))),
        panel(
            "Error for each MT engine",
            "percentunit",
            ("{{engine}}", by_engine("error", "post_edits")),
            ("{{engine}}, running mean", by_engine("mean_error", "post_edits")),
        ),
        panel("Accepted of each MT engine", "percentunit", ("{{engine}}", by_engine("accepted", "segments"))),
        panel(
            "Risk of each MT engine",
            "percentunit",
            ("{{engine}}, real", by_engine("over", "checked")),
            ("{{engine}}, allowed", by_engine("allowed", "checked")),
        ),
    )


def operations() -> str:
    buckets = rate("liveqe_latency_seconds_bucket", "by (le)")
    return board(
        "operations",
        (),
        panel(
            "Throughput", "ops", *((name, rate(f"liveqe_{name}_total")) for name in ("predictions", "labels"))
        ),
        panel("Latency", "s", *((f"p{n}", f"histogram_quantile(0.{n}, {buckets})") for n in (50, 99))),
        panel(
            "Lag",
            "short",
            ("{{topic}}, events", "sum by (topic) (liveqe_input_lag_events)"),
            ("journal, records", "sum(liveqe_journal_lag_records)"),
        ),
        panel("Rejects", "ops", ("{{cause}}", rate("liveqe_rejected_total", "by (cause)"))),
        panel(
            "Post-edits that wait for their segment", "short", ("waiting", "sum(liveqe_waiting_post_edits)")
        ),
        panel(
            "Checkpoint age",
            "s",
            ("partition {{partition}}", "max by (partition) (liveqe_checkpoint_age_seconds)"),
        ),
    )


if __name__ == "__main__":
    for build in (quality, operations):
        (Path(__file__).parent / "provisioning/dashboards" / f"{build.__name__}.json").write_text(build())
