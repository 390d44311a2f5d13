"""The share of a core that `watch` takes while each of many ranks writes a line a second.

The lines are generated. Start-up and the first verdict are left out, since they happen once.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

COMMAND = Path(sys.executable).with_name("gpu-forensics")


def write_step(folder: Path, step: int, ranks: int, is_shared: bool) -> None:
    stamp = time.strftime("%Y-%m-%d %H:%M:%S")
    lines = [
        f"[rank{rank}]:{stamp} INFO step {step}/1000000 | loss 2.{step % 997:03} | lr 3.0e-04\n"
        for rank in range(ranks)
    ]
    for rank, text in enumerate(["".join(lines)] if is_shared else lines):
        with (folder / f"rank{rank}.log").open("a") as file:
            file.write(text)


def measure(ranks: int, seconds: int, is_shared: bool) -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_step(folder, 1, ranks, is_shared)
        with subprocess.Popen([COMMAND, "watch", folder], stdout=subprocess.PIPE) as watch:
            assert watch.stdout
            assert b"running" in watch.stdout.readline()
            process, began = psutil.Process(watch.pid), time.monotonic()
            cpu, memory = sum(process.cpu_times()[:4]), []
            for step in range(seconds):
                write_step(folder, step + 2, ranks, is_shared)
                memory.append(process.memory_info().rss / 2**20)
                time.sleep(max(0, began + step + 1 - time.monotonic()))
            share = (sum(process.cpu_times()[:4]) - cpu) / (time.monotonic() - began)
            watch.terminate()
            assert not watch.stdout.read(), "the job was thought to have stalled or ended"
    return f"{share:.1%} of a core; {memory[seconds // 4]:.0f} MiB, and {memory[-1]:.0f} at the end"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, default=4096)
    parser.add_argument("--seconds", type=int, default=60)
    args = parser.parse_args()
    for layout, is_shared in (("one log", True), ("a file each", False)):
        print(f"{args.ranks:,} ranks, {layout}: {measure(args.ranks, args.seconds, is_shared)}")


if __name__ == "__main__":
    main()
