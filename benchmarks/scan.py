"""A scan of 10,000 simulated jobs of 0.3 MB, against one of 1,000 and against a rescan."""

import argparse
import tempfile
from pathlib import Path

from measure import TOOL, measure

from gpu_forensics.datasets.simulator.fleet.history import play_history
from gpu_forensics.datasets.simulator.fleet.writer import write_history

STEPS = 3000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=10_000)
    most = parser.parse_args().jobs
    for jobs in (most // 10, most):
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch, "site")
            write_history(play_history(0, jobs=jobs), root, STEPS)
            size = sum(path.stat().st_size for path in root.rglob("*.out")) / jobs / 1e6
            command = [TOOL, "scan", str(root), "-o", f"{scratch}/store"]
            first, again = measure(command), measure(command)
        print(
            f"{jobs:,} jobs of {size:.2f} MB: {jobs / first.wall:.0f} a second, at most "
            f"{first.peak_mib:.0f} MiB "
            f"in all; a rescan takes {again.wall / first.wall:.3f} of the time",
            flush=True,
        )


if __name__ == "__main__":
    main()
