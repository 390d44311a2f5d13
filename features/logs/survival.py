"""Whether a run went on after an alarm. Later progress clears an error; a finish alone does not."""

from collections import defaultdict
from functools import cached_property

from gpu_forensics.features.logs.course import Course
from gpu_forensics.features.logs.deaths import Death
from gpu_forensics.features.logs.order import CLOCK_SLACK, precedes, seconds_between
from gpu_forensics.parsers.evidence.rows import Event, LaunchRows

WAITING = ("watchdog", "work_status", "timeout")
CERTAIN = 0.92  # a line this strong is a cause wherever it stands

_IMPORT_ERRORS = ("ModuleNotFoundError", "ImportError")
_MANY_LINES = 300
_LINES_OF_A_FAREWELL, _LINES_OF_A_TRACEBACK = 8, 20
_WORTH_MORE_THAN_A_FINISH = 0.6
_GRACE_SECONDS = 600
_STEPS_OF_A_SURVIVOR = 21


class Survival:
    def __init__(
        self, rows: LaunchRows, course: Course, stops: list[Event], failures: list[Death]
    ) -> None:
        self._course, self._stops, self._failures = course, stops, failures
        self._has_waits = any(event.signature.topic in WAITING for event in rows.events)
        self._ends: defaultdict[str, int] = defaultdict(int)
        for output in rows.outputs:
            self._ends[output.file] = max(self._ends[output.file], output.line)
        self._first_steps = {row.file: row.line for row in course.rows[::-1] if not row.is_bar}
        self._last_openings = {
            e.file: e.line for e in rows.events if e.signature.marks in ("launch", "opening")
        }
        self._last_error: dict[object, int] = {}
        for event in filter(_is_fatal_otherwise, rows.events):
            self._last_error[event.file] = self._last_error[event.file, event.process] = event.line
        # PyTorch labels a traceback with its rank only once the process has joined its group.
        self._last_labelled_import = {
            e.file: e for e in rows.events if _is_import_error(e) and e.origin.rank is not None
        }

    def outlived(self, event: Event) -> bool:
        course, signature = self._course, event.signature
        if self.was_caught(event):
            return True
        if signature.topic == "oom_kill":  # only a step that is dated later shows a survivor
            return course.clock_shows_progress_after(event) or self._finished_after(event)
        is_fatal = event.relayed or (event.raised and event.origin.rank is not None)
        if self._may_stand_before_its_output(event):
            return False
        if course.finish and not self._failures and not is_fatal:
            return not self._outweighs_the_finish(event)
        if event.count == 1 and course.clock_shows_progress_after(event):
            return True
        if is_fatal or signature.topic in ("watchdog", "work_status", "dump_signal"):
            return False
        return course.lines_show_progress_after(event) or self._ran_until_stop(event)

    def _may_stand_before_its_output(self, event: Event) -> bool:
        """As `cat job.err job.out` leaves an uncaught error: above every step, and undated."""
        if not event.from_top or event.time or event.in_thread or _is_import_error(event):
            return False
        first_step = self._first_steps.get(event.file, 0)
        return self._last_openings.get(event.file, 0) < event.last_line < first_step

    def was_caught(self, event: Event) -> bool:
        """An optional import prints its traceback, and the program goes on to train or to fail."""
        if not _is_import_error(event) or event.relayed:
            return False
        writer = event.file if event.process.shared else (event.file, event.process)
        if self._last_error.get(writer, 0) > event.last_line + _LINES_OF_A_TRACEBACK:
            return True
        labelled = self._last_labelled_import.get(event.file)
        is_earlier = labelled and labelled.line > event.last_line and labelled.text != event.text
        if is_earlier and event.origin.rank is None:
            return True
        went_on = self._ends[event.file] - event.last_line > _MANY_LINES
        if went_on and self._course.last and not self._failures and not self._has_waits:
            return True
        process = None if event.process.shared else event.process
        own = self._course.last_after(event.file, event.last_line, 2, process)
        return len(own) > 1 or (len(own) == 1 and not own[0].is_bar)

    def is_last_word(self, event: Event) -> bool:
        """A script runs past a command that failed, unless that was the one that mattered."""
        course = self._course
        is_near_end = self._ends[event.file] - event.last_line <= _LINES_OF_A_FAREWELL
        return is_near_end and not course.rows and not course.finish and not self._stops

    def _finished_after(self, event: Event) -> bool:
        finish = self._course.finish
        return bool(
            finish and precedes(event, finish) and self._course.lines_show_progress_after(event)
        )

    def _outweighs_the_finish(self, event: Event) -> bool:
        """Echoes come with any teardown. A cause counts if it may have come after the last step."""
        finish, signature = self._course.finish, event.signature
        if finish is None or signature.role != "cause" or event.in_thread:
            return False
        if self._course.count_after(event.file, event.last_line) and not precedes(finish, event):
            return False
        if event.from_top and event.file != finish.file and not (finish.time and event.time):
            # In a stream of its own it cannot be ordered, so its place in that stream decides.
            is_last = self._ends[event.file] - event.last_line <= _MANY_LINES
            return is_last and not (_is_import_error(event) and self._course.last)
        if event.from_top:
            return not precedes(event, finish)
        if event.raised and not self._course.rows and precedes(finish, event):
            return True  # a finish with no step before it, and a traceback after, ended nothing
        is_plain = signature.topic == "exception" or signature.strength < _WORTH_MORE_THAN_A_FINISH
        return precedes(finish, event) and not is_plain

    def _ran_until_stop(self, event: Event) -> bool:
        if not self._stops or self._failures:
            return False
        idle = self._course.idle_seconds_before(self._stops[0])
        if idle is None:
            # With no clock, only an error that ends a program outweighs the scheduler's word.
            return (
                event.signature.role == "cause"
                and (not event.raised or self._wrote_much_after(event))
                and event.signature.strength < CERTAIN
                and not self._has_waits
            )
        return not event.from_top and idle < 300 and not self._stalled_before_stop

    @cached_property
    def _stalled_before_stop(self) -> bool:
        return self._course.stalled_before(self._stops[0])

    def _wrote_much_after(self, event: Event) -> bool:
        if event.from_top or (event.in_thread and not self._course.rows):
            return False
        return self._first_stops.get(event.file, 0) - event.last_line > _MANY_LINES

    @cached_property
    def _first_stops(self) -> dict[str, int]:
        return {row.file: row.line for row in sorted(self._stops, key=lambda row: -row.line)}


def trained_on_after(course: Course, stop: Event) -> bool:
    """Whether a signal ended only something beside the job, such as a monitor or a server."""
    if stop.signature.topic != "signal" or stop.signature.marks:
        return False
    later = course.last_after(stop.file, stop.last_line, _STEPS_OF_A_SURVIVOR)
    gap = seconds_between(stop, later[-1]) if later else None
    return len(later) == _STEPS_OF_A_SURVIVOR if gap is None else gap > _GRACE_SECONDS + CLOCK_SLACK


def _is_import_error(event: Event) -> bool:
    return event.raised and event.fields.get("exception") in _IMPORT_ERRORS


def _is_fatal_otherwise(event: Event) -> bool:
    is_fatal = event.raised or event.signature.topic in ("crash", "oom_kill")
    return is_fatal and event.signature.role in ("cause", "stop") and not _is_import_error(event)
