"""Tries the recipes in examples/ side by side. `__main__` runs this inside the lab's namespaces.

Each trial returns what it saw, or raises `LabError` if the recipe did not do its job.
"""

import json
import re
import shutil
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from typing import Any

from gpu_forensics.datasets.lab.runner import LabError

from .cluster import Cluster, run
from .config import FAILING, QUIET, STATE, WORK
from .job import Submitted
from .wired_site import EXAMPLES, USER, as_user, folder_of, sbatch, start_site, wait_until

_SPARED = f"--exclude={FAILING}"
_REQUEUE = ("--nodes=2", f"{EXAMPLES}/slurm-requeue.sh", "python", "train.py")
_STUCK_RANK, _STEPS, _REPORT_WITHIN = 2, 25, 60


def requeue_node_failure(cluster: Cluster, folder: Path) -> str:
    job = sbatch(folder, *_REQUEUE)
    wait_until("progress", job.awaits_blow)
    cluster.freeze(FAILING)
    _ends_as(job, "NODE_FAIL COMPLETED")
    _expect("Training completed" in _log(job), "the restart did not finish")
    _expect(FAILING in _epilogs_verdict(job, "DEGRADED  node_down"), "the node is not named")
    return f"{FAILING} went silent, and the job finished on {_nodes(job)[-1]}."


def requeue_bad_gpu(_: Cluster, folder: Path) -> str:
    job = sbatch(folder, _SPARED, *_REQUEUE, quirk="bad_gpu")
    _ends_as(job, "REQUEUED COMPLETED")
    excluded = run("squeue", "--noheader", "--states=all", f"--jobs={job.id}", "--format=%x")
    hosts = run("scontrol", "show", "hostnames", excluded.strip()).split()
    _expect(sorted(hosts) == ["node01", FAILING], f"the exclusions are {hosts}")
    return f"The job left {_nodes(job)[0]}, and finished on {_nodes(job)[1]}."


def requeue_crash_loop(_: Cluster, folder: Path) -> str:
    job = sbatch(folder, _SPARED, *_REQUEUE, quirk="outage")
    _ends_as(job, "REQUEUED FAILED")
    reason: str = _verdict(job, 1)["restart"]["reason"]
    _expect("crash loop" in reason, f"it stopped for another reason: {reason}")
    return reason


def requeue_cap(_: Cluster, folder: Path) -> str:
    job = sbatch(folder, _SPARED, "--export=ALL,MAX_RESTARTS=2", *_REQUEUE, quirk="outages")
    _ends_as(job, "REQUEUED REQUEUED FAILED")
    _expect("the cap of 2 is reached" in _log(job), "it stopped for another reason")
    return "Each run got further before it failed, and the third was the last."


def requeue_cancel(_: Cluster, folder: Path) -> str:
    job = sbatch(folder, _SPARED, *_REQUEUE)
    wait_until("progress", job.awaits_blow)
    as_user("scancel", job.id, cwd=folder)
    _ends_as(job, "CANCELLED")
    _epilogs_verdict(job, "STOPPED  cancelled")
    return "The job stayed cancelled."


def requeue_step_cancel(_: Cluster, folder: Path) -> str:
    """The script outlives this cancel, so the verdict alone keeps the job from going again."""
    job = sbatch(folder, _SPARED, *_REQUEUE)
    wait_until("progress", job.awaits_blow)
    as_user("scancel", f"{job.id}.0", cwd=folder)
    _ends_as(job, "FAILED")
    verdict = _verdict(job, 0)
    _expect(verdict["fault"] == "cancelled", f"the fault is {verdict['fault']}")
    return str(verdict["restart"]["reason"])


def epilog_verdict(_: Cluster, folder: Path) -> str:
    script = "--wrap=srun --label --kill-on-bad-exit python train.py"
    job = sbatch(folder, _SPARED, "--nodes=2", "--error=slurm-%j.err", script, quirk="raise")
    _ends_as(job, "FAILED")
    verdict = _epilogs_verdict(job, "FAILED  app_exception")
    hosts = sorted(path.name for path in (STATE / "evidence" / job.id).iterdir())
    _expect(len(hosts) == 2, f"only {hosts} collected")
    _expect("Permission denied" not in verdict, "the owner cannot read the evidence")
    return f"{' and '.join(hosts)} collected, and the verdict is its owner's."


def epilog_links(_: Cluster, folder: Path) -> str:
    """The verdict's names are links to a file that only root may write."""
    guarded = STATE / "only-root.txt"
    guarded.touch(0o600)
    links = (f"ln -s {guarded} slurm-$SLURM_JOB_ID.out.verdict.{end}" for end in ("txt", "err"))
    _ends_as(sbatch(folder, _SPARED, f"--wrap={'; '.join(links)}; echo done"), "COMPLETED")
    _expect(not guarded.read_bytes(), f"the epilog wrote to {guarded}")
    return "Root's file is untouched."


def watch_with_probe(_: Cluster, folder: Path) -> str:
    verdict, seconds = _watch_a_stall(folder, 29501, "-m", "probe_lite")
    named = [suspect["rank"] for suspect in verdict["suspects"][:1] if verdict["blame"] == "rank"]
    _expect(named == [_STUCK_RANK], f"after {seconds:.1f} s it said: {verdict['summary']}")
    return f"Rank {_STUCK_RANK} was named {seconds:.1f} s after the last step."


