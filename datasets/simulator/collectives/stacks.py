"""What `py-spy dump` shows of each worker during a hang."""

from random import Random

from ..job import Job, Worker
from ..sighting import Place, Sighting, Written
from ..spread import Run
from .standstill import culprits_entered, culprits_live

_C10D = "torch/distributed/distributed_c10d.py"
_CALLS = {
    "BROADCAST": "broadcast", "ALLGATHER": "all_gather", "RECV": "recv",
    "_ALLGATHER_BASE": "all_gather_into_tensor", "_REDUCE_SCATTER_BASE": "reduce_scatter_tensor",
}  # fmt: skip
_LOADER = "torch/utils/data/dataloader.py"
_SYNCHRONIZE: tuple[str, ...] = ("synchronize (torch/cuda/__init__.py:1040)",)
_SAVING = ("_save (torch/serialization.py:1216)", "save (torch/serialization.py:965)")
_STALLS = (
    ("select (selectors.py:415)", "get (multiprocessing/queues.py:113)",
     f"_try_get_data ({_LOADER}:1251)", f"__next__ ({_LOADER}:708)"),
    ("readinto (socket.py:706)", "read (http/client.py:473)", "fetch_shard (shards.py:57)"),
    ("acquire (filelock/_api.py:344)", "load_cache (cache.py:31)"),
    ("_merge (tokens.py:88)", "pack_batch (tokens.py:140)"),
)  # fmt: skip
_HELPER = ("wait (threading.py:331)", "run (tqdm/_monitor.py:60)", "_bootstrap (threading.py:1002)")


def write_stacks(rng: Random, run: Run) -> Written:
    job, story = run.job, run.story
    shape = rng.choice(("stacks/rank{rank}.txt", "pyspy_rank_{rank}.txt", "pyspy-{host}.txt"))
    hosts = job.hosts if rng.random() < 0.8 else (rng.choice(job.hosts),)
    ranks = [r for h in hosts for r in h.ranks if culprits_live(run) or r not in story.culprits]
    # NCCL calls return at once, so a rank often blocks at its next synchronisation instead.
    in_call = job.backend == "gloo" or rng.random() < 0.5
    stall: tuple[str, ...] = _SAVING if story.symptom.site == "checkpoint" else rng.choice(_STALLS)
    if story.fault.startswith("gpu"):
        stall = _SYNCHRONIZE
    absent = frozenset() if culprits_entered(run) else story.culprits
    files: dict[str, bytes] = {}
    for rank in ranks:
        worker = job.workers[rank]
        frames = stall if rank in absent else _waiting(run, rank, in_call=in_call)
        name = shape.format(rank=rank, host=worker.host.name)
        files[name] = files.get(name, b"") + _process(job, worker, frames).encode()
    if not absent & set(ranks) or not set(ranks) - absent or stall is _SYNCHRONIZE:
        return files, []
    place: Place = "rank" if "{rank}" in shape else "host" if job.multi_host else ""
    return files, [Sighting("hang_not_entered", place, weak=not in_call)]


def _waiting(run: Run, rank: int, *, in_call: bool) -> tuple[str, ...]:
    call = _CALLS.get(run.waits[rank].operation, "all_reduce")
    if run.story.symptom.spread == "barrier":
        call, in_call = "monitored_barrier", True
    if not in_call:
        return _SYNCHRONIZE
    return (
        f"{call} ({_C10D}:{2000 + 53 * len(call)})",
        "wrapper (torch/distributed/c10d_logger.py:81)",
    )


def _process(job: Job, worker: Worker, frames: tuple[str, ...]) -> str:
    script = job.script.rpartition("/")[2]
    # Waiting for a GPU spins, so the victims are the ones that read as active.
    spins = job.backend == "nccl" and (frames is _SYNCHRONIZE or _C10D in frames[0])
    state = "active+gil" if frames is _STALLS[-1] else "active" if spins else "idle"
    callers = (f"train_step ({script}:{180 + len(frames[0])})", f"<module> ({script}:512)")
    return "\n".join((
        f"Process {worker.pid}: /usr/bin/python3 -u {job.script}",
        "Python v3.11.9 (/usr/bin/python3.11)\n",
        f'Thread {worker.pid} ({state}): "MainThread"',
        *(f"    {frame}" for frame in (*frames, *callers)),
        f'Thread {worker.pid + 94} (idle): "Thread-1"',
        *(f"    {frame}" for frame in _HELPER),
        "\n",
    ))  # fmt: skip
