"""Time a matmul on each rank and all-reduces between changing pairs of ranks.

Run it under torchrun on the suspect hosts and a few good ones, then give DIR to
`gpu-forensics diagnose`. Exit status: 0 if all was measured, 1 if not, 2 for bad usage.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import socket
import sys
import threading
from pathlib import Path
from typing import Any

from probe_lite.check.measure import Device
from probe_lite.check.rounds import run_rounds

FORMAT_VERSION = 1
MATMUL_SHARE = 0.4


def seconds(text: str) -> float:
    value = float(text)
    if not 0 < value < math.inf:
        raise argparse.ArgumentTypeError("must be more than 0")
    return value


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="torchrun ... -m probe_lite.check", description=__doc__)
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="gets check_rank<R>.json")
    add("--seconds", type=seconds, default=10.0, help="about how long to measure (default 10)")
    add("--timeout", type=seconds, default=60.0, help="seconds to give a stuck pair (default 60)")
    args = parser.parse_args()
    if not {"RANK", "WORLD_SIZE"} <= set(os.environ):
        parser.error("start it with torchrun: RANK and WORLD_SIZE are not set")
    return args


def _check(args: argparse.Namespace, report: dict[str, Any]) -> None:
    path = args.out / f"check_rank{report['rank']}.json"

    def save() -> None:
        partial = path.with_name(f".{path.name}.tmp")
        partial.write_text(json.dumps(report) + "\n", "utf-8")
        partial.replace(path)

    args.out.mkdir(parents=True, exist_ok=True)
    save()  # a rank whose GPU hangs at first touch still shows where it ran
    device = Device()
    if not device.cuda and os.environ.get("LOCAL_RANK", "0") == "0":
        notice = f"torch can use no GPU on {report['host']}, so its CPU and gloo are measured"
        print(f"probe_lite.check: {notice}", file=sys.stderr, flush=True)
    report.update(device.describe())
    save()
    report["matmul_seconds"] = device.time_matmul(args.seconds * MATMUL_SHARE)
    save()
    if report["world_size"] > 1:
        run_rounds(device, report, save, args.seconds * (1 - MATMUL_SHARE), args.timeout)


def main() -> int:
    args = _arguments()
    # On a timeout NCCL must drop the pair and spare the process, which torchrun's setting kills.
    os.environ["TORCH_NCCL_ASYNC_ERROR_HANDLING"] = "2"
    # The watchdog would otherwise sleep for a minute before it drops the pair, to let ranks dump.
    os.environ["TORCH_NCCL_WAIT_TIMEOUT_DUMP_MILSEC"] = "250"
    report: dict[str, Any] = {
        "gpu_forensics_check": FORMAT_VERSION,
        "rank": int(os.environ["RANK"]),
        "world_size": int(os.environ["WORLD_SIZE"]),
        "host": os.environ.get("PROBE_LITE_HOST") or socket.gethostname(),
        "gpu": None,
        "model": None,
        "matmul_seconds": [],
        "pairs": [],
    }
    problems = []
    try:
        _check(args, report)
    except (ImportError, OSError, RuntimeError, ValueError) as error:
        problems.append(str(error))
    problems += [f"with rank {p['peer']}: {p['error']}" for p in report["pairs"] if p["error"]]
    for problem in problems:
        print(f"probe_lite.check: rank {report['rank']}: {problem}", file=sys.stderr, flush=True)
    if problems and threading.active_count() > 1:
        os._exit(1)  # a stuck collective would hold up the interpreter's exit
    return int(bool(problems))
