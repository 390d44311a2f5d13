"""When the job ran, and whether something happened in time to be its cause."""

from dataclasses import dataclass
from typing import Literal

from gpu_forensics.features.liveness import Present
from gpu_forensics.features.logs.order import earliest
from gpu_forensics.features.logs.timeline import Timeline
from gpu_forensics.parsers.evidence.bounds import Bounds
from gpu_forensics.parsers.evidence.node import Alarm, NodeRows
from gpu_forensics.parsers.text.clock import is_yearless, may_be_zone_gap

Timing = Literal["at_failure", "shifted", "unknown", "earlier_in_run", "before_start", "outside"]

_DRIFT = 300  # `dmesg -T` can be minutes off
_UNLOGGED = 1800  # how long a job may have been failing before its first dated line
STALE_AGE = 86400


@dataclass
class Window:
    start: float | None = None
    alive_until: float | None = None  # the last moment at which the job is known to have been well
    end: float | None = None
    landmarks: tuple[float, ...] = ()  # moments at which a cause would have struck
    utc_offset: float | None = None
    is_given: bool = False

    def on_job_clock(self, time: float, utc_offset: float | None) -> float:
        """A stamp with no zone, or in any zone but UTC, is taken for the node's local time."""
        if utc_offset is None or self.utc_offset is None:
            return time
        return time - utc_offset + self.utc_offset

    def timing(self, alarm: Alarm) -> Timing:
        if alarm.time is None:
            return "outside" if (alarm.age or 0) > STALE_AGE else "unknown"
        if (
            self.end is None
            or self.alive_until is None
            or is_yearless(alarm.time) != is_yearless(self.end)
        ):
            return "unknown"
        first = self.on_job_clock(alarm.time, alarm.utc_offset)
        last = self.on_job_clock(alarm.last_time or alarm.time, alarm.utc_offset)
        slack = 0 if self.is_given else _DRIFT
        if first <= self.end + slack and last >= self.alive_until - slack:
            return "at_failure"
        if self._may_be_shifted(alarm, first, last):
            return "shifted"
        if first > self.end or self.is_given:
            return "outside"
        return "earlier_in_run" if last >= (self.start or self.end) else "before_start"

    def _may_be_shifted(self, alarm: Alarm, first: float, last: float) -> bool:
        if self.is_given or (self.utc_offset is not None and alarm.utc_offset is not None):
            return False
        gaps = [(first + last) / 2 - landmark for landmark in self.landmarks]
        tolerance = min(90 + (last - first) / 2, 400)
        # With no zone on either side, only whole hours are believed.
        return any(
            may_be_zone_gap(gap, tolerance)
            and (alarm.utc_offset is not None or round(gap / 1800) % 2 == 0)
            for gap in gaps
        )


def find_window(
    timeline: Timeline, node: NodeRows, bounds: Bounds, present: Present | None
) -> Window:
    rows = timeline.rows
    steps = [row.time for row in timeline.course.rows if row.time]
    times = [*steps, *(event.time for event in rows.events if event.time)]
    signs = [
        *(t.event for t in timeline.troubles),
        *timeline.echoes,
        *timeline.stops,
        *(d.event for d in timeline.deaths),
    ]
    first = earliest(event for event in signs if event.time)
    struck = [first.time - (first.number("wait_ms") or 0) / 1000] if first and first.time else []
    starts = [record.start for record in rows.records if record.start]
    ends = [record.end for record in rows.records if record.end]
    slow = timeline.course.slowdown if node.host_series else None
    onset = [slow.onset.time] if slow and slow.onset.time else []
    window = Window(
        min([*times, *starts, *struck], default=None),
        landmarks=(*struck, *onset, *sorted(steps)[-1:]),
    )
    if times or ends:
        window.end = max([*times, *ends]) + (
            0 if struck or ends or timeline.course.finish else _UNLOGGED
        )
        guessed = max(starts, default=0) if not times else min(struck or times) - _UNLOGGED
        window.alive_until = min([max(steps), *struck]) if steps else guessed
    window.utc_offset = _utc_offset(node, bounds, window.end)
    if present and present.watched and not (times or ends):  # the watch dates an undated log
        window.end = present.now + (window.utc_offset or 0)
        window.alive_until = window.end - present.watched.idle
    since, until = bounds.on_job_clock(window.utc_offset)
    if since or until:
        window.is_given = True
        window.start = window.alive_until = since or window.start or 1e8
        window.end = until or window.end or 4e9
    return window


def _utc_offset(node: NodeRows, bounds: Bounds, at: float | None) -> float | None:
    if (given := bounds.utc_offset_at(at or 1.7e9)) is not None:
        return given
    stated = [info.utc_offset for info in node.hosts if info.utc_offset is not None]
    return (
        next(iter(stated), None)
        if stated
        else next((a.utc_offset for a in reversed(node.alarms) if a.utc_offset), None)
    )
