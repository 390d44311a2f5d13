"""Running a command and reading what it cost."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

TOOL = str(Path(sys.executable).with_name("gpu-forensics"))


class Cost(NamedTuple):
    cpu: float
    wall: float
    peak_mib: float  # of its largest process
    output: str


def measure(command: list[str]) -> Cost:
    started = time.perf_counter()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    wall = time.perf_counter() - started
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024, output)


def side_by_side(ours: list[str], baseline: list[str], rounds: int = 5) -> tuple[Cost, Cost]:
    """Medians of interleaved runs, so that a busy machine slows both alike."""
    pairs = [(measure(ours), measure(baseline)) for _ in range(rounds)]
    first, second = (
        Cost(*(median(cost[n] for cost in side) for n in range(3)), side[0].output)
        for side in zip(*pairs, strict=True)
    )
    return first, second
