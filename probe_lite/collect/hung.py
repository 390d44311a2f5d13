"""What can be had only from a job that still runs."""

from __future__ import annotations

from collections import Counter
from functools import partial
from pathlib import Path

from probe_lite.collect.dumps import save_dump
from probe_lite.collect.ranks import Process, find_ranks
from probe_lite.collect.ras import save_ras_report
from probe_lite.collect.steps import Outcome, Step
from probe_lite.collect.tools import run_tool, save_first

_GPU_QUERY = ["nvidia-smi", "--query-compute-apps=pid,gpu_uuid,gpu_bus_id", "--format=csv,noheader"]

_Gpus = dict[int, set[tuple[str, str]]]


def inspect_job(
    folder: Path, timeout: float, ras_port: int | None
) -> tuple[dict[str, Outcome], list[dict[str, object]]]:
    """Each step's outcome, and the map of pid to rank to GPU."""
    ranks, search = find_ranks(timeout)
    gpus: _Gpus = {}
    steps = [
        Step("gpu-processes", partial(_query_gpus, gpus), timeout),
        Step(
            "nccl-ras", partial(save_ras_report, folder / "nccl-ras.txt", ranks, ras_port), timeout
        ),
    ]
    holders = Counter(process.rank for process in ranks)
    for process in ranks:
        name, target = f"rank {process.rank}", folder
        if holders[process.rank] > 1:  # two jobs share the node
            name, target = f"{name} (pid {process.pid})", folder / f"pid_{process.pid}"
        stack = target / f"stack_rank_{process.rank}.txt"
        py_spy = ["py-spy", "dump", "--pid", str(process.pid)]
        steps.append(Step(f"stack of {name}", partial(save_first, stack, [py_spy]), timeout))
        steps.append(Step(f"dump of {name}", partial(save_dump, target, process), timeout))
    outcomes = {"ranks": search, **{step.name: step.wait() for step in steps}}
    return outcomes, [_placement(process, gpus) for process in ranks]


def _query_gpus(gpus: _Gpus, deadline: float) -> Outcome:
    outcome, output = run_tool(_GPU_QUERY, deadline)
    # With one GPU lost, nvidia-smi may fail and still list the others.
    for line in output.decode(errors="replace").splitlines():
        cells = [cell.strip() for cell in line.split(",")]
        if len(cells) == 3 and cells[0].isdecimal() and not cells[1].startswith("["):
            gpus.setdefault(int(cells[0]), set()).add((cells[1], cells[2]))
    return outcome


def _placement(process: Process, gpus: _Gpus) -> dict[str, object]:
    used = list(gpus.get(process.pid, ()))
    # With contexts on several GPUs, a guess could accuse the wrong one.
    uuid, bus_id = used[0] if len(used) == 1 else (None, None)
    return {
        "pid": process.pid,
        "rank": process.rank,
        "local_rank": process.local_rank,
        "gpu_uuid": uuid,
        "bus_id": bus_id,
    }
