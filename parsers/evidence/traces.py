"""Rows about collectives, and about how long things took."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from gpu_forensics.parsers.evidence.node import FileText, Floats, Gpu, Quote

Whole = NDArray[np.int64]


def is_pairwise(op: str) -> bool:
    return "send" in op or "recv" in op


@dataclass(slots=True)
class Collective:
    """One rank's part in one operation."""

    rank: int
    group: str
    seq: int
    done: bool | None  # None where the source shows only that it was issued
    quote: Quote
    op: str | None = None
    size: str | None = None
    dtype: str | None = None
    peer: int | None = None  # for send and receive
    time: float | None = None  # when it was issued
    where: str | None = None
    is_reached: bool = False  # its GPU is known to have got to it


@dataclass(slots=True)
class Names:
    """A column of few distinct names."""

    names: list[str]
    codes: NDArray[np.int32]

    @classmethod
    def of(cls, column: list[str]) -> "Names":
        places = {name: n for n, name in enumerate(dict.fromkeys(column))}
        return cls(
            list(places), np.fromiter(map(places.__getitem__, column), np.int32, len(column))
        )


@dataclass(slots=True)
class Timings:
    """Operations and their times, in seconds. Unknown numbers are NaN."""

    text: FileText
    rank: Floats
    op: Names
    duration: Floats
    step: Floats | None = None
    start: Floats | None = None
    group: Names | None = None
    seq: Floats | None = None
    size: Floats | None = None  # bytes
    # The GPU's own times. An operation without a duration then did not hold its stream up.
    is_on_device: bool = field(default=False, kw_only=True)
    stage: Floats | None = None
    is_compute: NDArray[np.bool_] | None = None
    lines: NDArray[np.int32] | None = None
    is_start_queued: bool = False  # `start` is the host's, though `duration` is the GPU's


@dataclass(slots=True)
class Trace:
    """One rank's own record: a Flight Recorder dump or a probe file."""

    quote: Quote
    rank: int | None
    tail: list[Collective]  # what it finished last in each group, and what it never finished
    timings: Timings
    groups: dict[str, list[int] | range] = field(default_factory=dict)
    last_time: float | None = None
    is_stalled: bool = False
    ending: Literal["clean", "exception", "none"] | None = None  # only the probe knows
    world_size: int | None = None
    host: str | None = None
    pid: int | None = None
    local_rank: int | None = None
    gpu: Gpu = field(default_factory=Gpu)
    where: str | None = None  # the line of user code at which it stood
    traffic_ended: float | None = None
    is_host_timed: bool = False  # its times are those of calls that only queued work for a GPU
    unreached: Collective | None = None  # the first that it queued and its GPU long did not get to


def _no_times() -> Floats:
    return np.zeros(0)


@dataclass(slots=True, eq=False)
class Profile:
    """One rank's profiler trace, as seconds in each step. With kernels, they are the GPU's."""

    quote: Quote
    rank: int | None
    steps: list[int]
    collectives: Timings  # `seq` is the turn within the step
    seconds: Floats = field(default_factory=_no_times)
    waiting: Floats = field(default_factory=_no_times)  # in collectives, with no work beside them
    loading: Floats = field(default_factory=_no_times)  # held up by the data loader
    idle: Floats = field(default_factory=_no_times)  # the GPU had no work for another reason
    parts: dict[str, Floats] = field(default_factory=dict)  # work, by annotation
    operators: dict[str, Floats] = field(default_factory=dict)
    idle_in: dict[str, Floats] = field(default_factory=dict)  # by what the host was doing
    group_sizes: dict[str, int] = field(default_factory=dict)
    are_steps_counted: bool = True
    is_on_gpu: bool = False
    is_whole: bool = True
    began: float = 0
    world_size: int | None = None
    stage: int | None = None
    host: str | None = None
    gpu: int | None = None


@dataclass(slots=True)
class Stack:
    """A process's main thread, as py-spy saw it."""

    quote: Quote
    waits_in: str | None  # the collective, if it is in one
    where: str
    pid: int | None
    rank: int | None = None
    host: str | None = None
    is_saving: bool = False


@dataclass(slots=True)
class Outlier:
    """A process that NCCL's RAS report singles out. Its rank is local to the communicator."""

    quote: Quote
    state: Literal["missing", "dead", "behind", "ahead", "error"]
    comm_rank: int | None = None
    is_world: bool = False
    host: str | None = None
    pid: int | None = None
    gpu: int | None = None
    gap: int = 0
    op: str | None = None
    rank: int | None = None


@dataclass(slots=True, eq=False)
class Measurement:
    """The result of an active test. Higher is better; 0 is a test that failed."""

    quote: Quote
    test: str  # only results of one test are compared
    rate: float
    hosts: tuple[str, ...] = ()
    ranks: tuple[int, ...] = ()
    peak: float | None = None  # its best rate at a smaller size


@dataclass
class TraceRows:
    traces: list[Trace] = field(default_factory=list)
    tables: list[Timings] = field(default_factory=list)
    profiles: list[Profile] = field(default_factory=list)
    stacks: list[Stack] = field(default_factory=list)
    outliers: list[Outlier] = field(default_factory=list)
    measurements: list[Measurement] = field(default_factory=list)
    placements: list[tuple[int, str | None, Gpu]] = field(default_factory=list)  # rank, host, GPU
    reports: list[Quote] = field(default_factory=list)  # files that were read, whatever they show

    def extend(self, other: "TraceRows") -> None:
        for name in self.__dataclass_fields__:
            getattr(self, name).extend(getattr(other, name))
