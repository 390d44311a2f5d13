"""Kernel lines that have nothing to do with the job's fate, however alarming."""

from random import Random

from ..job import Host
from .kernel_faults import NIC, aer, oom_kill
from .scene import DAY, Scene
from .xids import xid_lines

Burst = tuple[float, list[str]]
_OLD_CHAINS = ((79, 154), (48, 63), (13, 43), (31,), (74,), (119,), (94,))


def background(rng: Random, scene: Scene, host: Host, boot: float) -> list[Burst]:
    job = scene.run.job
    bursts = [
        (boot + 9, [f"NVRM: loading NVIDIA UNIX x86_64 Kernel Module  {scene.driver}"]),
        (boot + 14, [f"mlx5_core {NIC} ibp28s0: Link down"] if rng.random() < 0.5 else []),
        (boot + 19, [f"mlx5_core {NIC} ibp28s0: Link up"]),
        _audit(scene, host, job.start - rng.uniform(2, 60)),
    ]
    during = rng.uniform(job.start, scene.end)
    if rng.random() < 0.1:
        bursts.append((during, aer(NIC, "Corrected", "Physical")))
    if rng.random() < 0.05:
        switch = "nvidia-nvswitch1: SXid (PCI:0000:c5:00.0): 12021"
        bursts.append((during, [f"{switch}, Non-fatal, Link 17 egress single bit ECC error"]))
    killed = [job.workers[rank] for rank in host.ranks if scene.run.fates[rank].killed]
    for worker in killed if rng.random() < 0.15 else ():
        lines = xid_lines(rng, scene.driver, worker.gpu, (45,), worker.pid)
        bursts.append((scene.run.fates[worker.rank].exit_at, lines))
    # Without a job log, nothing would tell a reader that these are someone else's.
    return bursts + (_other_jobs(rng, scene, host, during) if scene.has_logs else [])


def _other_jobs(rng: Random, scene: Scene, host: Host, during: float) -> list[Burst]:
    bursts: list[Burst] = []
    long_ago, pid = scene.run.job.start - rng.uniform(2, 20) * DAY, rng.randrange(5000, 10**6)
    if rng.random() < 0.25:
        chain = rng.choice(_OLD_CHAINS)
        bursts.append((long_ago, xid_lines(rng, scene.driver, rng.choice(host.gpus), chain, pid)))
    if rng.random() < 0.1:
        bursts.append((long_ago + 4000, oom_kill(rng, pid, "java", None)))
    if rng.random() < 0.1:
        bursts.append((long_ago - 900, ["nfs: server filer2 not responding, still trying"]))
        bursts.append((long_ago - 880, ["nfs: server filer2 OK"]))
    if (spares := scene.spares[host.index]) and rng.random() < 0.3:
        chain = rng.choice(((13, 43), (31,), (48, 63), (94,)))
        bursts.append((during, xid_lines(rng, scene.driver, rng.choice(spares), chain, pid)))
    return bursts


def _audit(scene: Scene, host: Host, at: float) -> Burst:
    """The one line that ties seconds since boot to the calendar."""
    epoch = at + host.clock_skew - scene.utc_offset
    return at, [f'audit: type=1400 audit({epoch:.3f}:412): apparmor="STATUS" name="enroot"']
