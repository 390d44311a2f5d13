"""Run jobs on a four-node Slurm of the lab's own, side by side, each into OUT_DIR/NAME."""

import argparse
import signal
import sys
from pathlib import Path

from .isolation import run_isolated, why_no_cluster
from .recipes import RECIPES
from .scenarios import SCENARIOS


def main() -> int:
    parser = argparse.ArgumentParser(
        prog=f"python -m {__package__}",
        description=__doc__,
        epilog=f"Scenarios: {', '.join(SCENARIOS)}. With --recipes: {', '.join(RECIPES)}.",
    )
    parser.add_argument("out", type=Path, metavar="OUT_DIR")
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: all")
    parser.add_argument(
        "--recipes", type=Path, metavar="EXAMPLES_DIR", help="try the site's recipes instead"
    )
    args = parser.parse_intermixed_args()
    known = list(RECIPES if args.recipes else SCENARIOS)
    if args.recipes and not (args.recipes / "slurm-epilog.sh").is_file():
        parser.error(f"{args.recipes} is not the project's examples folder")
    if unknown := [name for name in args.names if name not in known]:
        parser.error(f"no scenario {', '.join(unknown)}; --help lists them")
    if reason := why_no_cluster():
        sys.exit(f"The Slurm lab {reason}")
    try:
        args.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        sys.exit(f"{args.out}: {error.strerror}")
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
    module, *folders = ("recipes", args.out, args.recipes) if args.recipes else ("runner", args.out)
    runner = [sys.executable, "-m", f"{__package__}.{module}", *(str(f.resolve()) for f in folders)]
    return run_isolated([*runner, *dict.fromkeys(args.names or known)])


if __name__ == "__main__":
    sys.exit(main())
