"""The fleet's report in Prometheus's text format, for node_exporter's textfile collector.

All are gauges over the report's period: a rescan may revise a job, so nothing only grows.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from gpu_forensics.reports.plain import printable

MOST_SERIES, MOST_CAUSES, LONGEST_LABEL = 100, 20, 100
_HOUR = 3600

Row = dict[str, Any]


class _Gauge(NamedTuple):
    name: str
    key: str | None  # of the value in a row; without one the row's presence is the news, as 1
    help: str

    def value_in(self, row: Row) -> float | None:
        value = row[self.key] if self.key else 1
        is_in_hours = self.key and "hours" in self.key
        return round(value * _HOUR) if value and is_in_hours else value


_TOTALS = (
    _Gauge("jobs", "jobs", "Jobs that ended in the period."),
    _Gauge("unreadable_jobs", "unreadable_jobs", "Jobs that could not be judged."),
    _Gauge("runs", "runs", "Launches that ended in the period."),
    _Gauge("failures", "failures", "Runs that failed."),
    _Gauge("infrastructure_failures", "infrastructure_failures", "Failures that were the site's."),
    _Gauge("unexplained_failures", "unexplained_failures", "Failures with no proved reason."),
    _Gauge("allocated_gpu_seconds", "gpu_hours", "GPU time of the runs."),
    _Gauge("lost_gpu_seconds", "gpu_hours_lost", "GPU time of failed and preempted runs."),
)
_FAULTS = (
    _Gauge("fault_runs", "count", "Runs with this fault, stops and slow runs included."),
    _Gauge("fault_lost_gpu_seconds", "gpu_hours_lost", "GPU time lost to this fault."),
)
_CAUSES = (
    _Gauge("cause_failures", "count", "Failures with this fingerprint, for the costliest."),
    _Gauge("cause_is_new", "is_new", "Whether this fingerprint first came in the period."),
)
_GOODPUT = (
    _Gauge("goodput_lost_gpu_seconds", "gpu_hours_lost", "GPU time that gave no training."),
    _Gauge("goodput_lost_ratio", "share", "Its share of the runs that show this loss or none."),
)
_MTBF = (
    _Gauge("mtbf_seconds", "mtbf_hours", "Time run for each failure, by job size."),
    _Gauge(
        "infrastructure_mtbf_seconds",
        "infrastructure_mtbf_hours",
        "Time run for each failure that was the site's, by job size.",
    ),
)
_LISTS = {
    "repeat_offenders": (
        _Gauge("repeat_offender", None, "A host or GPU that fails more than expected."),
        ("host", "gpu_uuid", "basis"),
    ),
    "dead_gpus": (
        _Gauge("dead_gpu", None, "A GPU that was lost, with no sign of life since."),
        ("host", "gpu_uuid"),
    ),
    "out_of_service": (
        _Gauge("out_of_service", None, "A host that is drained or down."),
        ("host",),
    ),
    "probation": (
        _Gauge("probation", None, "A host that came back in the last 7 days."),
        ("host",),
    ),
    "failed_repairs": (
        _Gauge("failed_repair", None, "A host that failed within 7 days of its return."),
        ("host",),
    ),
    "recurring_switches": (
        _Gauge("recurring_switch", None, "A switch behind two incidents or more."),
        ("switch",),
    ),
}
_LISTED = _Gauge("list_entries", "entries", "The whole length of a list, even where it is cut.")
_WRITTEN = _Gauge("report_timestamp_seconds", "now", "When this report was written.")


def render_metrics(report: dict[str, Any], now: float, knows_drains: bool) -> str:
    # Without a record of drains, an empty list does not mean that every host is in service.
    lists = [name for name in _LISTS if knows_drains or name != "out_of_service"]
    tables: list[tuple[Sequence[_Gauge], Sequence[str], Sequence[Row]]] = [
        ([_WRITTEN], (), [{"now": int(now)}]),
        (_TOTALS, (), [report]),
        (_FAULTS, ["fault"], report["faults"]),
        (_CAUSES, ["fingerprint", "fault", "cause"], _named_causes(report["causes"])),
        (_GOODPUT, ["loss"], report["goodput"]),
        (_MTBF, ["gpus"], report["mtbf"]),
        ([_LISTED], ["list"], [{"list": name, "entries": len(report[name])} for name in lists]),
        *(([_LISTS[name][0]], _LISTS[name][1], report[name]) for name in lists),
    ]
    return "".join(
        f"{line}\n"
        for gauges, labels, rows in tables
        for gauge in gauges
        for line in _lines(gauge, labels, rows)
    )


def _named_causes(causes: list[Row]) -> list[Row]:
    return [row for row in causes if row["fingerprint"] and row["is_confirmed"]][:MOST_CAUSES]


def _lines(gauge: _Gauge, labels: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    samples: dict[str, float] = {}  # the collector refuses a series that comes twice
    for row in rows:
        if (value := gauge.value_in(row)) is not None and len(samples) < MOST_SERIES:
            pairs = ",".join(f'{name}="{_escaped(row[name])}"' for name in labels if row[name])
            samples.setdefault(pairs and f"{{{pairs}}}", value)
    if samples:
        name = f"gpu_forensics_{gauge.name}"
        yield f"# HELP {name} {gauge.help}"
        yield f"# TYPE {name} gauge"
        yield from (f"{name}{pairs} {value:.15g}" for pairs, value in samples.items())


def _escaped(text: str) -> str:
    return printable(text)[:LONGEST_LABEL].replace("\\", "\\\\").replace('"', '\\"')
