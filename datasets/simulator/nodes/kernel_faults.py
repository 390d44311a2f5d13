"""What a culprit's kernel says when the fault strikes."""

from random import Random

from ..job import Host, Worker
from .scene import Scene
from .xids import xid_lines

_XID_CHAINS = {
    "gpu_lost": ((79,), (79, 154), (79, 45, 154)),
    "gpu_memory": ((48, 63, 45), (48, 63, 94, 154), (95, 45, 154), (94, 63)),
    "gpu_nvlink": ((74,), (74, 74, 45), (74, 45, 154)),
    "gpu_driver": ((119, 119), (119, 154)),
    "cuda_error": ((13, 13, 43), (31,), (31, 43)),
}
_KERNEL_BUGS = ("illegal", "misaligned", "launch failure", "EXECUTION_FAILED")
NIC = "0000:1c:00.0"


def fault_lines(rng: Random, scene: Scene, host: Host) -> list[str]:
    """Nothing, for the many faults that a kernel never hears of."""
    job, story = scene.run.job, scene.run.story
    fault, symptom, workers = story.fault, story.symptom, scene.struck_on(host)
    words = symptom.error + symptom.printed + symptom.warning
    if not workers:
        return []
    if fault == "gpu_driver" and words:
        return _driver_start(scene, workers, words)
    if fault == "gpu_nvlink" and story.scope == "host":
        switch = f"nvidia-nvswitch{rng.randrange(4)}: SXid (PCI:0000:c5:00.0): 20034"
        return [f"{switch}, Fatal, Link {rng.randrange(64)} LTSSM Fault Up"]
    if fault in _XID_CHAINS and (fault != "cuda_error" or any(b in words for b in _KERNEL_BUGS)):
        return _xids(rng, scene, workers)
    if fault == "gpu_pcie":
        return [line for worker in workers for line in _bus_errors(rng, scene, worker)]
    if fault == "host_oom" and (symptom.signal == 9 or symptom.notice == "oom"):
        pid = workers[0].pid + (311 if symptom.site == "data" else 0)
        return oom_kill(rng, pid, "python", job.job_id if job.scheduler == "slurm" else None)
    if fault == "net_link" and job.fabric != "efa":
        return [
            f"mlx5_core {NIC}: Port module event: module 0, Cable unplugged",
            f"mlx5_core {NIC} ibp28s0: Link down",
        ][rng.randrange(2) :]
    if fault == "net_setup" and not words:
        return _iommu_faults(rng)
    if fault == "storage" and (
        symptom.ending == "stall" or "Errno 5]" in words or "Stale" in words
    ):
        return [
            f"nfs: server filer2 not responding, {how}" for how in ("still trying", "timed out")
        ]
    return []


def oom_kill(rng: Random, pid: int, name: str, slurm_job: int | None) -> list[str]:
    size = rng.randrange(10**7, 4 * 10**8)
    limit = "CONSTRAINT_MEMCG" if slurm_job else "CONSTRAINT_NONE"
    group = f"/slurm/uid_4107/job_{slurm_job}/step_0" if slurm_job else "/user.slice"
    return [
        f"{rng.choice((name, 'sshd'))} invoked oom-killer: gfp_mask=0xcc0(GFP_KERNEL), order=0, "
        "oom_score_adj=0",
        f"oom-kill:constraint={limit},nodemask=(null),cpuset=/,mems_allowed=0-1,"
        f"task_memcg={group},task={name},pid={pid},uid=4107",
        f"{'Memory cgroup out' if slurm_job else 'Out'} of memory: Killed process {pid} ({name}) "
        f"total-vm:{2 * size}kB, anon-rss:{size}kB, file-rss:912kB, shmem-rss:0kB, UID:4107",
    ]


def aer(address: str, severity: str, layer: str) -> list[str]:
    driver = "mlx5_core" if address == NIC else "nvidia"
    return [
        f"pcieport 0000:00:03.1: AER: {severity} error received: {address}",
        f"{driver} {address}: PCIe Bus Error: severity={severity}, type={layer} Layer, "
        "(Receiver ID)",
    ]


def _xids(rng: Random, scene: Scene, workers: list[Worker]) -> list[str]:
    job, fault = scene.run.job, scene.run.story.fault
    chain = rng.choice(_XID_CHAINS[fault])
    lines = [line for w in workers for line in xid_lines(rng, scene.driver, w.gpu, chain, w.pid)]
    if fault in ("gpu_lost", "gpu_memory") and rng.random() < 0.35:
        # The far ends of its NVLinks complain too, and may be heard first.
        others = [job.workers[r] for r in workers[0].host.ranks if job.workers[r] not in workers]
        echo = (74, 45) if fault == "gpu_lost" else (45,)
        for other in rng.sample(others, min(len(others), 3)):
            heard = xid_lines(rng, scene.driver, other.gpu, echo, other.pid)
            lines = heard + lines if rng.random() < 0.2 else lines + heard
    return lines


def _driver_start(scene: Scene, workers: list[Worker], words: str) -> list[str]:
    if "mismatch" in words or "Error 803" in words:
        return [
            "NVRM: API mismatch: the client has the version 580.65.06, but",
            f"NVRM: this kernel module has the version {scene.driver}.  Please",
        ]
    if "initialization failed" in words or "unknown error" in words:
        return [
            f"NVRM: GPU {w.gpu.bus_id}: RmInitAdapter failed! (0x62:0x40:1863)" for w in workers
        ]
    return []


def _bus_errors(rng: Random, scene: Scene, worker: Worker) -> list[str]:
    address = worker.gpu.bus_id
    lines = aer(address, "Corrected", "Physical") * rng.randrange(6)
    lines += aer(address, f"Uncorrected ({rng.choice(('Fatal', 'Non-Fatal'))})", "Transaction")
    if rng.random() < 0.4:
        lines += xid_lines(rng, scene.driver, worker.gpu, (32, 45), worker.pid)
    return lines


def _iommu_faults(rng: Random) -> list[str]:
    shape = rng.choice((
        "mlx5_core {nic}: AMD-Vi: Event logged [IO_PAGE_FAULT domain=0x0031 address={at:#x} "
        "flags=0x0020]",
        "DMAR: [DMA Write NO_PASID] Request device [{short}] fault addr {at:#x} "
        "[fault reason 0x05] PTE Write access is not set",
    ))  # fmt: skip
    return [shape.format(nic=NIC, short=NIC[5:], at=rng.getrandbits(28) << 12) for _ in range(5)]
