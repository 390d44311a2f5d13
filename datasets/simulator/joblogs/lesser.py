"""A second, unrelated fault on an innocent rank, which the job outlives."""

from random import Random

from ..clues import Shows
from ..spread import Run
from . import nccl, pytorch
from .transcript import Message, Transcript

_RATE = 0.1
_IN_THREADS = (
    "OSError: [Errno 122] Disk quota exceeded: '/scratch/tb/events.out'",
    "OSError: [Errno 116] Stale file handle",
    "KeyError: 'grad_norm'",
    "MemoryError",
)
_HANDLED = (
    "torch.cuda.OutOfMemoryError: CUDA out of memory. Tried to allocate 7.81 GiB.",
    "RuntimeError: DataLoader worker (pid 48113) is killed by signal: Segmentation fault. ",
    "FloatingPointError: validation loss is nan",
)


def lesser_fault(rng: Random, run: Run) -> list[Message]:
    job, story = run.job, run.story
    # Two more reports of progress must follow, or this would be a fair suspect.
    latest = story.step - 2 * job.log_interval
    if story.fault in ("none", "unknown") or latest < 1 or rng.random() >= _RATE:
        return []
    log = Transcript(rng, run)
    worker = rng.choice([w for w in job.workers if w.rank not in story.culprits] or job.workers)
    at = job.time_of_step(rng.randint(max(1, latest - 5 * job.log_interval), latest)) + 0.02
    warns = job.capture.nccl_debug and job.fabric in ("ib", "roce") and job.multi_host
    if warns and rng.random() < 0.5:
        for delay, event in ((0.0, ("port error", 10)), (job.step_time / 2, ("port active", 9))):
            warning = f"transport/net_ib.cc:203 {nccl.async_event(job, 1, *event)}"
            nccl.warn(log, worker, at + delay, warning, Shows.RIVAL)
    elif rng.random() < 0.6:
        trace = pytorch.traceback(job, "checkpoint", rng.choice(_IN_THREADS))
        log.worker(worker, at, f"Exception in thread Thread-7 (_report):\n{trace}", Shows.RIVAL)
    else:
        trace = pytorch.traceback(job, "forward", rng.choice(_HANDLED))
        log.worker(worker, at, f"ERROR: evaluation failed\n{trace}", Shows.RIVAL)
    return log.messages
