"""Scans simulated clusters of 200 hosts and 5,000 jobs, and counts the hosts that `fleet` names."""

import argparse
import json
import tempfile
from pathlib import Path

from measure import TOOL, measure

from gpu_forensics.datasets.simulator.fleet.history import History, host_name, play_history
from gpu_forensics.datasets.simulator.fleet.writer import write_history


def named_hosts(history: History) -> set[str]:
    with tempfile.TemporaryDirectory() as scratch:
        root, store = Path(scratch, "site"), Path(scratch, "store")
        write_history(history, root)
        measure([TOOL, "scan", str(root), "-o", str(store)])
        report = json.loads(measure([TOOL, "fleet", str(store), "--format", "json"]).output)
    return {offender["host"] for offender in report["repeat_offenders"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--with-lemons", type=int, default=5, metavar="SEEDS")
    parser.add_argument("--without", type=int, default=20, metavar="SEEDS")
    parser.add_argument("--severity", type=float, default=1)
    args = parser.parse_args()
    for seed in range(args.with_lemons):
        history = play_history(seed, severity=args.severity)
        named = named_hosts(history)
        direct, silent = (
            set(map(host_name, own)) for own in (history.direct_lemons, history.silent_lemons)
        )
        print(
            f"seed {seed}: {len(named & direct)} of 3 direct and {len(named & silent)} of 2 silent "
            f"lemons, {len(named - direct - silent)} false names",
            flush=True,
        )
    for seed in range(args.without):
        print(
            f"seed {seed}, no lemon: {len(named_hosts(play_history(seed, direct=0, silent=0)))} "
            "false names",
            flush=True,
        )


if __name__ == "__main__":
    main()
