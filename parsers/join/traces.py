"""Giving dumps, probe files and reports to the launch that left them."""

from itertools import pairwise
from statistics import median

from gpu_forensics.parsers.evidence.node import Gpu
from gpu_forensics.parsers.evidence.rows import LaunchRows, Process
from gpu_forensics.parsers.evidence.traces import Outlier, Stack, Trace, TraceRows
from gpu_forensics.parsers.io import limits
from gpu_forensics.parsers.join.collectives import DEFAULT_GROUP
from gpu_forensics.parsers.join.profiles import current_profiles, gpu_indices
from gpu_forensics.parsers.text.clock import is_yearless

_RESTART_SECONDS = 600
_STALE_SECONDS = 3600  # behind its peers; a rank that hangs is behind by one step
_OTHER_RUN_SECONDS = 15 * 3600  # before the log's start, which no time zone explains


def writer_of(rows: TraceRows, launches: list[LaunchRows], main: LaunchRows) -> LaunchRows:
    """`main`, unless the dumps are from another day than its log and may be another job's."""
    written = max((trace.last_time or 0 for trace in rows.traces), default=0)

    def is_possible(launch: LaunchRows) -> bool:
        times = [row.time for row in launch.progress if row.time and not is_yearless(row.time)]
        slack = _OTHER_RUN_SECONDS
        return not (times and written) or min(times) - slack < written < max(times) + slack

    last_launches = {launch.job: launch for launch in launches}.values()
    return next(filter(is_possible, [main, *reversed(last_launches)]), main)


def attach_traces(
    launches: list[LaunchRows], main: LaunchRows, rows: TraceRows
) -> list[LaunchRows]:
    """A restart leaves a second probe file for each rank, so it is a launch if no log shows it."""
    generations = _generations(rows.traces)
    older = {id(trace) for generation in generations[:-1] for trace in generation}
    rows.traces = [trace for trace in rows.traces if id(trace) not in older]
    _attach(main, rows)
    own = [launch for launch in launches[: launches.index(main) + 1] if launch.job == main.job]
    for later, earlier in pairwise(generations[::-1]):
        successor = own.pop()
        if not own:
            own = [LaunchRows(job=main.job, job_id=main.job_id)]
            launches.insert(launches.index(successor), own[0])
            successor.restarted = _followed_at_once(earlier, later)
        _attach(own[-1], TraceRows(earlier, reports=[earlier[0].quote]))
    return launches


def _generations(traces: list[Trace]) -> list[list[Trace]]:
    """The probe's files by launch, oldest first. A rank's second process begins the next."""
    probes = {(t.rank, t.host, t.pid, t.last_time): t for t in traces if t.ending and t.last_time}
    generations: list[dict[int | None, Trace]] = []
    for trace in sorted(probes.values(), key=lambda t: _began(t) or t.last_time or 0):
        if not generations or trace.rank in generations[-1]:
            generations.append({})
        generations[-1][trace.rank] = trace
    return [list(generation.values()) for generation in generations[-limits.LAUNCHES :]]


def _began(trace: Trace) -> float | None:
    starts = trace.timings.start
    return None if starts is None else next((float(start) for start in starts if start > 0), None)


def _followed_at_once(earlier: list[Trace], later: list[Trace]) -> bool:
    end = max(trace.last_time or 0 for trace in earlier)
    return min(_began(t) or t.last_time or 0 for t in later) - end < _RESTART_SECONDS


def _attach(launch: LaunchRows, rows: TraceRows) -> None:
    launch.traces = rows
    rows.traces = _current(launch, [t for t in rows.traces if (t.rank or 0) < limits.WORLD_SIZE])
    for rank, host, gpu in rows.placements:
        _place(launch, rank, host, gpu)
    for trace in rows.traces:
        if trace.rank is not None:
            process = _place(launch, trace.rank, trace.host, trace.gpu)
            process.pid = process.pid or trace.pid
            process.local_rank = (
                trace.local_rank if process.local_rank is None else process.local_rank
            )
    _place_profiles(launch, rows)
    _place_reports(launch, rows)
    sizes = [trace.world_size for trace in rows.traces if trace.world_size]
    if sizes and max(launch.ranks, default=0) < max(sizes) <= limits.WORLD_SIZE:
        launch.world_size = max(sizes)
    if rows.traces:
        count = max(launch.world_size or 0, max(launch.ranks, default=-1) + 1)
        launch.ranks = {rank: launch.ranks.get(rank) or Process(rank) for rank in range(count)}
        _add_collectives(launch, rows.traces)
    launch.ranks = dict(sorted(launch.ranks.items()))


