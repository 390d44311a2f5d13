"""The whole command on very many ranks, and on floods of distinct lines."""

import argparse
import json
import shlex
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import crowds
from measure import TOOL, Cost, measure, side_by_side


class Shape(NamedTuple):
    lines: Callable[[int], crowds.Lines]
    sizes: tuple[int, ...]
    unit: str
    is_merged: bool = True


SHAPES = {
    "one-log": Shape(crowds.hang, (1000, 10_000, 100_000), "ranks"),
    "file-each": Shape(crowds.hang, (1000, 10_000, 100_000), "ranks", is_merged=False),
    "tracebacks": Shape(crowds.tracebacks, (4096,), "ranks"),
    "warnings": Shape(crowds.warnings, (100_000, 1_000_000), "lines"),
    "errors": Shape(crowds.errors, (100_000, 1_000_000), "lines"),
}


def write(folder: Path, shape: Shape, size: int) -> None:
    files = defaultdict(list)
    for rank, text in shape.lines(size):
        if shape.is_merged:
            files["job.log"].append(f"{rank}: {text}\n")
        else:
            files[f"rank{rank}.log"].append(f"{text}\n")
    for name, texts in files.items():
        (folder / name).write_text("".join(texts))


def run(shape: Shape, size: int, against: list[str], rounds: int) -> tuple[Cost, Cost | None]:
    """What this build costs, and what the other does if there is one."""
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder), shape, size)
        arguments = ["diagnose", folder, "--format", "json"]
        if against:
            return side_by_side([TOOL, *arguments], [*against, *arguments], rounds)
        return measure([TOOL, *arguments]), None


def describe(cost: Cost) -> str:
    verdict = json.loads(cost.output)
    rank = next((suspect["rank"] for suspect in verdict["suspects"]), None)
    answer = verdict["fault"] + ("" if rank is None else f" on rank {rank}")
    return f"{answer}; {cost.wall:.1f} s wall, {cost.cpu:.1f} s CPU, {cost.peak_mib:.0f} MiB in all"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, help="ranks, or lines of a flood")
    parser.add_argument("--shape", action="append", choices=SHAPES, help="default: all of them")
    parser.add_argument(
        "--against",
        metavar="COMMAND",
        type=shlex.split,
        default=[],
        help="another build's gpu-forensics, to measure side by side",
    )
    parser.add_argument("--rounds", type=int, default=1, help="of the side-by-side measurement")
    options = parser.parse_args()
    for name in options.shape or SHAPES:
        shape, before = SHAPES[name], None
        for size in options.sizes or shape.sizes:
            cost, other = run(shape, size, options.against, options.rounds)
            growth = f"; {cost.cpu / before.cpu:.1f} times the last size's CPU" if before else ""
            print(f"{name}, {size:,} {shape.unit}: {describe(cost)}{growth}", flush=True)
            if other:
                share = f"this one takes {cost.cpu / other.cpu:.2f} of its CPU"
                print(f"  the other build: {describe(other)}; {share}", flush=True)
            before = cost


if __name__ == "__main__":
    main()
