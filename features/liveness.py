"""Whether a launch still runs, has stalled or has ended, at the moment that it is looked at."""

from dataclasses import dataclass
from datetime import datetime, tzinfo
from itertools import pairwise
from statistics import median
from typing import Literal

from gpu_forensics.features.logs.course import Course
from gpu_forensics.features.logs.timeline import Timeline
from gpu_forensics.parsers.text.clock import in_year_of, may_be_zone_gap

State = Literal["running", "stalled", "ended"]

_UNDER_WAY = ("PENDING", "RUNNING", "SUSPENDED")
_HEARTBEAT_SECONDS = 30  # a probe beats four times a second, but NFS shows it late
_CLOCK_SLACK = 120
_LEAST_PATIENCE, _PATIENCE_IN_A_PHASE = 300, 900
_FORGOTTEN_AFTER = 86400  # seconds; no one lets a job hang for longer, so its end was not logged


@dataclass(frozen=True)
class Watched:
    """What `watch` saw as the files grew. It needs no timestamps in them."""

    idle: float
    is_stalled: bool
    slowdown: tuple[float, float] | None = None  # seconds for a step, before and after


@dataclass(frozen=True)
class Present:
    """In seconds since 1970, UTC."""

    now: float
    last_write: float
    watched: Watched | None = None


@dataclass(frozen=True)
class Liveness:
    state: State | None = None
    idle: float | None = None  # seconds since its last progress
    is_alive: bool = False  # more than the lack of an ending shows it
    watched: Watched | None = None

    @property
    def hangs(self) -> bool:
        return self.state == "stalled" and self.is_alive


def find_liveness(timeline: Timeline, present: Present | None, zone: tzinfo | None) -> Liveness:
    """With no `present`, as in a scan, a launch has ended or the files cannot tell."""
    traces = timeline.rows.traces.traces
    heartbeats = (trace.last_time or 0 for trace in traces if trace.ending == "none")
    beats = present is not None and any(
        abs(present.now - beat) < _HEARTBEAT_SECONDS for beat in heartbeats
    )
    if _has_ended(timeline, beats):
        return Liveness("ended")
    if present is None:
        return Liveness()
    if watched := present.watched:
        return Liveness("stalled" if watched.is_stalled else "running", watched.idle, True, watched)
    if beats:
        return Liveness("stalled" if any(t.is_stalled for t in traces) else "running", None, True)
    idle = _idle_seconds(timeline.course, present, zone)
    is_listed = any(record.state == "RUNNING" for record in timeline.rows.records)
    if idle is None or (not is_listed and (timeline.troubles or timeline.echoes)):
        return Liveness()
    is_stalled = idle > _patience(timeline.course)
    return Liveness("stalled" if is_stalled else "running", idle, is_listed)


def _has_ended(timeline: Timeline, beats: bool) -> bool:
    """One rank's error or exit is no end, since the others may wait for it until a timeout."""
    rows = timeline.rows
    if rows.records and all(record.state not in _UNDER_WAY for record in rows.records):
        return True
    if timeline.stops or timeline.facts("summary") or timeline.facts("failure_status"):
        return True
    probes = [trace for trace in rows.traces.traces if trace.ending]
    if probes and all(trace.ending != "none" for trace in probes):
        return True
    if beats:
        return False
    ends = (e.signature for e in rows.events if e.signature.marks in ("end", "restart"))
    # srun leaves the other tasks running, and torchrun may start its workers again.
    if any(each.topic != "task_exit" and not each.id.startswith("torchrun.") for each in ends):
        return True
    dead = {t.process for t in timeline.troubles if t.event.from_top and not t.doubts}
    dead |= {death.process for death in timeline.deaths}
    is_alone = not timeline.facts("multi_process")
    return bool(timeline.course.finish) or (is_alone and len(dead) >= max(1, timeline.size))


def _idle_seconds(course: Course, present: Present, zone: tzinfo | None) -> float | None:
    """Since the last dated step. A file's own time may only be that of a copy."""
    stamp = max((row.time for row in course.rows if row.time), default=None)
    if stamp is None:
        return None
    offset = datetime.fromtimestamp(present.now, zone).astimezone(zone).utcoffset()
    logged = in_year_of(stamp, present.now) - (offset.total_seconds() if offset else 0)
    idle = present.now - logged
    if zone is None and may_be_zone_gap(present.last_write - logged):
        idle = present.now - present.last_write  # the least that it can be, in any zone
        return idle if _patience(course) < idle < _FORGOTTEN_AFTER else None
    return max(0, idle) if -_CLOCK_SLACK < idle < _FORGOTTEN_AFTER else None


def _patience(course: Course) -> float:
    """Only a sample of the steps is kept, so a gap is a pause only beyond what its steps took."""
    file = course.last.file if course.last else None
    rows = [row for row in course.rows if row.time and row.file == file]
    gaps = [
        ((b.time or 0) - (a.time or 0), max(1, (b.step or 0) - (a.step or 0)))
        for a, b in pairwise(rows)
        if b.time != a.time
    ]
    if not gaps:
        return _PATIENCE_IN_A_PHASE
    step, fewest = median(gap / steps for gap, steps in gaps), min(steps for _, steps in gaps)
    longest = max(gap - (steps - fewest) * step for gap, steps in gaps)
    return max(_PATIENCE_IN_A_PHASE if course.announced_phase else _LEAST_PATIENCE, 3 * longest)
