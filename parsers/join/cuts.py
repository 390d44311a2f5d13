"""The lines of one file at which a new launch begins."""

from collections import defaultdict
from dataclasses import dataclass, field

from gpu_forensics.parsers.evidence.rows import Event, Origin, Progress, Row, Rows

CLOCK_SLACK = 120.0  # seconds by which hosts' clocks and buffered output may disagree

_MPI_LAST_WORDS = ("mpi.noticed", "mpi.exit_code", "hydra.exit_code", "jsrun.exit")
_STEPS_OF_A_NEW_LAUNCH = 20
_QUICKEST_REQUEUE = 3.0
_NO_PREFIX = Origin()[:4]


def find_cuts(rows: Rows) -> dict[int, bool]:
    """The lines where a launch begins, and whether it began by itself."""
    cuts: dict[int, bool] = {}
    if not any(map(_may_part_launches, rows.events)):
        return cuts
    restarts = agent_restarts(rows.events)
    launch = _Reading()
    lines: list[Event | Progress] = [*rows.events, *rows.progress]
    for row in sorted(lines, key=lambda row: row.line):
        if cut := launch.next_begins(row):
            cuts[cut] = launch.restarting
            launch = _Reading()
        launch.note(row, row in restarts)
    return cuts


@dataclass
class _Reading:
    """What has been seen so far of the launch that is being read."""

    end: Event | None = None
    end_time: float | None = None
    job_id: str | None = None
    last_exit_line: int = 0
    summed_up: bool = False  # the launcher has passed on all of its workers' output
    is_over: bool = False  # by a finish, a stop or a lone process's error, with no launcher's word
    has_launcher: bool = False
    restarting: bool = False
    tasks_ended: bool = False  # srun has said so, and no step has come since
    requeued_when_idle: bool = False  # by its own script, so no task is left to write
    trained: bool = False
    fatal: Event | None = None  # the last uncaught error
    steps_after_end: int = 0
    last_steps: dict[Origin, int] = field(default_factory=dict)
    failed_agents: dict[object, Event] = field(default_factory=dict)

    def next_begins(self, row: Event | Progress) -> int | None:
        if self.requeued_when_idle and (isinstance(row, Progress) or row.signature.role == "cause"):
            return self.last_exit_line + 1
        if isinstance(row, Progress):
            if self.failed_agents:
                return row.line
            return self.last_exit_line + 1 if self._is_new_life(row) else None
        if self._is_start(row):
            return row.line
        is_unwatched = self.summed_up or not self.has_launcher
        if self.fatal and is_unwatched and _is_of_edited_script(row, self.fatal):
            return self.fatal.last_line + 1
        if self.end and self.job_id and row.fields.get("job", self.job_id) != self.job_id:
            return self.last_exit_line + 1
        if _is_agent_failure(row) and _agent(row) in self.failed_agents:
            return max(event.line for event in self.failed_agents.values()) + 1
        return None

    def _is_start(self, event: Event) -> bool:
        mark = event.signature.marks
        if mark == "launch":
            return bool(self.end) or self.trained or self.is_over
        if mark == "start":
            return bool(self.end)
        if mark == "opening":  # a launcher's processes start at their own pace
            return bool(self.end) or self.is_over or not self.has_launcher
        return (
            bool(self.end)
            and self.restarting
            and event.signature.topic in ("address", "comm_init")
            and not self.failed_agents
        )

    def _is_new_life(self, progress: Progress) -> bool:
        """Dying workers flush old steps, but none dated later, and none after the summary."""
        is_gone = self.summed_up or self.restarting
        last = self.last_steps.get(progress.origin)
        if (
            is_gone
            and not progress.is_bar
            and last
            and (progress.step or 0) < last - 1
            and progress.step is not None
            and progress.phase == "training"
        ):
            return not (self.end_time and progress.time and progress.time <= self.end_time)
        if self.end_time and progress.time:
            slack = _QUICKEST_REQUEUE if self.summed_up and self.restarting else CLOCK_SLACK
            if not self.end_time < progress.time <= self.end_time + slack:
                return progress.time > self.end_time
        return self.summed_up and self.steps_after_end >= _STEPS_OF_A_NEW_LAUNCH

    def note(self, row: Event | Progress, is_restarted_failure: bool) -> None:
        if isinstance(row, Progress):
            self.trained |= not row.is_bar
            self.tasks_ended = False
            self.steps_after_end += self.summed_up
            if not self.end and not row.is_bar and row.step is not None:
                self.last_steps[row.origin] = row.step
            return
        signature, self.job_id = row.signature, row.fields.get("job", self.job_id)
        if is_restarted_failure:
            self.failed_agents[_agent(row)] = row
        if signature.marks in ("end", "restart"):
            self.end, self.end_time = row, row.time or self.end_time
        if signature.role in ("exit", "stop") or signature.marks or row.relayed:
            self.last_exit_line, self.steps_after_end = row.line, 0
        self.has_launcher |= signature.topic == "multi_process"
        if row.from_top and row.frames:
            self.fatal = row
        elif signature.topic == "task_exit":  # srun's other tasks may load the script later
            self.fatal = None
        is_alone = not self.has_launcher and row.origin[:4] == _NO_PREFIX
        self.is_over |= signature.role in ("stop", "finish") or (row.from_top and is_alone)
        # After a requeue's banner, srun's report of the tasks' end is the last word.
        self.summed_up |= _is_last_word(row) or (self.restarting and signature.topic == "task_exit")
        self.restarting |= is_restarted_failure or signature.marks == "restart"
        self._note_requeue(row)

    def _note_requeue(self, event: Event) -> None:
        """A step that is still alive gets a banner of its own, before or after the job's."""
        if event.signature.topic == "task_exit":
            self.tasks_ended = True
        elif event.signature.marks == "restart":
            self.tasks_ended &= "*** JOB " in event.text
            self.requeued_when_idle = self.tasks_ended


def _may_part_launches(event: Event) -> bool:
    """Every cut follows from such a line, and most ranks' own files have none."""
    is_marked = event.signature.marks or event.from_top
    return bool(is_marked) or _is_last_word(event) or _is_agent_failure(event)


def _is_of_edited_script(error: Event, earlier: Event) -> bool:
    """Whether two tracebacks show different versions of one script, and so two launches.

    The same statement has moved to another line, or a script that ran no longer compiles.
    """
    if not (error.from_top and error.frames) or error.line <= earlier.last_line:
        return False
    now, before = error.frames[0], earlier.frames[0]
    if error.origin != earlier.origin or now.file != before.file or not before.function:
        return False
    return not now.function or (bool(now.code) and now.code == before.code and now != before)


def _is_last_word(event: Event) -> bool:
    """A launcher prints these once it has passed on all of its workers' output."""
    signature = event.signature
    return signature.topic == "summary" or signature.id in _MPI_LAST_WORDS


def _is_agent_failure(event: Event) -> bool:
    return event.signature.id == "torchrun.worker_failed"


def _agent(event: Event) -> object:
    return event.origin.outer, event.fields.get("agent")


def agent_restarts(events: list[Event]) -> set[Row]:
    """Worker failures that torchrun did not follow with its summary: it started them again."""
    open_failures: defaultdict[object, list[Event]] = defaultdict(list)
    for event in events:
        if _is_agent_failure(event):
            open_failures[event.origin.outer].append(event)
        elif event.signature.topic == "summary":
            waiting = open_failures[event.origin.outer]
            del waiting[max(0, len(waiting) - event.count) :]
    return {event for waiting in open_failures.values() for event in waiting}
