"""Putting records on the job's clock: lsb.acct counts from 1970, and bjobs leaves out the year."""

from collections.abc import Iterable
from dataclasses import replace

from gpu_forensics.parsers.evidence.bounds import Bounds
from gpu_forensics.parsers.evidence.node import JobRecord
from gpu_forensics.parsers.evidence.rows import LaunchRows
from gpu_forensics.parsers.text.clock import in_year_of, is_yearless

WIDEST_ZONE = 14 * 3600
_ZONE_STEP = 1800
_SLACK = 300
_DISPATCH_SECONDS = 20  # one format gives the dispatch as a run's start, and another its script's


def has_no_zone(record: JobRecord) -> bool:
    return record.is_utc and record.utc_offset is None


def apply_zone(records: Iterable[JobRecord], bounds: Bounds) -> None:
    for record in filter(has_no_zone, records):
        if (offset := bounds.utc_offset_at(record.end or record.start or 0)) is not None:
            _shift(record, offset)


def _shift(record: JobRecord, offset: float) -> None:
    record.utc_offset = offset
    record.start, record.end = (time and time + offset for time in (record.start, record.end))


def began_together(first: JobRecord, second: JobRecord) -> bool:
    if not first.start or not second.start:
        return False
    gap = abs(in_year_of(first.start, second.start) - in_year_of(second.start, first.start))
    if first.is_utc and second.is_utc:
        return first.start - (first.utc_offset or 0) == second.start - (second.utc_offset or 0)
    if (first.is_utc or second.is_utc) and gap <= WIDEST_ZONE + _DISPATCH_SECONDS:
        gap = abs(gap - round(gap / _ZONE_STEP) * _ZONE_STEP)
    return gap <= _DISPATCH_SECONDS


def on_clock_of(launch: LaunchRows, runs: list[JobRecord]) -> list[JobRecord]:
    """Copies of the runs, in the year of the last one's log, and in the zone that fits it."""
    times = [row.time for row in (*launch.events, *launch.progress) if row.time]
    runs = [replace(run) for run in runs]
    if not times or is_yearless(last := max(times)):
        return runs
    for run in runs:
        run.start, run.end = (time and in_year_of(time, last) for time in (run.start, run.end))
    if has_no_zone(runs[-1]) and (offset := _fitting_offset(runs[-1], min(times), last)):
        for run in filter(has_no_zone, runs):
            _shift(run, offset)
        launch.notes.append(
            f"The scheduler's record fits the log only if the job's clock is {offset / 3600:+g} h "
            "from UTC. That was assumed; set --timezone to be sure."
        )
    return runs


def _fitting_offset(run: JobRecord, first: float, last: float) -> float:
    """Of those that put the log within the run, the one that leaves least of an end unlogged."""
    start, end = run.start, run.end
    if not start or not end:
        return 0
    fitting = [
        offset
        for offset in range(-WIDEST_ZONE, WIDEST_ZONE + 1, _ZONE_STEP)
        if start + offset - _SLACK <= first and last <= end + offset + _SLACK
    ]
    if not fitting or 0 in fitting:
        return 0
    return min(fitting, key=lambda o: min(abs(first - start - o), abs(end + o - last)))
