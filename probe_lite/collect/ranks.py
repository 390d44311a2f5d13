"""Finds this user's live ranks in /proc."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from probe_lite.collect.host import boot_time, job_id
from probe_lite.collect.steps import Outcome, Step

# Each launcher's rank and local rank. torchrun's come first: its workers inherit the others.
_RANK_VARIABLES = {
    "RANK": "LOCAL_RANK",
    "OMPI_COMM_WORLD_RANK": "OMPI_COMM_WORLD_LOCAL_RANK",
    "PMI_RANK": "MPI_LOCALRANKID",
    "SLURM_PROCID": "SLURM_LOCALID",
}
_NOT_A_RANK = re.compile(
    r"torchrun|accelerate|deepspeed|gpu-forensics|probe_lite\.collect"
    r"|torch\.distributed\.(?:run|launch)|deepspeed\.launcher\.\w+|accelerate\.commands\.\w+"
)


@dataclass(frozen=True)
class Process:
    pid: int
    rank: int
    local_rank: int | None
    rank_variable: str
    started_at: float
    environment: dict[str, str] = field(repr=False)  # holds secrets: never saved

    @property
    def role(self) -> tuple[str, int, int | None]:
        return self.rank_variable, self.rank, self.local_rank


def find_ranks(timeout: float) -> tuple[list[Process], Outcome]:
    found: dict[int, Process] = {}
    booted = boot_time() or 0

    def inspect(pid: int, _deadline: float) -> Outcome:
        with suppress(OSError):  # it has exited, or is not ours to read
            if process := _read_process(pid, booted):
                found[pid] = process
        return Outcome("ok")

    # Reading the environment of a process that is stuck in the driver can block, so each has a
    # thread of its own.
    readers = [Step(str(pid), partial(inspect, pid), timeout) for pid in _own_pids()]
    unread = [reader.name for reader in readers if reader.wait().status == "timeout"]
    ranks = sorted(_without_relatives(dict(found)), key=lambda process: (process.rank, process.pid))
    if unread:
        return ranks, Outcome("timeout", f"could not read pid {', '.join(unread)}")
    if not ranks:
        return ranks, Outcome("missing", "this user has no live rank here")
    return ranks, Outcome("ok", f"{len(ranks)} found")


def _own_pids() -> Iterator[int]:
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if entry.stat().st_uid == os.geteuid() and int(entry.name) != os.getpid():
                yield int(entry.name)


def _read_process(pid: int, booted: int) -> Process | None:
    environment = {
        name: value for name, _, value in (item.partition("=") for item in _strings(pid, "environ"))
    }
    if job_id() and environment.get("SLURM_JOB_ID") != job_id():
        return None
    variable = next(
        (name for name in _RANK_VARIABLES if environment.get(name, "").isdecimal()), None
    )
    if variable is None or not _could_train(pid, variable):
        return None
    local = environment.get(_RANK_VARIABLES[variable], "")
    return Process(
        pid=pid,
        rank=int(environment[variable]),
        local_rank=int(local) if local.isdecimal() else None,
        rank_variable=variable,
        started_at=booted + int(_stat(pid)[19]) / os.sysconf("SC_CLK_TCK"),
        environment=environment,
    )


def _could_train(pid: int, variable: str) -> bool:
    """Shells, `tee` and launchers inherit a rank's variables too."""
    proc = Path(f"/proc/{pid}")
    arguments = _strings(pid, "cmdline")
    script = next((word for word in arguments[1:] if not word.startswith("-")), "")
    # A data loader whose rank has died has no parent to give it away.
    if (
        _NOT_A_RANK.fullmatch(Path(script).name)
        or b"pt_data_worker" in (proc / "comm").read_bytes()
    ):
        return False
    if (proc / "exe").readlink().name.startswith("python"):
        return True
    return variable == "RANK" and bool(
        re.search(rb"/lib(?:cuda\.|python)", (proc / "maps").read_bytes())
    )


def _without_relatives(found: dict[int, Process]) -> list[Process]:
    """A launcher gives its children new ranks; a data loader keeps its parent's."""
    launchers, helpers = set(), set()
    for process in found.values():
        for pid in _ancestors(process.pid):
            if pid in found and found[pid].role == process.role:
                helpers.add(process.pid)
            elif pid in found:
                launchers.add(pid)
    return [process for pid, process in found.items() if pid not in launchers | helpers]


def _ancestors(pid: int) -> Iterator[int]:
    with suppress(OSError):
        while pid := int(_stat(pid)[1]):
            yield pid


def _stat(pid: int) -> list[bytes]:
    """The fields after the process's name, which may hold spaces and brackets."""
    return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()


def _strings(pid: int, name: str) -> list[str]:
    return os.fsdecode(Path(f"/proc/{pid}/{name}").read_bytes()).split("\0")
