"""The CPU of `diagnose` on real jobs, in a warm process, and of `scan` on trees, beside ripgrep."""

import argparse
import os
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from measure import TOOL, measure
from ripgrep import ripgrep_seconds, write_literals

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does

from gpu_forensics import diagnose

FIXED_SECONDS, TIMES = 0.05, 100  # what one job may take
WARMING_JOBS = 60  # patterns are compiled when they are first needed

JOBS_BETWEEN_BASELINES = 50  # a machine's speed drifts, so ripgrep is timed all along


class Timing(NamedTuple):
    folder: Path
    ours: float
    ripgrep: float

    @property
    def share_of_its_limit(self) -> float:
        return self.ours / (FIXED_SECONDS + TIMES * self.ripgrep)


def diagnosis_seconds(folder: Path) -> float:
    began = time.process_time() + sum(os.times()[2:4])
    diagnose(folder)
    return time.process_time() + sum(os.times()[2:4]) - began


def warm_ripgrep_seconds(literals: Path, *paths: Path) -> float:
    """Its first run may have to wait for the disk, which would flatter the ratio."""
    return median(ripgrep_seconds(literals, *paths) for _ in range(3))


def time_corpus(root: Path, literals: Path) -> None:
    folders = sorted(path.with_name("input") for path in root.rglob("label.json"))
    for folder in folders[:: max(1, len(folders) // WARMING_JOBS)]:
        diagnose(folder)
    ripgrep_seconds(literals, *folders)
    seconds, baselines = {}, []
    for number, folder in enumerate(folders):
        if number % JOBS_BETWEEN_BASELINES == 0:
            baselines.append(ripgrep_seconds(literals, *folders))
        seconds[folder] = diagnosis_seconds(folder)
    once = median(baselines)
    jobs = [Timing(f, seconds[f], ripgrep_seconds(literals, f)) for f in folders]
    ours, each = sum(job.ours for job in jobs), sum(job.ripgrep for job in jobs)
    print(
        f"{len(jobs)} jobs in {ours:.1f} s: {ours / each:.0f} times ripgrep run on each job, and "
        f"{ours / once:.0f} times one run on all. The median job takes "
        f"{1000 * median(job.ours for job in jobs):.0f} ms. "
        f"{sum(job.share_of_its_limit > 1 for job in jobs)} take more than 50 ms plus 100 times."
    )
    for job in sorted(jobs, key=lambda job: -job.share_of_its_limit)[:10]:
        print(
            f"{job.share_of_its_limit:5.2f} of its limit, {1000 * job.ours:5.0f} ms  {job.folder}"
        )


def time_trees(trees: list[Path], literals: Path, stores: Path) -> None:
    timings = []
    for tree in trees:
        cost = measure([TOOL, "scan", str(tree), "-o", str(stores / tree.name), "--workers", "1"])
        timings.append(Timing(tree, cost.cpu, warm_ripgrep_seconds(literals, tree)))
        print(f"{cost.cpu:6.1f} s, {cost.cpu / timings[-1].ripgrep:5.0f} times  {tree}", flush=True)
    ours = sum(each.ours for each in timings)
    print(f"{ours:.0f} s: {ours / sum(each.ripgrep for each in timings):.0f} times ripgrep")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, metavar="CASES", help="as `make corpus` writes them")
    parser.add_argument("--trees", type=Path, nargs="+", default=[], metavar="TREE")
    parser.add_argument("--stores", type=Path, metavar="DIR", help="keep the trees' stores here")
    parser.add_argument("--literals", type=Path, help="ripgrep's patterns, one a line")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        literals = args.literals or write_literals(Path(scratch, "literals.txt"))
        if args.corpus:
            time_corpus(args.corpus, literals)
        if args.trees:
            time_trees(args.trees, literals, args.stores or Path(scratch))


if __name__ == "__main__":
    main()
