"""The job as Slurm's accounting database remembers it."""

import re
from itertools import groupby
from math import inf
from random import Random

from ..spread import Run
from .scene import Proof, Scene, Written, clock

_TITLES = (
    "JobID", "JobName", "Account", "State", "ExitCode", "Start", "End", "NodeList", "AllocTRES",
)  # fmt: skip
# State and exit code, and the fault that they show.
_ENDINGS = {
    "time_limit": ("TIMEOUT", "0:0", "time_limit"),
    "preempted": ("PREEMPTED", "0:0", "preempted"),
    "cancelled": ("CANCELLED by 4107", "0:0", "cancelled"),
    "node_failure": ("NODE_FAIL", "1:0", "node_down"),
    "oom": ("OUT_OF_MEMORY", "0:125", "host_oom"),
}


def write_sacct(rng: Random, scene: Scene) -> Written:
    job = scene.run.job
    state, code, shown = _ending(scene.run)
    start = clock(job.start - rng.uniform(1, 8))
    end = "Unknown" if state == "RUNNING" else clock(scene.end)
    nodes, account = _hostlist([host.name for host in job.hosts]), rng.choice(("nlp", "vision"))
    tres = f"cpu={12 * job.size},gres/gpu={job.size},mem={100 * job.size}G,node={len(job.hosts)}"
    stopped = scene.run.story.symptom.stops_the_job or state == "NODE_FAIL"
    step = ("CANCELLED", "0:15") if stopped else (state, code)
    parts = [("", "pretrain", (state, code), nodes, tres)]
    if rng.random() < 0.7:
        share = len(job.hosts[0].ranks)
        first = f"cpu={12 * share},gres/gpu={share},mem={100 * share}G,node=1"
        parts.append((".batch", "batch", step, job.hosts[0].name, first))
        parts += [(".0", "python", step, nodes, tres)] if job.uses_srun else []
    rows: list[tuple[str, ...]] = [_TITLES]
    rows += [
        (f"{job.job_id}{suffix}", name, account, *ending, start, end, where, held)
        for suffix, name, ending, where, held in parts
    ]
    if rng.random() < 0.6:
        trailing = rng.choice(("", "", "|"))
        text = "".join("|".join(row) + f"{trailing}\n" for row in rows)
    else:
        text = _fixed_width(rows, (12, 10, 10, rng.choice((10, 20)), 8, 19, 19, len(nodes) + 8, 48))
    return {"sacct.txt": text}, [Proof(shown)]


def _ending(run: Run) -> tuple[str, str, str]:
    symptom = run.story.symptom
    if symptom.notice:
        return _ENDINGS[symptom.notice]
    if symptom.ending == "finish":
        return "COMPLETED", "0:0", "none"
    if all(fate.exit_at == inf for fate in run.fates):
        return "RUNNING", "0:0", "unknown"
    return "FAILED", "1:0", "unknown"


def _fixed_width(rows: list[tuple[str, ...]], widths: tuple[int, ...]) -> str:
    lines = []
    for row in (rows[0], tuple("-" * width for width in widths), *rows[1:]):
        cut = [c if len(c) <= w else c[: w - 1] + "+" for c, w in zip(row, widths, strict=True)]
        cells = [cut[0].ljust(widths[0]), *map(str.rjust, cut[1:], widths[1:])]
        lines.append(" ".join(cells) + " \n")
    return "".join(lines)


def _hostlist(names: list[str]) -> str:
    groups = []
    for stem, members in groupby(names, lambda name: re.sub(r"\d+$", "", name)):
        runs: list[list[str]] = []
        for number in (name.removeprefix(stem) for name in members):
            if runs and int(number) == int(runs[-1][-1]) + 1:
                runs[-1].append(number)
            else:
                runs.append([number])
        spans = ",".join(run[0] if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)
        groups.append(stem + spans if spans.isdigit() else f"{stem}[{spans}]")
    return ",".join(groups)
