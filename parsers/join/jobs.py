"""Telling the jobs in a folder apart, so that one job's finish never clears another's failure."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from gpu_forensics.parsers.evidence.rows import Event, Rows

_STATED_ID = re.compile(r"(?i)slurm[-_.]?(\d+(?:_\d+(?=\.(?:out|err)))?)[^/]*$|\.[oe](\d{4,})$")
_NUMBERED = re.compile(r"[-_.](\d{4,}(?:_\d{1,4})?)\.(?:out|err|o|e)$")
_STREAM = re.compile(
    r"(?i)(?<![a-z])(?:std)?(?:out(?:put)?|err(?:or)?)s?(?![a-z])|(?<=\.)[oe](?=\d*$)"
    r"|\.(?:log|txt|gz|zst|bz2|xz)\b"
)
_PART = re.compile(
    r"(?i)(?<![a-z])(?:(?:node|local|global)?rank|node|host|worker(?:log)?|master|attempt|gpu|task)"
    r"[-_.=]?\d"
)
_SLACK = 120.0
_BEYOND_ANY_ZONE = 15 * 3600
_COMPARED = 50
_MANY_NAMES, _MANY_FOLDERS = 8, 3
_NO_DIGITS = str.maketrans("", "", "0123456789")


@dataclass
class Job:
    """The logs of one job, and what they show at a glance."""

    files: list[str] = field(default_factory=list)
    id: str | None = None  # the scheduler's, where a name states it
    number: str | None = None  # what may be that id, or a pid or a port
    start: float | None = None
    end: float | None = None
    last_steps: set[int] = field(default_factory=set)
    ranks: set[int] = field(default_factory=set)
    has_begun: bool = False  # it shows a launch or a step of its own
    has_ending: bool = False
    has_finish: bool = False
    has_failure: bool = False
    has_echoes: bool = False

    @property
    def is_finished(self) -> bool:
        return self.has_finish and not self.has_failure

    @property
    def may_be_several(self) -> bool:
        """Nothing told its logs apart, but one job's would have fewer names or folders."""
        paths = [name.rpartition("/") for name in self.files]
        names = {name.translate(_NO_DIGITS) for _, _, name in paths}
        return len(names) >= _MANY_NAMES and len({path[0] for path in paths}) >= _MANY_FOLDERS

    @property
    def is_run(self) -> bool:
        return self.has_begun or self.has_ending or self.has_failure

    def take(self, other: "Job") -> None:
        self.files += other.files
        self.id, self.number = self.id or other.id, self.number or other.number
        self.start = min(filter(None, (self.start, other.start)), default=None)
        self.end = max(filter(None, (self.end, other.end)), default=None)
        self.last_steps |= other.last_steps
        self.ranks |= other.ranks
        for flag in ("has_begun", "has_ending", "has_finish", "has_failure", "has_echoes"):
            setattr(self, flag, getattr(self, flag) or getattr(other, flag))


def job_id_in(name: str) -> str | None:
    found = _STATED_ID.search(name) or _NUMBERED.search(name)
    return found[found.lastindex or 0] if found else None


def names_a_part(name: str) -> bool:
    """Whether the name is that of one rank's or one node's log."""
    return bool(_PART.search(name))


def find_jobs(logs: Mapping[str, list[Rows]]) -> list[Job]:
    """Oldest first. `logs` holds each file's launches."""
    families: defaultdict[object, Job] = defaultdict(Job)
    for name, launches in logs.items():
        own = _glance(name, launches)
        families[own.id or own.number or _family(name, launches[-1])].take(own)
    _rejoin_tasks(families)
    jobs: list[Job] = []
    # What is no run in itself comes last, so that it can go with any of them.
    for family in sorted(
        families.values(), key=lambda job: (not job.is_run, not job.id, _age(job))
    ):
        fitting = [job for job in jobs[-_COMPARED:] if _may_be_one(job, family)]
        if fitting:
            max(fitting[::-1], key=lambda j: (_overlap(j, family), not j.is_finished)).take(family)
        else:
            jobs.append(family)
    are_dated = all(job.end for job in jobs)
    return sorted(jobs, key=lambda job: (job.end or 0,) if are_dated else _age(job))


def _age(job: Job) -> tuple[float, ...]:
    numbers = [int(part[:18]) for part in (job.id or job.number or "0").split("_")]
    return numbers[0], numbers[-1], job.start or 0