def watch_without_probe(_: Cluster, folder: Path) -> str:
    verdict, seconds = _watch_a_stall(folder, 29502)
    _expect(verdict["blame"] == "unclear", f"the log shows no culprit, yet: {verdict['summary']}")
    return f"The stall was reported {seconds:.1f} s after the last step."


def _watch_a_stall(folder: Path, port: int, *probe: str) -> tuple[Any, float]:
    shutil.copy(Path(__file__).with_name("stuck.py"), folder)
    torchrun = ["torchrun", "--nnodes=2", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    torchrun += [f"--rdzv-endpoint={QUIET[0]}:{port}", *probe]
    torchrun += ["stuck.py", str(_STUCK_RANK), str(_STEPS)]
    nodes = ["--nodes=2", f"--nodelist={','.join(QUIET)}"]
    job = sbatch(folder, *nodes, f"{EXAMPLES}/slurm-watch.sh", *torchrun)
    _ends_as(job, "FAILED")
    report = folder / f"forensics-{job.id}/0/stall.json"
    verdict, steps = json.loads(report.read_bytes()), re.findall(r"(\S+ \S+) step \d", _log(job))
    _expect(len(steps) == _STEPS, f"the job was ended after {len(steps)} steps, before its stall")
    _expect(verdict["state"] == "stalled", f"the state is {verdict['state']}")
    seconds = report.stat().st_mtime - datetime.fromisoformat(steps[-1]).timestamp()
    (folder / "seconds-to-report.txt").write_text(f"{seconds:.1f}\n", "utf-8")
    _expect(seconds < _REPORT_WITHIN, f"the report came {seconds:.1f} s after the last step")
    return verdict, seconds


def nightly_scan(_: Cluster, folder: Path) -> str:
    """Of the jobs that the other trials left."""
    as_user(f"{EXAMPLES}/nightly-scan.sh", str(WORK), "state", ".", "--workers=1", cwd=folder)
    metrics = (folder / "gpu_forensics.prom").read_text("utf-8").splitlines()
    jobs = len(run("sacct", "--allusers", "--allocations", "--noheader").splitlines())
    _expect(f"gpu_forensics_jobs {jobs}" in metrics, f"the metrics do not count {jobs} jobs")
    return f"The metrics count all {jobs} jobs."


RECIPES: dict[str, Callable[[Cluster, Path], str]] = {
    trial.__name__: trial
    for trial in (
        requeue_node_failure,
        requeue_bad_gpu,
        requeue_crash_loop,
        requeue_cap,
        requeue_cancel,
        requeue_step_cancel,
        epilog_verdict,
        epilog_links,
        watch_with_probe,
        watch_without_probe,
        nightly_scan,
    )
}


def _expect(is_so: bool, otherwise: str) -> None:
    if not is_so:
        raise LabError(otherwise)


def _ends_as(job: Submitted, planned: str) -> None:
    """A job leaves the queue only when its epilogs have ended."""
    wait_until("the job's end", lambda: job.id not in run("squeue", "-h", "-o", "%A").split())
    states = " ".join(job.states())
    _expect(states == planned, f"the job is {states}, not {planned}")
    drained = run("sinfo", "--noheader", "--states=drain", "--format=%N %E").strip()
    _expect(not drained, f"nodes were drained: {drained}")


def _log(job: Submitted) -> str:
    return job.logs[0].read_text("utf-8", "replace")


def _nodes(job: Submitted) -> list[str]:
    return run("sacct", "-D", "-P", "-X", "-n", "-j", job.id, "-o", "NodeList").split()


def _verdict(job: Submitted, restarts: int) -> Any:
    return json.loads((job.folder / f"forensics-{job.id}/{restarts}/verdict.json").read_bytes())


def _epilogs_verdict(job: Submitted, start: str) -> str:
    path = Path(f"{job.logs[0]}.verdict.txt")
    text = path.read_text("utf-8")
    _expect(path.stat().st_uid == USER, f"{path.name} is not its owner's")
    _expect(text.startswith(start), f"{path.name} does not begin with {start!r}")
    return text


def try_recipes(out: Path, examples: Path, names: list[str]) -> bool:
    cluster = start_site(out, examples)

    def attempt(name: str) -> bool:
        folder = folder_of(name)
        try:
            result, went_well = RECIPES[name](cluster, folder), True
        except (LabError, OSError) as error:
            result, went_well = f"FAILED, {error}", False
        shutil.rmtree(out / name, ignore_errors=True)
        shutil.copytree(folder, out / name, symlinks=True)
        print(f"{name}: {result}", flush=True)
        return went_well

    last = [name for name in names if RECIPES[name] is nightly_scan]
    with ThreadPoolExecutor(len(names)) as pool:
        results = list(pool.map(attempt, (name for name in names if name not in last)))
    return all([*results, *map(attempt, last)])


if __name__ == "__main__":
    try:
        sys.exit(0 if try_recipes(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]) else 1)
    except (LabError, OSError) as error:
        sys.exit(f"The Slurm lab failed: {error}")
