"""The command line."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from probe_lite.collect.snapshot import DEFAULT_TIMEOUT, collect


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m probe_lite.collect",
        description="Save this node's kernel log and its GPU and network state.",
    )
    parser.add_argument(
        "-o",
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="files go to DIR/<host>/<UTC time>/",
    )
    parser.add_argument(
        "--hung",
        action="store_true",
        help="also save the live ranks' stacks and dumps, and NCCL's RAS report",
    )
    parser.add_argument(
        "--timeout",
        type=float,
        default=DEFAULT_TIMEOUT,
        metavar="SECONDS",
        help="limit for each step (default: %(default)s)",
    )
    parser.add_argument(
        "--ras-port",
        type=int,
        metavar="PORT",
        help="RAS port on localhost (default: NCCL_RAS_ADDR, else 28028)",
    )
    args = parser.parse_args(argv)
    try:
        folder = collect(args.out, args.hung, args.timeout, ras_port=args.ras_port)
    except ValueError as error:
        print(f"collect: {error}", file=sys.stderr)
        return 2
    except OSError as error:
        print(f"collect: cannot write to {args.out}: {error.strerror or error}", file=sys.stderr)
        return 2
    print(folder)
    return 0
