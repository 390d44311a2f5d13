"""Frightening lines that mean nothing. They turn up in failed and healthy runs alike."""

from ..job import Worker
from ..symptom import Site
from . import nccl, pytorch
from .transcript import Transcript

_START_UP = (
    "E external/local_xla/xla/stream_executor/cuda/cuda_dnn.cc:9261] Unable to register cuDNN "
    "factory: Attempting to register factory for plugin cuDNN when one has already been "
    "registered",
    "[W socket.cpp:697] [c10d] The client socket cannot be initialized to connect to "
    "[localhost]:29500 (errno: 97 - Address family not supported by protocol).",
    "[W socket.cpp:464] [c10d] The server socket cannot be initialized on [::]:29500 (errno: 97 "
    "- Address family not supported by protocol).",
    "UserWarning: Failed to load image Python extension: 'libjpeg.so.9: cannot open shared "
    "object file: No such file or directory'",
    " [WARNING]  async_io requires the dev libaio .so object and headers but these were not found.",
    "UserWarning: Can't initialize NVML",
    "df: /root/.triton/autotune: No such file or directory",
    "ERROR: ld.so: object 'libtcmalloc.so' from LD_PRELOAD cannot be preloaded (cannot open "
    "shared object file): ignored.",
    "FutureWarning: `torch.cuda.amp.autocast(args...)` is deprecated.",
    "fatal: not a git repository (or any of the parent directories): .git",
)
_MID_RUN = (
    "[deepspeed] OVERFLOW! Rank 0 Skipping step. Attempted loss scale: 65536, reducing to 32768",
    "wandb: Network error (ConnectionError), entering retry loop.",
    "[WARNING] 2 pytorch allocator cache flushes since last step. this happens when there is "
    "high memory pressure and is detrimental to performance.",
    "WARNING: ran out of memory, skipping batch",
    "Token indices sequence length is longer than the specified maximum sequence length for "
    "this model (5121 > 4096).",
    "'(ReadTimeoutError(\"HTTPSConnectionPool(host='store.example.org', port=443): Read timed "
    "out.\"))' thrown while requesting GET; retrying in 1s [Retry 1/5].",
)
_CAUGHT: tuple[tuple[Site, str], ...] = (
    ("data", "OSError: image file is truncated (17 bytes not processed)"),
    ("data", "ConnectionResetError: [Errno 104] Connection reset by peer"),
    ("data", "OSError: [Errno 5] Input/output error"),
    ("forward", "torch.cuda.OutOfMemoryError: CUDA out of memory. Tried to allocate 1.50 GiB."),
    ("loss", "ValueError: Only one class present in y_true."),
)
_TEARDOWN = (
    "resource_tracker.py:254: UserWarning: resource_tracker: There appear to be 6 leaked "
    "semaphore objects to clean up at shutdown",
    "Exception ignored in: <function Pool.__del__ at 0x7f2b1d9c4e50>\n"
    'Traceback (most recent call last):\n  File "multiprocessing/pool.py", line 271, in '
    "__del__\nOSError: [Errno 9] Bad file descriptor",
    "Exception ignored in atexit callback: <function _flush at 0x7f90a44e1b40>\n"
    'Traceback (most recent call last):\n  File "tracking/client.py", line 88, in _flush\n'
    "BrokenPipeError: [Errno 32] Broken pipe",
)
_NO_DESTROY = (
    "Warning: WARNING: destroy_process_group() was not called before program exit, which can "
    "leak resources. (function operator())"
)


def write_alarms(log: Transcript) -> None:
    job, rng = log.job, log.rng
    for text in rng.sample(_START_UP, rng.choice((0, 0, 1, 1, 2, 3))):
        for worker in _some_workers(log):
            log.worker(worker, job.start + rng.uniform(2, 5), text)
    if log.story.step >= 3 * job.log_interval:
        _write_mid_run(log)
    _write_teardown(log)


def _some_workers(log: Transcript) -> tuple[Worker, ...]:
    workers = log.job.workers
    return log.rng.choice((workers[:1], (log.rng.choice(workers),), workers[:64]))


def _write_mid_run(log: Transcript) -> None:
    job, rng = log.job, log.rng

    def moment() -> float:
        # Progress always follows, which is how a reader knows that these were survived.
        return job.time_of_step(rng.randint(0, log.story.step - 2 * job.log_interval)) + 0.01

    if rng.random() < 0.25:
        log.worker(rng.choice(job.workers), moment(), rng.choice(_MID_RUN))
    if rng.random() < 0.15:
        opening = rng.choice(
            ("WARNING: skipping a bad batch", "ERROR: attempt 1 of 3 failed, retrying")
        )
        log.worker(
            rng.choice(job.workers),
            moment(),
            f"{opening}\n{pytorch.traceback(job, *rng.choice(_CAUGHT))}",
        )
    if job.fabric in ("ib", "roce") and rng.random() < 0.2:
        event = rng.choice(
            (("client reregistration", 17), ("GID table change", 18), ("SM change", 13))
        )
        warning, at = f"transport/net_ib.cc:203 {nccl.async_event(job, 0, *event)}", moment()
        for rank in rng.choice(job.hosts).ranks:
            nccl.warn(log, job.workers[rank], at, warning)


def _write_teardown(log: Transcript) -> None:
    job, rng, fates = log.job, log.rng, log.run.fates
    # Only an interpreter that shuts down in order runs its exit handlers.
    orderly = [
        w
        for w, fate in zip(job.workers, fates, strict=True)
        if fate.exit_code >= 0 and fate.exit_at < float("inf")
    ]
    if not orderly or log.story.symptom.before_groups_exist:
        return
    if job.torch >= (2, 4) and job.backend == "nccl" and rng.random() < 0.5:
        for worker in orderly:
            if worker.local_rank == 0:
                at = fates[worker.rank].exit_at - 0.1
                log.worker(
                    worker,
                    at,
                    pytorch.cpp_prefix(job, worker, at, "W", "ProcessGroupNCCL.cpp:1496")
                    + _NO_DESTROY,
                )
    if rng.random() < 0.25:
        worker = rng.choice(orderly)
        log.worker(worker, fates[worker.rank].exit_at - 0.05, rng.choice(_TEARDOWN))
