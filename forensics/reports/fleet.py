"""The fleet's report, as text or CSV."""

import shlex
from typing import Any

from gpu_forensics.reports.causes import CSV_COLUMNS, cause_lines, flat_cause
from gpu_forensics.reports.node_history import NODE_TABLES
from gpu_forensics.reports.plain import printable
from gpu_forensics.reports.tables import Column, aligned, as_csv

_LOST = Column("gpu_hours_lost", "GPU-hours lost", ",.0f", "unknown")
_RUNS, _FAILURES = Column("runs", "runs", ","), Column("failures", "failures", ",")
_BROKEN = Column("infrastructure_failures", "of infrastructure", ",")
TABLES = {
    "repeat_offenders": (
        "Repeat offenders",
        [
            Column("host", "host"),
            Column("basis", "basis"),
            Column("incidents", "incidents", ","),
            Column("expected", "expected", ".2f"),
            _RUNS,
            Column("faults", "faults"),
            Column("gpu_uuid", "GPU"),
            Column("tied_with", "never apart from"),
        ],
    ),
    **NODE_TABLES,
    "faults": (
        "Faults",
        [Column("fault", "fault"), Column("count", "count", ","), _LOST, _FAILURES],
    ),
    "goodput": (
        "Hours that gave no training",
        [
            Column("loss", "lost to"),
            _LOST,
            Column("share", "of the hours measured", ".1%"),
            _RUNS,
            Column("runs_unknown", "runs where it is unknown", ","),
        ],
    ),
    "trend": (
        "Trend",
        [
            Column("from", "from", missing="undated"),
            _RUNS,
            _FAILURES,
            _BROKEN,
            Column("unexplained_failures", "unexplained", ","),
            _LOST,
        ],
    ),
    "mtbf": (
        "Mean time between failures",
        [
            Column("gpus", "GPUs", missing="size or hours unknown"),
            _RUNS,
            _FAILURES,
            Column("mtbf_hours", "hours between", ",.1f"),
            _BROKEN,
            Column("infrastructure_mtbf_hours", "hours between", ",.1f"),
        ],
    ),
    "unexplained": (
        "Unexplained failures, to label next",
        [
            Column("count", "count", ","),
            _LOST,
            Column("jobs", "latest jobs"),
            Column("line", "line"),
            Column("group", "group"),
        ],
    ),
}
CAUSES = "Causes, the costliest first"
NO_OFFENDER = "No host or GPU failed more often than expected for its use."
_SHOWN_GROUPS = 10
_CUT = ("unexplained", *NODE_TABLES)
_REMAINDERS = {"trend": "undated", "mtbf": "untimed"}  # the runs that a table has no place for


def headline(report: dict[str, Any]) -> list[str]:
    period = (
        f", {report['since'][:10]} to {report['until'][:10]}"
        if report["since"] and report["until"]
        else ""
    )
    hours = (
        "GPU-hours are unknown."
        if report["gpu_hours"] is None
        else f"{report['gpu_hours_lost']:,.0f} of {report['gpu_hours']:,.0f} GPU-hours went to "
        "runs that failed or were preempted."
    )
    unread = (
        f" {report['unreadable_jobs']:,} could not be read." if report["unreadable_jobs"] else ""
    )
    silent = report["unconfirmed_failures"]
    doubt = f" Of those, {silent:,} only fell silent, and may not have failed." if silent else ""
    return [
        f"{report['jobs']:,} jobs{period}.{unread}",
        f"{report['failures']:,} failures: {report['infrastructure_failures']:,} of "
        "infrastructure, "
        f"{report['unexplained_failures']:,} unexplained.{doubt}",
        hours,
    ]


def exclude_flag(report: dict[str, Any]) -> str | None:
    return f"--exclude={shlex.quote(report['exclude'])}" if report["exclude"] else None


def filled(columns: list[Column], rows: list[dict[str, Any]]) -> list[Column]:
    """Leaves out the empty columns, unless they have a word for being empty."""
    return [
        c for c in columns if c.missing != "-" or any(row[c.key] not in (None, []) for row in rows)
    ]


def table_rows(report: dict[str, Any], key: str) -> list[dict[str, Any]]:
    """With a last row for the runs that fit no other, so that the table adds up to the totals."""
    rest = report[_REMAINDERS[key]] if key in _REMAINDERS else None
    if not (rest and rest["runs"]):
        return list(report[key])
    return [*report[key], {column.key: rest.get(column.key) for column in TABLES[key][1]}]


def render_fleet(report: dict[str, Any]) -> str:
    lines = headline(report)
    if flag := exclude_flag(report):
        lines.append(f"Do:  Test these hosts, and until then submit with    {flag}")
    elif not report["repeat_offenders"]:
        lines.append(NO_OFFENDER)
    if report["causes"]:
        lines += ["", CAUSES, *cause_lines(report["causes"], _SHOWN_GROUPS)]
    for key, (title, columns) in TABLES.items():
        if rows := table_rows(report, key)[: _SHOWN_GROUPS if key in _CUT else None]:
            lines += ["", title, *(f"  {line}" for line in aligned(filled(columns, rows), rows))]
        if key in NODE_TABLES and len(rows) < len(report[key]):
            lines.append(f"  and {len(report[key]) - len(rows):,} more: --table {key}")
    if report["notes"]:
        lines += ["", "Notes", *(f"  {note}" for note in report["notes"])]
    return "\n".join(map(printable, lines)) + "\n"


def fleet_csv(report: dict[str, Any], table: str | None) -> str:
    tables = {"causes": list(map(flat_cause, report["causes"]))}
    tables |= {key: table_rows(report, key) for key in TABLES}
    if table == "causes":
        return as_csv(tables[table], CSV_COLUMNS)
    if table:
        return as_csv(tables[table], [column.key for column in TABLES[table][1]])
    return as_csv([{"table": key, **row} for key in tables for row in tables[key]], ["table"])
