"""A job as it was launched: hardware, processes, groups, versions and what was captured."""

from dataclasses import dataclass
from typing import Literal

LAYOUTS = ("ddp", "fsdp", "tp_dp", "pp_tp_dp")
LAUNCHERS = (
    "torchrun",  # one file for each host
    "srun_torchrun",  # all hosts merged, no prefixes
    "srun_torchrun_labelled",  # merged, with srun --label, torchrun --tee or both
    "srun",  # one task for each rank
    "torchrun_log_dirs",  # a folder for each worker
    "mpirun",
    "deepspeed",  # over pdsh when there are several hosts
    "kubernetes",  # torchrun in pods, one file for each
    "docker",  # torchrun in a container on each host, as the json-file driver records it
    "accelerate",  # torchrun's agent under another name, one file for each host
    "mpiexec",  # MPICH's Hydra
    "pals",  # Cray's mpiexec, under PBS
    "jsrun",  # under LSF
    "ray",  # the log of Ray Train's driver
)

PIDS_PER_ATTEMPT = 640

Version = tuple[int, ...]


@dataclass(frozen=True)
class Gpu:
    index: int
    bus_id: str
    uuid: str


@dataclass(frozen=True)
class Host:
    index: int
    name: str
    fqdn: str
    address: str
    clock_skew: float
    gpus: tuple[Gpu, ...]
    ranks: range


@dataclass(frozen=True)
class Worker:
    rank: int
    local_rank: int
    pid: int
    host: Host

    @property
    def gpu(self) -> Gpu:
        return self.host.gpus[self.local_rank]


@dataclass(frozen=True)
class Group:
    kind: Literal["world", "tp", "dp", "pp"]
    local_id: int  # counts groups within one process, so different groups share it
    guid: int
    ranks: range


@dataclass(frozen=True)
class Capture:
    nccl_debug: Literal["", "WARN", "INFO"]
    nccl_collectives: bool
    error_files: bool  # the entry point has torchrun's @record
    split_streams: bool
    task_labels: bool  # srun --label, or what an MPI launcher has for it
    tee: bool
    deduplicated: bool  # Ray folds lines that several workers print


@dataclass(frozen=True)
class Job:
    job_id: int
    layout: str
    launcher: str
    scheduler: Literal["", "slurm", "pbs", "lsf"]
    stops_on_first_exit: bool
    hosts: tuple[Host, ...]
    workers: tuple[Worker, ...]
    tp_size: int
    pp_size: int
    torch: Version
    nccl: Version
    backend: Literal["nccl", "gloo"]
    fabric: Literal["ib", "roce", "efa", "socket"]
    framework: str
    script: str
    site_packages: str
    start: float  # seconds since the epoch
    setup_time: float
    step_time: float
    log_interval: int
    timeout: int
    capture: Capture
    slow_from: int = 0  # steps after this one take `slowdown` times as long
    slowdown: float = 1.0
    attempt: int = 0
    restarts: bool = False  # torchrun starts the workers again when this attempt fails

    @property
    def size(self) -> int:
        return len(self.workers)

    @property
    def multi_host(self) -> bool:
        return len(self.hosts) > 1

    @property
    def uses_torchrun(self) -> bool:
        return "torchrun" in self.launcher or self.launcher == "accelerate" or self.in_containers

    @property
    def in_containers(self) -> bool:
        return self.launcher in ("kubernetes", "docker")

    @property
    def uses_srun(self) -> bool:
        return self.launcher.startswith("srun")

    @property
    def has_agents(self) -> bool:
        """Whether each host has a supervisor that stops its workers when one of them fails."""
        return self.uses_torchrun or self.launcher == "deepspeed"

    @property
    def stage_size(self) -> int:
        return self.size // self.pp_size

    @property
    def world(self) -> Group:
        return Group("world", 0, 0, range(self.size))

    def agent_pid(self, host: Host) -> int:
        return self.workers[host.ranks[0]].pid - 7 - self.attempt * PIDS_PER_ATTEMPT

    def time_of_step(self, step: int) -> float:
        delay = max(step - self.slow_from, 0) * (self.slowdown - 1) * self.step_time
        return self.start + self.setup_time + step * self.step_time + delay

    def pace_at(self, step: int) -> float:
        return self.step_time * (self.slowdown if step > self.slow_from else 1)

    def groups_of(self, rank: int) -> tuple[Group, ...]:
        """The groups in which a rank trains, innermost first, in Megatron's tp-dp-pp order."""
        if self.tp_size == self.pp_size == 1:
            return (self.world,)
        tp, stage_size = self.tp_size, self.stage_size
        stage, place = divmod(rank, stage_size)
        tp_start, stage_start = rank - rank % tp, stage * stage_size
        dp_ranks = range(stage_start + rank % tp, stage_start + stage_size, tp)
        first_tp_guid = 1 + self.pp_size * tp
        first_pp_guid = first_tp_guid + self.size // tp
        groups = (
            Group("tp", 2, first_tp_guid + rank // tp, range(tp_start, tp_start + tp)),
            Group("dp", 1, 1 + stage * tp + rank % tp, dp_ranks),
            Group("pp", 3, first_pp_guid + place, range(place, self.size, stage_size)),
        )
        return tuple(group for group in groups if len(group.ranks) > 1)
