"""Flight Recorder dumps of a hybrid job, against a bare load of them and against torchfrtrace."""

import argparse
import json
import pickle
import sys
import tempfile
from pathlib import Path

from measure import TOOL, measure, side_by_side

CULPRIT, ENTRIES = 5, 2000
BARE_LOAD = (
    "import pathlib, pickle, sys\n"
    "for path in pathlib.Path(sys.argv[1]).iterdir(): pickle.loads(path.read_bytes())"
)


def dump(rank: int, ranks: int) -> dict[str, object]:
    node = rank // 8
    tensor, data = str(1 + node), str(1 + ranks // 8 + rank % 8)
    members = {
        "0": range(ranks),
        tensor: range(8 * node, 8 * node + 8),
        data: range(rank % 8, ranks, 8),
    }
    frames = [{"name": f"f{n}", "filename": f"/src/m{n}.py", "line": n} for n in range(10)]
    issued = ENTRIES // 3 * 3 - 3
    count = issued + (0 if rank == CULPRIT else 1 if node == CULPRIT // 8 else 2)
    entries = []
    for n in range(count):
        done, created = n < count - 1 or rank == CULPRIT, 10**18 + n * 10**7
        entries.append({
            "record_id": n, "pg_id": (n + 1) % 3, "process_group": ((tensor, data, "0")[n % 3], ""),
            "collective_seq_id": 1 + n // 3, "p2p_seq_id": 0, "op_id": 1 + n // 3,
            "profiling_name": "nccl:all_reduce", "time_created_ns": created, "is_p2p": False,
            "input_sizes": [[4096]], "input_dtypes": ["Float"], "timeout_ms": 600000,
            "output_sizes": [[4096]], "output_dtypes": ["Float"], "frames": list(frames),
            "state": "completed" if done else "scheduled", "retired": done,
            "time_discovered_started_ns": None, "thread_id": "1", "thread_name": "python",
            "time_discovered_completed_ns": created + 10**6 if done else None,
        })  # fmt: skip
    config = {
        name: {"name": name, "desc": "", "ranks": str(list(own))} for name, own in members.items()
    }
    return {"version": "2.10", "pg_config": config, "pg_status": {}, "entries": entries}


def compare(folder: Path, with_torch: bool) -> None:
    ours, bare = side_by_side(
        [TOOL, "diagnose", str(folder), "--format", "json"],
        [sys.executable, "-c", BARE_LOAD, str(folder)],
        1,
    )
    print(
        f"{json.loads(ours.output)['summary'].splitlines()[0]} {ours.wall:.1f} s, "
        f"{ours.peak_mib:.0f} MiB in all; {ours.wall / bare.wall:.2f} times a bare load"
    )
    if with_torch:
        theirs = measure([str(Path(TOOL).with_name("torchfrtrace")), str(folder), "-p", "_dump_"])
        print(f"torchfrtrace: {theirs.wall:.0f} s, {theirs.wall / ours.wall:.0f} times ours")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="measure these instead of new ones")
    folders = parser.parse_args().folders
    for folder in folders:
        compare(folder, with_torch=len(list(folder.iterdir())) <= 256)
    for ranks in () if folders else (256, 4096):
        with tempfile.TemporaryDirectory() as scratch:
            for rank in range(ranks):
                Path(scratch, f"_dump_{rank}").write_bytes(pickle.dumps(dump(rank, ranks), 2))
            compare(Path(scratch), with_torch=ranks <= 256)


if __name__ == "__main__":
    main()
