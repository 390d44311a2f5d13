"""The whole command at 1,000, 10,000 and 100,000 ranks, in one log and in a file for each rank."""

import argparse
import json
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path

from hung_job import lines
from measure import TOOL, measure

CULPRIT, STEPS = 777, 6


def write(folder: Path, ranks: int, is_merged: bool) -> None:
    files = defaultdict(list)
    for rank, text in lines(ranks, STEPS, CULPRIT, coll=False):
        files["job.log" if is_merged else f"rank{rank}.log"].append(
            f"{rank}: {text}\n" if is_merged else f"{text}\n"
        )
    folder.mkdir()
    for name, texts in files.items():
        (folder / name).write_text("".join(texts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ranks", nargs="*", type=int, default=[1000, 10_000, 100_000])
    sizes = parser.parse_args().ranks
    with tempfile.TemporaryDirectory() as scratch:
        for is_merged in (True, False):
            before = None
            for ranks in sizes:
                folder = Path(scratch, "run")
                write(folder, ranks, is_merged)
                cost = measure([TOOL, "diagnose", str(folder), "--format", "json"])
                shutil.rmtree(folder)
                verdict = json.loads(cost.output)
                print(
                    f"{ranks:,} ranks, {'one log' if is_merged else 'a file each'}: "
                    f"{verdict['fault']} on rank "
                    f"{verdict['suspects'][0]['rank']}; {cost.wall:.1f} s wall, {cost.cpu:.1f} s "
                    "CPU, "
                    f"{cost.peak_mib:.0f} MiB in all"
                    + (f"; {cost.cpu / before.cpu:.1f} times the CPU" if before else ""),
                    flush=True,
                )
                before = cost


if __name__ == "__main__":
    main()
