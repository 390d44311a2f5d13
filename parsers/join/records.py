"""Finding, among the scheduler's records, those of the job that the logs are about."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

from gpu_forensics.parsers.evidence.node import JobRecord
from gpu_forensics.parsers.evidence.rows import LaunchRows
from gpu_forensics.parsers.io.errors import InputError
from gpu_forensics.parsers.join.record_clocks import (
    WIDEST_ZONE,
    began_together,
    has_no_zone,
    on_clock_of,
)
from gpu_forensics.parsers.text.clock import in_year_of, is_yearless

_SLACK = 300
_BATCH_TASK = re.compile(r"(\d{3,})[.\[-](\d+)\b")  # train.o123.4, 123[4].pbs01.OU
_LISTED_IDS = 10


def attach_records(
    all_launches: list[LaunchRows], main: LaunchRows, records: list[JobRecord], wanted: str | None
) -> list[LaunchRows]:
    """Each run that the scheduler recorded is a launch, since a requeue overwrites the log."""
    jobs: defaultdict[str, list[JobRecord]] = defaultdict(list)
    for record in records:
        jobs[record.job_id].append(record)
    if wanted and wanted not in jobs and wanted != main.job_id:
        known = sorted({*jobs, *(launch.job_id for launch in all_launches if launch.job_id)})
        have = ", ".join(known[-_LISTED_IDS:]) or "none"
        more = f" and {len(known) - _LISTED_IDS:,} more" if len(known) > _LISTED_IDS else ""
        raise InputError(f"job {wanted} is not among the files' job ids: {have}{more}")
    chosen = (wanted if wanted in jobs else None) or _choose(main, jobs)
    if chosen is None and jobs:
        main.notes.append(
            f"None of the scheduler's {len(jobs)} jobs could be matched to these logs; "
            "name one with --job."
        )
    if len(jobs) > 1 and not wanted and not main.outputs:
        main.notes.append(
            f"The scheduler's records hold {len(jobs)} jobs. This is the last, {chosen}; name "
            "another with --job."
        )
    joined: list[LaunchRows] = []
    for job, launches in groupby(all_launches, lambda launch: launch.job):
        own = list(launches)
        name = chosen if job == main.job else own[-1].job_id
        joined += _with_runs(own, jobs[name]) if name and name in jobs else own
    return joined


def _with_runs(launches: list[LaunchRows], records: list[JobRecord]) -> list[LaunchRows]:
    last = launches[-1]
    if records[0].pod:
        last.records = distinct_runs(records)
        return launches
    last.is_queued_again = len(records) > 1 and records[-1].state == "PENDING"
    runs = distinct_runs(records)
    if runs[-1].scheduler != "slurm":
        runs = on_clock_of(last, runs)
    if last.outputs and len(runs) > 1 and _is_after(runs[-1], last):  # the log is of an earlier run
        launches = [*launches, LaunchRows(job=last.job, job_id=last.job_id)]
    unlogged = [LaunchRows(job=last.job, job_id=last.job_id) for _ in runs[len(launches) :]]
    launches = [*unlogged, *launches]
    # Several launches in one allocation all belong to its one record, but only the last ended it.
    for launch, record in zip(reversed(launches), reversed(runs), strict=False):
        launch.records = [record]
        launch.restarted |= record is not runs[0]
    return launches


def _is_after(run: JobRecord, launch: LaunchRows) -> bool:
    requeues = [event for event in launch.events if event.signature.marks == "restart"]
    return any(event.time and run.start and event.time < run.start for event in requeues)


def _choose(launch: LaunchRows, jobs: dict[str, list[JobRecord]]) -> str | None:
    if not launch.outputs:
        return next(reversed(jobs), None)
    # An array task's log gives its raw id, which for the last task is the whole array's.
    named = [launch.job_id or ""]
    named += (event.fields["job"] for event in launch.events if "job" in event.fields)
    files = {row.file for row in launch.outputs}
    for file in sorted(files):
        named += ("_".join(task) for task in _BATCH_TASK.findall(file))
        named += re.findall(r"\d+_\d+", file) + re.findall(r"\d{3,}", file)
    # LSF puts its summary in the log itself, and the last is that of the last run.
    named += (
        job
        for job in reversed(jobs)
        if any(row.quote.file in files for row in jobs[job] if row.scheduler == "lsf")
    )
    named += (row.job_id for rows in jobs.values() for row in rows if row.pod in launch.hosts)
    if found := next((name for name in named if name in jobs), None):
        return found
    fitting = [name for name, rows in jobs.items() if any(_could_be(launch, row) for row in rows)]
    return fitting[0] if len(fitting) == 1 else None


def _could_be(launch: LaunchRows, record: JobRecord) -> bool:
    if record.hosts and launch.hosts and not record.pod and not launch.hosts & set(record.hosts):
        return False
    rows = launch.progress or launch.events
    time = next((row.time for row in reversed(rows) if row.time), None)
    if time is None or record.start is None or time < 1e8:
        return True
    slack = _SLACK + (WIDEST_ZONE if has_no_zone(record) else 0)
    start, end = (in_year_of(moment, time) for moment in (record.start, record.end or time))
    return start - slack <= time <= end + slack


def distinct_runs(records: Iterable[JobRecord]) -> list[JobRecord]:
    """Daily exports overlap, and list a run once as running and once as ended."""
    runs: dict[object, JobRecord] = {}
    for record in records:
        key: object = record.pod or record.start or record.state
        if record.scheduler != "slurm" and record.start:  # each of their formats has its own clock
            key = next((k for k, run in runs.items() if began_together(run, record)), key)
        if key not in runs or _completeness(record) >= _completeness(runs[key]):
            runs[key] = record
    started = [run for run in runs.values() if run.start or run.pod] or list(runs.values())
    return sorted(started, key=lambda run: (run.start or 0, run.pod or ""))


def _completeness(record: JobRecord) -> tuple[bool, ...]:
    is_over = record.state not in ("PENDING", "RUNNING", "SUSPENDED", "COMPLETING")
    has_clock = not (has_no_zone(record) or (record.start and is_yearless(record.start)))
    has_reason = record.scheduler != "slurm" and record.state != "FAILED"
    return is_over, has_reason, bool(record.hosts), record.gpus is not None, has_clock
