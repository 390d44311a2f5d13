"""The whole command on 1 GB from 512 ranks, against ripgrep counting 200 of its literals."""

import argparse
import json
import tempfile
from pathlib import Path

from hung_job import lines
from measure import TOOL, side_by_side
from ripgrep import write_literals

CULPRIT = 77


def compare(log: Path, literals: Path) -> None:
    ours, ripgrep = side_by_side(
        [TOOL, "diagnose", str(log), "--format", "json"],
        ["rg", "-c", "-F", "-f", str(literals), str(log)],
    )
    verdict = json.loads(ours.output)
    print(
        f"{log.name} ({log.stat().st_size / 1e6:.0f} MB): {verdict['fault']} on rank "
        f"{verdict['suspects'][0]['rank']}; {ours.cpu:.1f} s CPU, {ours.wall:.1f} s wall, "
        f"{ours.peak_mib:.0f} MiB in all; {ours.cpu / ripgrep.cpu:.2f} times ripgrep's CPU"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="*", type=Path, help="measure these instead of new ones")
    parser.add_argument("--literals", type=Path, help="ripgrep's patterns, one a line")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        literals = args.literals or write_literals(Path(scratch, "literals.txt"))
        for log in args.logs:
            compare(log, literals)
        for name, steps in {} if args.logs else {"progress": 11_100, "coll": 9_800}.items():
            log = Path(scratch, f"{name}.log")
            with log.open("w") as file:
                rows = lines(512, steps, CULPRIT, coll=name == "coll")
                file.writelines(f"{rank}: {text}\n" for rank, text in rows)
            compare(log, literals)
            log.unlink()


if __name__ == "__main__":
    main()
