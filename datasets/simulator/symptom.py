"""One way in which a fault shows itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from .job import Job

Scope = Literal["rank", "rank_zero", "few", "host", "all"]
Site = Literal[
    "import", "rendezvous", "first_collective", "forward", "backward", "collective", "data",
    "checkpoint", "loss",
]  # fmt: skip
Ending = Literal[
    "raise",  # an uncaught exception, exit code 1
    "watchdog",  # the NCCL watchdog thread meets the error and aborts the process
    "thread",  # an exception in a thread, after which the process lives on, stuck
    "signal",  # killed by `signal`
    "stall",  # alive, and issues no more collectives
    "wait",  # enters a collective that never finishes
    "vanish",  # the host, or its output, is gone without a word
    "finish",  # runs to the end
]
Notice = Literal["", "oom", "node_failure", "time_limit", "preempted", "cancelled"]
Spread = Literal[
    "usual",  # peers lose the connection or time out
    "broken_link",  # peers get transport errors
    "silent",  # peers wait for ever: no timeout is set
    "barrier",  # rank 0 names whoever missed a monitored barrier
    "other_operation",  # the culprit issued another collective
    "other_size",
    "checked_mismatch",  # TORCH_DISTRIBUTED_DEBUG=DETAIL catches the difference
    "left_behind",  # peers finished the collective in which the culprit is stuck
]

ONE: tuple[Scope, ...] = ("rank",)
ONE_OR_HOST: tuple[Scope, ...] = ("rank", "rank", "host")
HOST: tuple[Scope, ...] = ("host",)
HOST_OR_ALL: tuple[Scope, ...] = ("host", "all")
ALL: tuple[Scope, ...] = ("all",)
ANY: tuple[Scope, ...] = ("rank", "rank", "few", "all", "all")
ZERO_OR_ALL: tuple[Scope, ...] = ("rank_zero", "all")


def always(job: Job) -> bool:
    return True


def on_nccl(job: Job) -> bool:
    return job.backend == "nccl"


def on_gloo(job: Job) -> bool:
    return job.backend == "gloo"


def on_verbs(job: Job) -> bool:
    return on_nccl(job) and job.fabric in ("ib", "roce")


def on_efa(job: Job) -> bool:
    return on_nccl(job) and job.fabric == "efa"


@dataclass(frozen=True)
class Symptom:
    """Texts are templates; `joblogs.placeholders` lists the names that they may use."""

    error: str = ""  # the last line of a traceback
    printed: str = ""  # written before any traceback
    warning: str = ""  # "FILE:LINE MESSAGE" of an NCCL WARN
    nccl_result: int = 0  # the NCCL result code that PyTorch raises for the warning
    ending: Ending = "raise"
    signal: int = 15
    site: Site = "forward"
    scopes: tuple[Scope, ...] = ONE
    spread: Spread = "usual"
    notice: Notice = ""  # what the scheduler has to say
    nan_loss: bool = False
    one_bystander_only: bool = False  # only the log of one innocent host was kept
    also: tuple[str, ...] = ()  # other faults that show the same way
    looks_like: str = ""  # the better guess, when the text alone points elsewhere
    when: Callable[[Job], bool] = always
    weight: float = 1.0

    @property
    def before_groups_exist(self) -> bool:
        return self.site in ("import", "rendezvous")

    @property
    def at_start_up(self) -> bool:
        return self.before_groups_exist or self.site == "first_collective"

    @property
    def wordless(self) -> bool:
        return not (self.error or self.printed or self.warning)

    @property
    def stops_the_job(self) -> bool:
        return self.notice in ("time_limit", "preempted", "cancelled")
