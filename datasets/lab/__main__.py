"""Run the fault lab's scenarios, one at a time, each into OUT_DIR/NAME."""

import argparse
import signal
import sys
import time
from pathlib import Path

from .network import why_no_namespaces
from .runner import LabError, run_scenario
from .scenarios import SCENARIOS


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m gpu_forensics.datasets.lab",
        description=__doc__,
        epilog="Scenarios: " + ", ".join(SCENARIOS),
    )
    parser.add_argument("out", type=Path, metavar="OUT_DIR")
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: all")
    parser.add_argument("--seed", type=int, default=0, help="picks the culprit")
    args = parser.parse_args()
    if unknown := [name for name in args.names if name not in SCENARIOS]:
        parser.error(f"no scenario {', '.join(unknown)}; --help lists them")
    # By default these signals would skip the clean-up of processes and namespaces.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
    status = 0
    for name in args.names or SCENARIOS:
        if SCENARIOS[name].needs_namespaces and (reason := why_no_namespaces()):
            print(f"{name}: skipped, {reason}", flush=True)
            continue
        began = time.monotonic()
        try:
            result = run_scenario(name, args.out / name, args.seed).why
        except (LabError, OSError) as error:
            result, status = f"FAILED, {error}", 1
        print(f"{name} ({time.monotonic() - began:.0f} s): {result}", flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