def _current(launch: LaunchRows, traces: list[Trace]) -> list[Trace]:
    """A dump from an earlier run looks valid, and its name is reused."""
    newest = {
        trace.rank: trace
        for trace in sorted(traces, key=lambda t: (t.ending is not None, t.last_time or 0))
    }
    times = [trace.last_time for trace in newest.values() if trace.last_time]
    logged = [
        row.time
        for row in (*launch.events, *launch.progress)
        if row.time and not is_yearless(row.time)
    ]
    oldest = max(
        median(times) - _STALE_SECONDS if times else 0, min(logged, default=0) - _OTHER_RUN_SECONDS
    )
    if stale := [
        trace for trace in newest.values() if trace.last_time and trace.last_time < oldest
    ]:
        launch.notes.append(
            f"{len(stale)} dump(s) are from an earlier run and were left out, such as "
            f"{stale[0].quote.file}."
        )
    return [trace for trace in newest.values() if not trace.last_time or trace.last_time >= oldest]


def _place(launch: LaunchRows, rank: int, host: str | None, gpu: Gpu) -> Process:
    process = launch.ranks.setdefault(rank, Process(rank))
    process.host = process.host or launch.host_of_address.get(host or "", host)
    if not process.gpu.uuid and (gpu.uuid or process.gpu == Gpu()):
        process.gpu = gpu
    launch.hosts.update(filter(None, [process.host]))
    return process


def _place_profiles(launch: LaunchRows, rows: TraceRows) -> None:
    rows.profiles = current_profiles(launch, rows.profiles)
    gpus = gpu_indices(rows.profiles)
    for profile in rows.profiles:
        if profile.rank is not None:
            _place(launch, profile.rank, profile.host, Gpu(gpus.get(profile.rank)))
    size = max((profile.world_size or 0 for profile in rows.profiles), default=0)
    if max(launch.ranks, default=0) < size <= limits.WORLD_SIZE:
        launch.world_size = size
    if 0 < (traced := len({profile.rank for profile in rows.profiles})) < size:
        launch.notes.append(
            f"Profiler traces cover {traced} of {size} ranks, so the others' pace is not known."
        )


def _place_reports(launch: LaunchRows, rows: TraceRows) -> None:
    for outlier in rows.outliers:
        outlier.host = launch.host_of_address.get(outlier.host or "", outlier.host)
        if (
            outlier.is_world
            and outlier.comm_rank is not None
            and outlier.comm_rank < limits.WORLD_SIZE
        ):
            process = _place(launch, outlier.comm_rank, outlier.host, Gpu(outlier.gpu))
            process.pid, outlier.rank = process.pid or outlier.pid, outlier.comm_rank
    by_pid: dict[int | None, list[Process]] = {}
    for process in launch.ranks.values():
        by_pid.setdefault(process.pid, []).append(process)
    named: list[Outlier | Stack] = [*rows.outliers, *rows.stacks]
    for row in named:
        owners = [
            p
            for p in by_pid.get(row.pid, [])
            if row.pid and (not row.host or p.host in (row.host, None))
        ]
        if row.rank is None and len(owners) == 1:
            row.rank = owners[0].rank
    for stack in rows.stacks:
        if stack.rank is not None and stack.rank < limits.WORLD_SIZE:
            _place(launch, stack.rank, stack.host, Gpu())


def _add_collectives(launch: LaunchRows, traces: list[Trace]) -> None:
    # A rank's own record knows groups and operations better than its log does.
    traced = {trace.rank for trace in traces if trace.tail or trace.unreached}
    known = {(row.rank, row.group, row.seq): row for trace in traces for row in trace.tail}
    from_logs = launch.collectives
    launch.collectives = [row for trace in traces for row in trace.tail]
    for row in from_logs:
        if same := known.get((row.rank, row.group, row.seq)):
            same.quote = row.quote if row.done is False else same.quote
        elif row.rank not in traced:
            row.size = None  # sources count sizes in different ways
            launch.collectives.append(row)
    for trace in traces:
        for name, members in trace.groups.items():
            if name not in launch.groups:
                launch.groups[name] = set(members)
    launch.groups[DEFAULT_GROUP] = set(launch.ranks)
