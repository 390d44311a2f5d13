"""Running a command and reading what it cost."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

TOOL = str(Path(sys.executable).with_name("gpu-forensics"))


class Cost(NamedTuple):
    cpu: float
    wall: float
    peak_mib: float  # resident in all its processes together; shared pages count for each
    output: str


def measure(command: list[str]) -> Cost:
    started, peak, children_cpu = time.perf_counter(), 0, {}
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                # A worker's own child is never waited for, so the kernel does not add it up.
                orphans = (child for worker in process.children() for child in worker.children())
                children_cpu |= {each.pid: sum(each.cpu_times()[:2]) for each in orphans}
            time.sleep(min(0.25, (time.perf_counter() - started) / 50))
        wall = time.perf_counter() - started
        if ended[1]:
            sys.exit(f"failed: {' '.join(command)}")
        output.seek(0)
        cpu = ended[2].ru_utime + ended[2].ru_stime + sum(children_cpu.values())
        return Cost(cpu, wall, peak / (1 << 20), output.read())


def side_by_side(ours: list[str], baseline: list[str], rounds: int = 5) -> tuple[Cost, Cost]:
    """Medians of interleaved runs, so that a busy machine slows both alike."""
    pairs = [(measure(ours), measure(baseline)) for _ in range(rounds)]
    first, second = (
        Cost(*(median(cost[n] for cost in side) for n in range(3)), side[0].output)
        for side in zip(*pairs, strict=True)
    )
    return first, second
