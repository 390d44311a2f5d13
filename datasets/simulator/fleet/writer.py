"""A history as the files that a site keeps: a log for each job, sacct's output and a syslog."""

import uuid
from datetime import datetime
from pathlib import Path

from .history import History, Run, host_name

_STATES = {"none": "COMPLETED", "time_limit": "TIMEOUT", "preempted": "PREEMPTED"}
_STOPS = {"time_limit": "TIME LIMIT", "preempted": "PREEMPTION"}
_ERRORS = {
    "app_exception": "KeyError: 'attention_mask'",
    "gpu_oom": "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.",
    "gpu_memory": "RuntimeError: CUDA error: uncorrectable ECC error encountered",
    "gpu_lost": "RuntimeError: CUDA error: unspecified launch failure",
}
_XIDS = {
    "gpu_memory": "48, An uncorrectable double bit error (DBE) has been detected on GPU",
    "gpu_lost": "79, GPU has fallen off the bus.",
}


def write_history(history: History, folder: Path, steps: int = 20) -> None:
    """Each log has `steps` lines of progress, of about 100 bytes."""
    (folder / "cluster").mkdir(parents=True)
    records, kernel = ["JobID|Account|State|ExitCode|Start|End|NodeList|AllocTRES"], []
    for run in history.runs:
        logs = folder / "logs" / f"{run.start:%Y-%m}"
        logs.mkdir(parents=True, exist_ok=True)
        (logs / f"slurm-{run.job_id}.out").write_text("\n".join([*_log(run, steps), ""]))
        records.append(
            f"{run.job_id}|{run.account}|{_STATES.get(run.ending, 'FAILED')}|"
            f"{int(run.ending not in _STATES)}:0|"
            f"{run.start.isoformat()}|{run.end.isoformat()}|{','.join(map(host_name, run.hosts))}|"
            f"gres/gpu={8 * len(run.hosts)},node={len(run.hosts)}"
        )
        if run.ending in _XIDS:
            kernel.append((run.end, _xid(run)))
    (folder / "cluster/sacct.txt").write_text("\n".join([*records, ""]))
    (folder / "cluster/syslog").write_text("".join(lines for _, lines in sorted(kernel)))


def _bus(gpu: int) -> str:
    return f"{0x18 + 0x10 * gpu:02x}"


def _xid(run: Run) -> str:
    host, gpu = run.hosts[run.culprit // 8], run.culprit % 8
    head = f"{run.end:%b %e %H:%M:%S} {host_name(host)} kernel: NVRM:"
    name = uuid.uuid5(uuid.NAMESPACE_OID, f"{host}/{gpu}")
    return (
        f"{head} GPU at PCI:0000:{_bus(gpu)}:00: GPU-{name}\n"
        f"{head} Xid (PCI:0000:{_bus(gpu)}:00): {_XIDS[run.ending]}\n"
    )


def _log(run: Run, steps: int) -> list[str]:
    ranks = 8 * len(run.hosts)
    lines = [
        f"{host_name(run.hosts[rank // 8])}:{4000 + rank}:{4000 + rank} [{rank % 8}] NCCL INFO "
        f"comm 0x55d0{rank:04x} "
        f"rank {rank} nranks {ranks} cudaDev {rank % 8} nvmlDev {rank % 8} busId "
        f"{_bus(rank % 8)}000 commId 0x9f31 - Init COMPLETE"
        for rank in range(ranks if run.job_id % 4 == 0 else 0)
    ]
    total, pace = (
        steps if run.ending == "none" else 2 * steps,
        (run.end - run.start) / (steps + 0.2),
    )
    lines += (
        f"{run.start + pace * step:%Y-%m-%d %H:%M:%S} INFO step {step}/{total} | loss "
        f"{2 + 9 / step:.4f} | "
        f"lr 3.0e-04 | grad_norm 0.{step % 89 + 10} | step_time {pace.total_seconds():.2f}s"
        for step in range(1, steps + 1)
    )
    if run.ending in _STOPS:
        lines.append(
            f"slurmstepd: error: *** JOB {run.job_id} ON {host_name(run.hosts[0])} CANCELLED AT "
            f"{run.end.isoformat()} DUE TO {_STOPS[run.ending]} ***"
        )
    elif run.ending in _ERRORS:
        trace = (
            "Traceback (most recent call last):",
            '  File "train.py", line 88, in <module>',
            _ERRORS[run.ending],
        )
        lines += (f"[rank{run.culprit}]: {line}" for line in trace)
    elif run.ending == "silent" and run.job_id % 2:
        lines += (_timeout(rank, run.end) for rank in range(ranks))
    return lines


def _timeout(rank: int, at: datetime) -> str:
    return (
        f"[rank{rank}]:[E{at:%m%d %H:%M:%S}.000000000 ProcessGroupNCCL.cpp:616] [Rank {rank}] "
        "Watchdog caught "
        "collective operation timeout: WorkNCCL(SeqNum=812, OpType=ALLREDUCE, NumelIn=4096, "
        "NumelOut=4096, "
        "Timeout(ms)=60000) ran for 60012 milliseconds before timing out."
    )
