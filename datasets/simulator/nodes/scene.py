"""The facts that all node-side writers must agree on."""

import time
from dataclasses import dataclass
from math import inf
from random import Random
from typing import Literal, NamedTuple
from uuid import UUID

from ..job import Gpu, Host, Worker
from ..spread import Run

DAY = 86_400
_MOST_HOSTS = 8
_SPARE_BUSES = (0xE1, 0xE4, 0xE7, 0xEA)


class Model(NamedTuple):
    name: str
    clock: int
    watts: int
    mebibytes: int


_MODELS = (
    Model("NVIDIA H100 80GB HBM3", 1980, 700, 81559),
    Model("NVIDIA A100-SXM4-80GB", 1410, 400, 81920),
    Model("NVIDIA H200", 1980, 700, 143771),
)


class Proof(NamedTuple):
    """A fault that a node file shows, and how closely the file places it."""

    fault: str
    place: Literal["gpu", "host", ""] = ""


Written = tuple[dict[str, str], list[Proof]]


@dataclass(frozen=True)
class Scene:
    run: Run
    has_logs: bool
    hosts: tuple[Host, ...]  # those whose files were gathered
    spares: dict[int, tuple[Gpu, ...]]  # by host: GPUs that the job did not use
    struck: tuple[Worker, ...]  # the culprits on those hosts
    onset: float
    end: float
    utc_offset: int  # all other times are local, as in the job logs
    model: Model
    driver: str

    def struck_on(self, host: Host) -> list[Worker]:
        return [worker for worker in self.struck if worker.host is host]

    def is_down(self, host: Host) -> bool:
        return self.run.story.fault == "node_down" and self.run.vanished(host)

    def proof(self) -> Proof:
        story = self.run.story
        return Proof(story.fault, "host" if story.scope == "host" else "gpu")


def set_scene(rng: Random, run: Run, *, has_logs: bool) -> Scene:
    job, story = run.job, run.story
    hosts = list(job.hosts)
    if len(hosts) > _MOST_HOSTS:
        hosts = rng.sample(hosts, _MOST_HOSTS)
        suspect = job.workers[min(story.culprits)].host
        if suspect not in hosts and rng.random() < 0.9:
            hosts[0] = suspect
        hosts.sort(key=lambda host: host.index)
    shared = rng.random() < 0.5
    ends = [story.onset, run.job_stop, *(fate.exit_at for fate in run.fates)]
    return Scene(
        run=run,
        has_logs=has_logs,
        hosts=tuple(hosts),
        spares={host.index: _spares(rng, host) if shared else () for host in hosts},
        struck=tuple(job.workers[r] for host in hosts for r in host.ranks if r in story.culprits),
        onset=job.time_of_step(job.slow_from) if job.slow_from else story.onset,
        end=max(end for end in ends if end < inf) + 1,
        # Container runtimes stamp their lines as UTC.
        utc_offset=0 if job.launcher == "kubernetes" else 3600 * rng.choice((0, 0, -8, -5, 1, 8)),
        model=rng.choice(_MODELS),
        driver=rng.choice(("535.183.06", "550.127.08", "570.148.08")),
    )


def clock(at: float, shape: str = "%Y-%m-%dT%H:%M:%S") -> str:
    return time.strftime(shape, time.gmtime(at))


def draw_uuid(rng: Random) -> str:
    return f"GPU-{UUID(int=rng.getrandbits(128))}"


def _spares(rng: Random, host: Host) -> tuple[Gpu, ...]:
    used = len(host.gpus)
    return tuple(
        Gpu(used + i, f"0000:{_SPARE_BUSES[i]:02x}:00.0", draw_uuid(rng)) for i in range(-used % 4)
    )
