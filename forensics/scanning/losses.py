"""The hours of one launch that gave no training: start-up, a last stall, and unsaved work."""

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.logs.order import earliest, seconds_between
from gpu_forensics.parsers.evidence.rows import Progress
from gpu_forensics.parsers.text.clock import in_year_of, may_be_zone_gap
from gpu_forensics.remedies.situation import Situation
from gpu_forensics.scanning.allocation import Allocation, logged_span
from gpu_forensics.store.tables import Row

_ZONE_SLACK = 300  # seconds
_ECHOES = 64
_LARGEST_STEP = 2**63 - 1  # that its column holds


def loss_columns(situation: Situation, held: Allocation) -> Row:
    """Each is None where the logs cannot tell."""
    seconds = {
        "startup_hours": _startup_seconds(situation.launch, held),
        "stall_hours": _stall_seconds(situation),
        "unsaved_hours": _unsaved_seconds(situation),
    }
    hours = {name: None if value is None else value / 3600 for name, value in seconds.items()}
    step = situation.step
    return hours | {"last_step": step if step is not None and step <= _LARGEST_STEP else None}


def _startup_seconds(launch: Launch, held: Allocation) -> float | None:
    """From the start of the allocation, or else the first dated line, to the first step."""
    steps = [row for row in launch.timeline.course.rows if row.phase == "training"]
    first, span = earliest(steps), logged_span(launch.rows)
    if first is None or first.time is None or span is None:
        return None
    unlogged = _seconds_before_the_log(span, held)
    if unlogged is None and first.time == span[0]:
        return None  # nothing dates what came before the first step
    seconds = (unlogged or 0) + first.time - span[0] - _seconds_of_work_before(first, steps)
    return max(0, seconds) if held.seconds is not None and seconds <= held.seconds else None


def _seconds_before_the_log(span: tuple[float, float], held: Allocation) -> float | None:
    """None unless the log and the scheduler seem to be on one clock."""
    if held.source != "scheduler" or held.start is None or held.seconds is None:
        return None
    lead = in_year_of(span[0], held.start) - held.start
    fits = 0 <= lead <= held.seconds - (span[1] - span[0]) + _ZONE_SLACK
    return lead if fits and not may_be_zone_gap(lead, _ZONE_SLACK) else None


def _seconds_of_work_before(first: Progress, steps: list[Progress]) -> float:
    """A program that logs every 100th step has trained for 100 by its first line."""
    later = (r for r in steps if r.file == first.file and (r.step or 0) > (first.step or 0))
    second = next((row for row in later if row.line > first.line), None)
    if not (first.step and second and second.step):
        return 0
    interval = max(0, seconds_between(first, second) or 0)
    return interval * min(1, first.step / (second.step - first.step))


def _stall_seconds(situation: Situation) -> float | None:
    """The timeout that ran out, or else the time from the last step to the sign of the end."""
    launch, timeline = situation.launch, situation.launch.timeline
    if not launch.hung:
        return None if situation.best.fault == "unknown" else 0
    waits = (echo.number("wait_ms") for echo in timeline.echoes[:_ECHOES])
    if milliseconds := next(filter(None, waits), None):
        return milliseconds / 1000
    end = earliest(row for row in (*timeline.echoes[:_ECHOES], *timeline.stops) if row.time)
    last = max((row for row in timeline.course.rows if row.time), key=_time, default=None)
    gap = seconds_between(last, end) if last and end else None
    return None if gap is None or gap < 0 or may_be_zone_gap(gap) else gap


def _time(row: Progress) -> float:
    return row.time or 0


def _unsaved_seconds(situation: Situation) -> float | None:
    """A log that names no checkpoint may still have saved some, so its loss is not known."""
    if not situation.was_cut_short:
        return None if situation.best.fault == "unknown" else 0
    return situation.checkpoint.lost_seconds if situation.checkpoint else None
