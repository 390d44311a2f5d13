"""Lays kernel lines out as dmesg or syslog files."""

from dataclasses import replace
from random import Random

from ..job import Host
from .kernel_faults import fault_lines
from .kernel_noise import Burst, background
from .scene import DAY, Proof, Scene, Written, clock, draw_uuid
from .xids import xid_lines

_PLACED_ON_A_HOST = ("host_oom", "net_link", "net_setup", "storage")


def write_kernel_logs(rng: Random, scene: Scene) -> Written:
    style = rng.choice(("dated", "dated", "since_boot", "syslog", "syslog"))
    merged = rng.random() < 0.4
    name = rng.choice(("dmesg-{}.txt", "{}/dmesg.txt", "{}.dmesg"))
    if style == "syslog":
        name = rng.choice(("{}/kern.log", "messages-{}.log"))
    # The ring buffer may have wrapped, or the driver may have said nothing.
    heard = rng.random() < 0.92
    logs: list[tuple[Host, float, list[Burst]]] = []
    proofs: list[Proof] = []
    for host in scene.hosts:
        boot = scene.run.job.start - rng.uniform(21, 90) * DAY
        bursts = background(rng, scene, host, boot)
        if heard and (lines := fault_lines(rng, scene, host)):
            bursts.append((scene.onset - rng.uniform(0, 0.3), lines))
            proof = scene.proof()
            proofs.append(Proof(proof.fault, "host") if proof.fault in _PLACED_ON_A_HOST else proof)
        if scene.is_down(host):
            bursts = [burst for burst in bursts if burst[0] < scene.onset]
        logs.append((host, boot, bursts))
    if scene.has_logs and scene.run.job.multi_host and rng.random() < 0.15:
        logs.append(_stranger(rng, scene))
    files: dict[str, str] = {}
    for host, boot, bursts in logs:
        prefix = f"{host.name}: " if merged and style != "syslog" else ""
        path = "kernel-all.log" if merged else name.format(host.name)
        files[path] = files.get(path, "") + "".join(
            f"{prefix}{_stamp(style, host, boot, at + 0.002 * i)} {line}\n"
            for at, lines in sorted(bursts)
            for i, line in enumerate(lines)
        )
    return files, proofs


def _stranger(rng: Random, scene: Scene) -> tuple[Host, float, list[Burst]]:
    """A host outside the job, whose GPU fails while the job runs."""
    job = scene.run.job
    host = replace(job.hosts[0], name=f"infer{rng.randrange(10, 99)}")
    gpu = replace(rng.choice(host.gpus), uuid=draw_uuid(rng))
    lines = xid_lines(rng, scene.driver, gpu, rng.choice(((79,), (48, 63))), 7712)
    return host, job.start - 30 * DAY, [(rng.uniform(job.start, scene.end), lines)]


def _stamp(style: str, host: Host, boot: float, at: float) -> str:
    if style == "since_boot":
        return f"[{at - boot:12.6f}]"
    at += host.clock_skew
    moment = f"{clock(at, '%b')} {int(clock(at, '%d')):2d} {clock(at, '%H:%M:%S')}"
    if style == "syslog":
        return f"{moment} {host.name} kernel:"
    return f"[{clock(at, '%a')} {moment} {clock(at, '%Y')}]"