def _family(name: str, rows: Rows) -> str:
    """The same for a job's standard output and error, and for the logs of its ranks or nodes."""
    stem = _STREAM.sub("", name)
    for host in {output.origin.host for output in rows.outputs[:8]}:
        if host and host in stem:
            return stem.replace(host, "#")
    if part := _PART.search(stem):
        return stem[: part.start()] + "#"
    return stem


def _glance(name: str, launches: list[Rows]) -> Job:
    last = launches[-1]
    times = [r.time for rows in launches for r in (*rows.events, *rows.progress) if r.time]
    steps = [row for row in last.progress if row.phase == "training"]
    finishes = [e.last_line for e in last.events if e.signature.role == "finish"]
    finishes += (row.line for row in steps[-1:] if row.total and row.step == row.total)
    alive = max((row.line for row in steps), default=0) if finishes else 0
    has_failure = any(_is_fatal(event) and event.last_line >= alive for event in last.events)
    number = job_id_in(name)
    return Job(
        [name],
        id=number if number and _STATED_ID.search(name) else None,
        number=number,
        start=min(times, default=None),
        end=max(times, default=None),
        last_steps={row.step for row in steps[-3:] if row.step is not None},
        ranks={n for o in last.outputs for n in (o.origin.rank, o.origin.task) if n is not None},
        has_begun=bool(steps) or any(_is_a_start(event) for event in last.events),
        has_ending=bool(finishes) or any(e.signature.marks == "end" for e in last.events),
        has_finish=bool(finishes),
        has_failure=has_failure,
        has_echoes=any(event.signature.role == "echo" for event in last.events),
    )


def _is_a_start(event: Event) -> bool:
    return event.signature.marks in ("launch", "start") or event.signature.topic == "comm_init"


def _is_fatal(event: Event) -> bool:
    signature = event.signature
    if signature.role == "cause":
        return event.raised or signature.topic != "exception"
    return (
        signature.role in ("exit", "stop")
        or (signature.role == "echo" and event.raised)
        or signature.topic in ("watchdog", "link")
    )


def _rejoin_tasks(families: dict[object, Job]) -> None:
    """`slurm-15_2.out` is a task of an array, unless the job wrote a file for each of its ranks."""
    arrays: defaultdict[str, list[str]] = defaultdict(list)
    for job in families.values():
        if job.id and "_" in job.id:
            arrays[job.id.partition("_")[0]].append(job.id)
    for whole, ids in arrays.items():
        tasks = [families[each] for each in ids]
        ranks = [rank for task in tasks for rank in task.ranks]
        share_out_ranks = len(ranks) == len(set(ranks)) > 1
        lost_each_other = any(task.has_echoes for task in tasks) and len(ranks) == len(set(ranks))
        if len(ids) > 1 and (share_out_ranks or lost_each_other):
            for each in ids:
                families[whole].take(families.pop(each))
            families[whole].id = whole


def _overlap(first: Job, second: Job) -> bool:
    if not (first.start and first.end and second.start and second.end):
        return False
    return first.start < second.end + _SLACK and second.start < first.end + _SLACK


def _may_be_one(first: Job, second: Job) -> bool:
    if first.id and second.id:
        return False
    if _are_apart_in_time(first, second):
        return False
    if first.is_finished and second.is_finished and first.last_steps and second.last_steps:
        return bool(first.last_steps & second.last_steps) or _overlap(first, second)
    if first.is_finished == second.is_finished:
        return True
    done, other = (first, second) if first.is_finished else (second, first)
    if other.has_failure:
        return bool(done.ranks and other.ranks and not done.ranks & other.ranks)
    if not other.last_steps or not done.last_steps:
        return True
    # A logger's file and the console's hold the same steps, or those of the same time.
    return bool(done.last_steps & other.last_steps) or (
        _overlap(done, other) and abs((done.end or 0) - (other.end or 0)) < _SLACK
    )


def _are_apart_in_time(first: Job, second: Job) -> bool:
    if not (first.start and first.end and second.start and second.end):
        return False
    gap = max(second.start - first.end, first.start - second.end)
    earlier, later = (first, second) if first.start < second.start else (second, first)
    if first.number and second.number:
        return gap > 0
    if gap > _BEYOND_ANY_ZONE:  # but a job may log its start in one file, and its end in another
        return earlier.has_ending or later.has_begun or (later.has_finish and earlier.has_begun)
    return gap > _SLACK and earlier.has_ending and later.has_begun and earlier.has_begun
