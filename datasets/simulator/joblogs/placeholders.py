"""The values that a symptom's text may ask for."""

from ..job import Job, Worker
from . import nccl
from .transcript import Transcript

_CUDA_ADVICE = (
    "\nCUDA kernel errors might be asynchronously reported at some other API call, so the "
    "stacktrace below might be incorrect."
    "\nFor debugging consider passing CUDA_LAUNCH_BLOCKING=1"
    "\nCompile with `TORCH_USE_CUDA_DSA` to enable device-side assertions.\n"
)


def job_values(log: Transcript) -> dict[str, object]:
    job, rng = log.job, log.rng
    reason = rng.choice(("No route to host", "Connection refused", "Connection timed out"))
    unreachable = rng.choice(("172.17.0.1", "192.168.122.1", job.hosts[0].address))
    wrong_address = f"{unreachable}<{rng.randrange(33000, 60000)}>"
    return {
        "script": job.script,
        "size": job.size,
        "twice_size": 2 * job.size,
        "last_rank": job.size - 1,
        "master": job.hosts[0].name,
        "timeout": job.timeout,
        "step": log.story.step,
        "line": rng.randrange(40, 900),
        "small": rng.randrange(1, 40),
        "number": rng.randrange(100, 90_000),
        "big": rng.randrange(10**8, 10**11),
        "cuda_error": ("torch.AcceleratorError" if job.torch >= (2, 8) else "RuntimeError")
        + ": CUDA error",
        "cuda_advice": _CUDA_ADVICE,
        "oom_error": "torch.OutOfMemoryError"
        if job.torch >= (2, 4)
        else "torch.cuda.OutOfMemoryError",
        "network_error": "torch.distributed.DistNetworkError"
        if job.torch >= (2, 2)
        else "RuntimeError",
        "port_error": nccl.async_event(job, rng.randrange(4), "port error", 10),
        "connect_failure": nccl.connect_failure(job, wrong_address, reason),
    }


def worker_values(job: Job, worker: Worker) -> dict[str, object]:
    return {
        "rank": worker.rank,
        "other_rank": (worker.rank + 1) % job.size,
        "local": worker.local_rank,
        "host": worker.host.name,
        "pid": worker.pid,
        "child_pid": worker.pid + 311,
        "bus": worker.gpu.bus_id.upper(),
        "oom_detail": _oom_detail(job, worker),
    }


def _oom_detail(job: Job, worker: Worker) -> str:
    gpu, free = worker.local_rank, worker.pid % 900
    if job.torch < (2, 1):
        return (
            f" (GPU {gpu}; 79.15 GiB total capacity; 74.02 GiB already allocated; {free}.25 MiB "
            "free; 76.90 GiB reserved in total by PyTorch) If reserved memory is >> allocated "
            "memory try setting max_split_size_mb to avoid fragmentation."
        )
    return (
        f". GPU {gpu} has a total capacity of 79.15 GiB of which {free}.25 MiB is free. "
        "Including non-PyTorch memory, this process has 78.21 GiB memory in use. Of the "
        "allocated memory 74.02 GiB is allocated by PyTorch, and 2.88 GiB is reserved by "
        "PyTorch but unallocated."
    )
