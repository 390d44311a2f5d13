"""What the parsers hand on: rows that keep the file and line they came from."""

from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Literal, NamedTuple

from gpu_forensics.parsers.evidence.bounds import Bounds
from gpu_forensics.parsers.evidence.node import Gpu, JobRecord, NodeRows, Quote
from gpu_forensics.parsers.evidence.signature import Signature
from gpu_forensics.parsers.evidence.traces import Collective, TraceRows
from gpu_forensics.parsers.text.stored import Stored

ProgressPhase = Literal["data_preparation", "training", "evaluation"]


class Origin(NamedTuple):
    """Who wrote a line, as far as its prefixes say. Each number keeps its kind."""

    label: str | None = None  # a host or container, by pdsh, Ray or a log viewer
    task: int | None = None  # by srun or mpirun: a rank only with one process a task
    local_rank: int | None = None
    rank: int | None = None
    host: str | None = None
    pid: int | None = None
    pod: str | None = None  # by kubectl; a launcher's pod passes on the lines of others
    node: str | None = None  # by an envelope, which may as well be a launcher's
    stream: str | None = None  # by a log store; it parts lines as a file does

    @property
    def carrier(self) -> str | None:
        return self.pod or self.node

    @property
    def outer(self) -> tuple[object, ...]:
        """What tells one node's lines from another's, before any process names itself."""
        return self.label, self.task, self.carrier, self.stream


@dataclass(slots=True, eq=False)
class Process:
    """A rank, or a writer of lines whose rank is not known."""

    rank: int | None = None
    host: str | None = None
    pid: int | None = None
    local_rank: int | None = None
    gpu: Gpu = field(default_factory=Gpu)
    pod: str | None = None  # set once the pod's node is known, which is then the host
    shared: bool = False  # several processes may stand behind it: a node, or an unlabelled file
    heard: bool = False  # some of its own output was captured


@dataclass(slots=True, eq=False)
class Row:
    file: str
    line: int  # in the order of writing; `quote` has the number that the file gives it
    origin: Origin
    text: str
    time: float | None
    process: Process = field(init=False, repr=False)  # set by the identity step
    stored: Stored | None = field(default=None, init=False, repr=False)

    @property
    def quote(self) -> Quote:
        line, text = self.stored.locate(self.text) if self.stored else (0, self.text)
        return Quote(
            self.file, line or self.line or None, text, "" if text == self.text else self.text
        )


class Frame(NamedTuple):
    file: str
    line: int
    function: str
    code: str
    is_users: bool  # not in an installed library


@dataclass(slots=True, eq=False)
class Event(Row):
    """A line that a signature matched, with its repeats by the same writer."""

    signature: Signature
    fields: dict[str, str]
    count: int = 1
    last_line: int = 0
    raised: bool = False  # it ends a Python traceback
    from_top: bool = False  # that traceback starts at the program's outermost frame
    in_thread: bool = False  # it ended only a thread
    relayed: bool = False  # a launcher repeated it in its summary
    where: str | None = None  # the innermost frame of user code
    wording: str = ""  # of an alarm: its whole line, and those that its writer went on with
    frames: tuple[Frame, ...] = ()  # outermost first; of a long traceback, not all

    def number(self, name: str) -> int | None:
        text = self.fields.get(name)
        try:
            return int(text) if text and len(text) <= 20 else None
        except ValueError:
            return None


@dataclass(slots=True, eq=False)
class Progress(Row):
    step: int | None = None
    total: int | None = None
    seconds: float | None = None  # for one step
    loss: float | None = None
    is_bar: bool = False  # a bar may count files or batches as well as steps
    phase: ProgressPhase = "training"
    epoch: int | None = None
    epochs: int | None = None
    elapsed: int | None = None  # seconds, on a bar


@dataclass(slots=True, eq=False)
class Remark(Row):
    """A line that is kept for being among its writer's last, or rare."""

    since: int = 0  # the line at which the file first held one like it


@dataclass(slots=True, eq=False)
class CallCount(Row):
    """NCCL COLL lines of one process, communicator and operation; the row is the last one."""

    comm: str
    size: int
    op: str
    calls: int
    elements: int
    datatype: int


@dataclass(slots=True, eq=False)
class Output(Row):
    """The extent of one writer's lines in one launch; the row is its last line."""

    lines: int


@dataclass(eq=False)
class Rows:
    events: list[Event] = field(default_factory=list)
    progress: list[Progress] = field(default_factory=list)
    calls: list[CallCount] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)
    last_lines: list[Remark] = field(default_factory=list)
    rare_lines: list[Remark] = field(default_factory=list)

    def tables(self) -> list[list[Row]]:
        return list(_TABLES(self))

    def extend(self, other: "Rows") -> None:
        for mine, theirs in zip(self.tables(), other.tables(), strict=True):
            mine += theirs


_TABLES = attrgetter(*(each.name for each in fields(Rows)))


@dataclass
class ParsedFile:
    name: str
    format: str
    problems: list[str] = field(default_factory=list)
    lines: int = 0
    envelope: str | None = None
    from_pods: bool = False  # its lines carry Kubernetes' prefixes
    rows: Rows = field(default_factory=Rows)
    node: NodeRows = field(default_factory=NodeRows)
    traces: TraceRows = field(default_factory=TraceRows)


@dataclass(eq=False)
class LaunchRows(Rows):
    """One launch of the job, with its rows joined to processes."""

    job: int = 0  # which of the jobs in the files it is a launch of
    job_id: str | None = None  # as its files' names give it
    is_wanted: bool = False  # the user asked about its job
    is_queued_again: bool = False  # the scheduler holds a further run of it
    restarted: bool = False  # the launcher or scheduler began it, not a person
    records: list[JobRecord] = field(default_factory=list)  # the scheduler's
    node_of_pod: dict[str, str] = field(default_factory=dict)
    pod_of_host: dict[str, str] = field(default_factory=dict)  # by kubectl's prefixes
    traces: TraceRows = field(default_factory=TraceRows)
    empty_logs: dict[str, str] = field(default_factory=dict)  # by the host that they are named for
    has_pod_prefixes: bool = False
    notes: list[str] = field(default_factory=list)
    world_size: int | None = None
    ranks: dict[int, Process] = field(default_factory=dict)
    hosts: set[str] = field(default_factory=set)
    host_of_address: dict[str, str] = field(default_factory=dict)
    collectives: list[Collective] = field(default_factory=list)
    groups: dict[str, set[int]] = field(default_factory=dict)  # those whose members are known

    @property
    def all_hosts(self) -> set[str]:
        """Those that its own files name, and those that the scheduler recorded."""
        return self.hosts.union(*(record.hosts for record in self.records))


@dataclass
class Evidence:
    files: list[ParsedFile]
    launches: list[LaunchRows]
    node: NodeRows
    bounds: Bounds
