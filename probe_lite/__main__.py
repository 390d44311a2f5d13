"""`python -m probe_lite [--out DIR] train.py ARGS...` runs a script under the probe."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from probe_lite import api, runner


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m probe_lite",
        description="Run a training script and record its collectives, steps and telemetry.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--out", metavar="DIR", help="where to write (default: $PROBE_LITE_OUT, else ./probe)")
    add("--selftest", action="store_true", help="say which hooks work with the installed torch")
    add("--sitecustomize", action="store_true", help="print the folder to put on PYTHONPATH")
    add("-m", dest="module", action="store_true", help="SCRIPT is the name of a module")
    # Launchers that pass the local rank as an option put it before the script.
    add("--local-rank", "--local_rank", help=argparse.SUPPRESS)
    add("command", nargs=argparse.REMAINDER, metavar="SCRIPT ARGS...")
    return parser


def main() -> int:
    parser = _parser()
    options = parser.parse_args()
    if options.sitecustomize:
        print(Path(__file__).resolve().parent / "autostart")
        return 0
    if options.selftest:
        from probe_lite.selftest import selftest

        return selftest()
    command = options.command[1:] if options.command[:1] == ["--"] else options.command
    if not command:
        parser.error("name a script to run")
    if not options.module and not Path(command[0]).exists():
        parser.error(f"no such script: {command[0]}")
    if options.local_rank is not None:
        spelling = next(word for word in sys.argv if word.startswith("--local")).split("=")[0]
        command.insert(1, f"{spelling}={options.local_rank}")
    probe = api.switch_on(options.out, requested=True)
    try:
        runner.run(command, options.module)
    except SystemExit as ending:
        if probe:
            probe.raised = ending.code not in (None, 0)
        raise
    return 0


if __name__ == "__main__":
    sys.exit(main())
