"""How PyTorch frames its messages, by release."""

from ..clues import Shows
from ..job import Group, Job, Worker
from ..symptom import Site
from .transcript import Transcript, stamp

_GROUP_NAMES = {
    "tp": "TENSOR_MODEL_PARALLEL_GROUP",
    "dp": "DATA_PARALLEL_GROUP",
    "pp": "PIPELINE_MODEL_PARALLEL_GROUP",
}
_C10D = "torch/distributed/distributed_c10d.py"
# The statement in the user's script, then the library's file, function and statement.
_STACKS: dict[Site, tuple[str, str, str, str]] = {
    "import": (
        "device = setup(args)",
        "torch/cuda/__init__.py",
        "set_device",
        "torch._C._cuda_setDevice(device)",
    ),
    "rendezvous": (
        "dist.init_process_group(backend)",
        "torch/distributed/rendezvous.py",
        "_create_c10d_store",
        "return TCPStore(",
    ),
    "first_collective": (
        "model = wrap(build_model(args))",
        "torch/distributed/utils.py",
        "_sync_module_states",
        "dist._broadcast_coalesced(",
    ),
    "forward": (
        "output = model(**batch)",
        "torch/nn/modules/module.py",
        "_call_impl",
        "return forward_call(*args, **kwargs)",
    ),
    "backward": (
        "loss.backward()",
        "torch/autograd/graph.py",
        "_engine_run_backward",
        "return Variable._execution_engine.run_backward(",
    ),
    "collective": ("dist.all_reduce(total)", _C10D, "all_reduce", "work.wait()"),
    "data": (
        "batch = next(batches)",
        "torch/utils/data/dataloader.py",
        "__next__",
        "data = self._next_data()",
    ),
    "checkpoint": (
        "save_checkpoint(state, step)",
        "torch/serialization.py",
        "save",
        "_save(obj, opened_zipfile, pickle_module)",
    ),
    "loss": (
        "check_and_log(loss, step)",
        "torch/utils/_contextlib.py",
        "decorate_context",
        "return func(*args, **kwargs)",
    ),
}


def traceback(job: Job, site: Site, error: str) -> str:
    statement, file, function, inner = _STACKS[site]
    line = 100 + len(statement) * 3
    return (
        "Traceback (most recent call last):\n"
        f'  File "{job.script}", line 412, in <module>\n    main()\n'
        f'  File "{job.script}", line {line}, in main\n    {statement}\n'
        f'  File "{job.site_packages}/{file}", line {line * 4}, in {function}\n    {inner}\n'
        f"{error}"
    )


def raise_uncaught(
    log: Transcript, worker: Worker, at: float, site: Site, error: str, shows: Shows
) -> None:
    text = log.tracebacks[worker.rank] = traceback(log.job, site, error)
    if log.job.launcher == "ray":
        # The training function prints it and passes it on, so torch's hook adds no rank.
        if error == "KeyboardInterrupt":  # only the driver is interrupted
            return
    elif log.job.torch >= (2, 3) and site not in ("import", "rendezvous"):
        prefix = f"[rank{worker.rank}]: "
        text = prefix + text.replace("\n", "\n" + prefix)
        shows = shows and shows | Shows.RANK
    log.worker(worker, at, text, shows)


def cpp_prefix(job: Job, worker: Worker, at: float, level: str, source: str) -> str:
    rank = f"[rank{worker.rank}]:" if job.torch >= (2, 2) else ""
    if job.torch < (2, 4):
        return f"{rank}[{level} {source}] "
    clock = stamp(worker.host, at, "%m%d %H:%M:%S").lstrip("0")
    # The fraction comes from the monotonic clock, so it does not follow the seconds.
    fraction = int((at + worker.host.index * 0.377 + 0.61) % 1 * 1e9)
    return f"{rank}[{level}{clock}.{fraction:09d} {source}] "


def group_prefix(job: Job, worker: Worker, group: Group) -> str:
    rank = group.ranks.index(worker.rank)
    if job.torch < (2, 3):
        return f"[Rank {rank}] "
    is_world = group.kind == "world"
    if job.torch < (2, 5):
        name = " (default_pg)" if is_world and job.torch >= (2, 4) else ""
        return f"[PG {group.local_id}{name} Rank {rank}] "
    name = "(default_pg)" if is_world else ""
    if not is_world and job.framework == "megatron":
        name = f"({_GROUP_NAMES[group.kind]})"
    return f"[PG ID {group.local_id} PG GUID {group.guid}{name} Rank {rank}] "


def cpp_rank_clue(job: Job) -> Shows:
    return Shows.RANK if job.torch >= (2, 2) else Shows.NOTHING


def cpp_frames(job: Job) -> str:
    return (
        "frame #0: c10::Error::Error(c10::SourceLocation, std::string) + 0x96 (0x7f3a1c2b9446 "
        f"in {job.site_packages}/torch/lib/libc10.so)\n"
        "frame #1: <unknown function> + 0x94ac3 (0x7f3a6d094ac3 in "
        "/lib/x86_64-linux-gnu/libc.so.6)\n"
    )


def watchdog_abort(log: Transcript, worker: Worker, at: float, error: str, shows: Shows) -> None:
    """The watchdog rethrows an error, which takes the process down."""
    job = log.job
    if job.torch < (2, 1):
        kind, what = "std::runtime_error", error
    elif job.torch < (2, 3):
        kind, what = (
            "std::runtime_error",
            f"NCCL watchdog thread terminated with exception: {error}",
        )
    else:
        group = group_prefix(job, worker, log.run.waits[worker.rank].group)
        kind = "c10::DistBackendError"
        what = f"{group}Process group watchdog thread terminated with exception: {error}"
    text = f"terminate called after throwing an instance of '{kind}'\n  what():  {what}"
    if job.torch >= (2, 1):
        prefix = cpp_prefix(job, worker, at, "E", "ProcessGroupNCCL.cpp:1895")
        text = f"{prefix}{what}\n{cpp_frames(job)}\n{text}"
    log.worker(worker, at, text, shows and shows | cpp_rank_clue(job))
