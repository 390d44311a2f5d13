"""Giving a year to the stamps of glog and syslog, which have none."""

from collections.abc import Sequence
from statistics import median_high

from gpu_forensics.parsers.evidence.bounds import Bounds
from gpu_forensics.parsers.evidence.node import Alarm, NodeRows
from gpu_forensics.parsers.evidence.rows import ParsedFile, Row
from gpu_forensics.parsers.text.clock import in_year_of, is_yearless

_COMPARED = 50


def complete_years(files: list[ParsedFile], node: NodeRows, bounds: Bounds) -> None:
    """A file's own dated lines decide. Else the source that is nearest in the year does."""
    logs = [[row for table in file.rows.tables() for row in table if row.time] for file in files]
    own_dates = [_typical_date(rows) for rows in logs]
    dates = sorted(set(filter(None, own_dates)))[-_COMPARED:] or _node_dates(node, bounds)[:1]
    if not dates:
        return
    for rows, own in zip(logs, own_dates, strict=True):
        reference = own or _nearest(dates, rows)
        for row in rows:
            row.time = row.time and in_year_of(row.time, reference)
    reference = _nearest(dates, node.alarms)
    for alarm in node.alarms:
        alarm.time = alarm.time and in_year_of(alarm.time, reference)
        alarm.last_time = alarm.last_time and in_year_of(alarm.last_time, reference)


def _typical_date(rows: list[Row]) -> float | None:
    dated = [row.time for row in rows if row.time and not is_yearless(row.time)]
    return median_high(dated) if dated else None


def _node_dates(node: NodeRows, bounds: Bounds) -> list[float]:
    times = [
        *bounds.on_job_clock(0),
        *(record.start for record in node.jobs[-1:]),
        *(float(s.times[-1]) for s in node.series[:1] if s.times is not None and len(s.times)),
        *(alarm.time for alarm in reversed(node.alarms)),
    ]
    return [time for time in times if time and not is_yearless(time)]


def _nearest(dates: list[float], rows: Sequence[Row | Alarm]) -> float:
    time = next((row.time for row in reversed(rows) if row.time and is_yearless(row.time)), None)
    return min(dates, key=lambda date: abs(in_year_of(time, date) - date) if time else 0)
