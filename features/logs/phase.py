"""Where in its life a launch was when it ended."""

from gpu_forensics.features.logs.timeline import Timeline
from gpu_forensics.parsers.evidence.faults import Phase

_FIRST_OPERATIONS, _MANY_OPERATIONS = 3, 100
_NCCL_TOPICS = ("link", "connect", "nccl_error", "peer_lost", "watchdog")


def find_phase(timeline: Timeline) -> Phase | None:
    """None where the files do not show it, as when steps went to a log that was not given."""
    course = timeline.course
    if course.finish:
        return "teardown"
    if course.rows:
        latest = max(course.rows, key=lambda row: (row.time or 0, row.line))
        is_over = latest.phase == "evaluation" and latest.step == latest.total
        return course.announced_phase or ("training" if is_over else latest.phase)
    issued = max((row.seq for row in timeline.rows.collectives), default=0)
    if issued > _MANY_OPERATIONS:
        return "training"
    if any(row.step != row.total for row in course.preparation[-1:]):
        return "data_preparation"
    if timeline.echoes_about("rendezvous"):
        return "rendezvous"
    inits = timeline.facts("comm_init")
    if timeline.echoes_about(*_NCCL_TOPICS) and (
        0 < issued <= _FIRST_OPERATIONS or _is_at_init(timeline)
    ):
        return "first_collective"
    has_started = inits or any(
        e.signature.marks in ("launch", "start") for e in timeline.rows.events
    )
    is_refused = any(trouble.fault == "launch_config" for trouble in timeline.troubles)
    return (
        "start_up"
        if is_refused or (has_started and course.preparation) or _cannot_import(timeline)
        else None
    )


def _is_at_init(timeline: Timeline) -> bool:
    """NCCL's lines go to standard output, so steps would be there too, had there been any."""
    inits = timeline.facts("comm_init")
    return bool(inits) and not timeline.rows.calls and not timeline.rows.collectives


def _cannot_import(timeline: Timeline) -> bool:
    errors = {trouble.event.fields.get("exception") for trouble in timeline.troubles}
    return bool(errors & {"ModuleNotFoundError", "ImportError", "SyntaxError"})
