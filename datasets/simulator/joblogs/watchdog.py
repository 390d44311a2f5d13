"""The NCCL watchdog's timeouts and dump signals, by torch release."""

from ..clues import Shows
from ..job import Job, Worker
from ..waits import Wait
from .pytorch import cpp_prefix, cpp_rank_clue, group_prefix, watchdog_abort
from .transcript import Transcript

_STOCK_ADVICE = (
    "This is most likely caused by incorrect usages of collectives, e.g., wrong sizes used "
    "across ranks, the order of collectives is not same for all ranks or the scheduled "
    "collective, for some reason, didn't run. Additionally, this can be caused by GIL deadlock "
    "or other reasons such as network errors or bugs in the communications library (e.g. NCCL), "
    "etc. "
)


def write_timeout(log: Transcript, worker: Worker) -> None:
    job, fate, wait = log.job, log.run.fates[worker.rank], log.run.waits[worker.rank]
    local = f"[Rank {wait.group.ranks.index(worker.rank)}] "
    elapsed = job.timeout * 1000 + log.rng.randrange(1, 99)
    caught = (
        f"{local}Watchdog caught collective operation timeout: {_work(job, wait)} ran for "
        f"{elapsed} milliseconds before timing out."
    )
    prefix = cpp_prefix(job, worker, fate.at, "E", "ProcessGroupNCCL.cpp:629")
    lines = [prefix + caught]
    if job.torch >= (2, 3):
        lines.append(prefix + group_prefix(job, worker, wait.group) + _status(job, wait))
    # Only in the world group is the group-local rank also the global one.
    placed = Shows.RANK if wait.group.kind == "world" else cpp_rank_clue(job)
    log.worker(worker, fate.at, "\n".join(lines), Shows.WAIT | placed)

    abort_at = fate.at + (59.9 if job.torch >= (2, 6) else 1.0)
    prefix = cpp_prefix(job, worker, abort_at, "E", "ProcessGroupNCCL.cpp:681")
    prefix += local if job.torch >= (2, 3) else ""
    log.worker(
        worker,
        abort_at,
        f"{prefix}Some NCCL operations have failed or timed out. Due to the asynchronous nature "
        "of CUDA kernels, subsequent GPU operations might run on corrupted/incomplete data.\n"
        f"{prefix}To avoid data inconsistency, we are taking the entire process down.",
    )
    watchdog_abort(log, worker, abort_at, caught, Shows.NOTHING)


def write_dump_signals(log: Transcript) -> None:
    """Every live rank hears of the first timeout, the one that caused it included."""
    job, fates = log.job, log.run.fates
    timeouts = [(fate.at, rank) for rank, fate in enumerate(fates) if fate.reaction == "timeout"]
    dump_rate = 0.9 if job.torch >= (2, 7) else 0.3 if job.torch >= (2, 5) else 0
    if not timeouts or job.backend != "nccl" or log.rng.random() >= dump_rate:
        return
    first_at, reporter = min(timeouts)
    barriers = log.rng.randint(2, 40)
    for worker in job.workers:
        wait, at = log.run.waits[worker.rank], first_at + log.rng.uniform(0.2, 0.9)
        absent = worker.rank in log.story.culprits and log.story.symptom.ending != "wait"
        # The counters describe the default group, whichever group hung.
        enqueued, completed, shows = barriers, barriers, Shows.NOTHING
        if wait.group.kind == "world":
            completed = wait.sequence - 1
            enqueued = completed if absent else wait.last_enqueued
            shows = Shows.ACCUSATION | Shows.RANK if absent else Shows.NOTHING
        prefix = cpp_prefix(job, worker, at, "E", "ProcessGroupNCCL.cpp:1746") + group_prefix(
            job, worker, job.world
        )
        source = "this local rank" if worker.rank == reporter else f" rank {reporter}"
        text = (
            f"{prefix}Received a dump signal due to a collective timeout from {source} and we "
            f"will try our best to dump the debug info. Last enqueued NCCL work: {enqueued}, "
            f"last completed NCCL work: {completed}.{_STOCK_ADVICE}"
        )
        if worker.rank != reporter and job.torch >= (2, 6):
            text = (
                f"{prefix}Observed flight recorder dump signal from another rank via TCPStore.\n"
                f"{text}"
            )
        log.worker(worker, at, text, shows)


def _work(job: Job, wait: Wait) -> str:
    members = len(wait.group.ranks)
    sent = received = wait.elements
    if "ALLGATHER" in wait.operation:
        received *= members
    elif "REDUCE_SCATTER" in wait.operation:
        sent *= members
    elif wait.operation == "COALESCED":
        sent = received = 2**64 - 1
    sizes = f"NumelIn={sent}, NumelOut={received}, "
    if job.torch < (2, 1):
        sizes = f"TensorShape=[{wait.elements}], "
    return (
        f"WorkNCCL(SeqNum={wait.sequence}, OpType={wait.operation}, "
        f"{sizes}Timeout(ms)={job.timeout * 1000})"
    )


def _status(job: Job, wait: Wait) -> str:
    enqueued, completed = wait.last_enqueued, wait.sequence - 1
    if job.torch >= (2, 6):
        return (
            f" failure detected by watchdog at work sequence id: {wait.sequence} PG status: last "
            f"enqueued work: {enqueued}, last completed work: {completed}"
        )
    opening = (
        "Exception (either an error or timeout) detected by watchdog at"
        if job.torch >= (2, 4)
        else "Timeout at NCCL"
    )
    return (
        f"{opening} work: {wait.sequence}, last enqueued NCCL work: {enqueued}, last completed "
        f"NCCL work: {completed}."
    )
