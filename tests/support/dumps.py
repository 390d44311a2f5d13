"""Flight Recorder dumps of a job with tensor-parallel pairs and two data-parallel groups."""

import json
import pickle

START_NS = 1_740_830_400 * 10**9


def groups_of(rank):
    pair = rank // 2
    return [
        (str(1 + pair), [2 * pair, 2 * pair + 1]),
        (str(5 + rank % 2), list(range(rank % 2, 8, 2))),
    ]


def dump(rank, issued, stuck=False, late_ns=0, start_ns=START_NS, **last):
    """`issued` operations, alternating between the rank's two groups."""
    entries = []
    for index in range(issued):
        created = start_ns + index * 10**8
        pending = stuck and index == issued - 1
        entries.append({
            "record_id": index, "pg_id": 1 + index % 2, "process_group": (groups_of(rank)[index % 2][0], ""),
            "collective_seq_id": 1 + index // 2, "profiling_name": "nccl:all_reduce", "is_p2p": False,
            "input_sizes": [[64]], "input_dtypes": ["Float"], "time_created_ns": created + late_ns,
            "time_discovered_completed_ns": None if pending else created + 7 * 10**7,
            "state": "scheduled" if pending else "completed", "retired": not pending,
            "frames": [{"name": "all_reduce", "filename": "/x/site-packages/torch/c10d.py", "line": 1}, {"name": "forward", "filename": "model.py", "line": 40 + index % 2}],
        })  # fmt: skip
    entries[-1] |= last
    config = {
        name: {"ranks": str(ranks)} for name, ranks in [("0", list(range(8))), *groups_of(rank)]
    }
    return {"version": "2.10", "pg_config": config, "entries": entries}


def stalled_by(*culprits):
    """Their partners wait in the pair, and everyone else in the data-parallel groups."""
    partners = {culprit ^ 1 for culprit in culprits}
    return {
        r: dump(r, 40) if r in culprits else dump(r, 41 if r in partners else 42, stuck=True)
        for r in range(8)
    }


def saved(dumps, as_json=False):
    return {
        f"trace_{r}": json.dumps(d) if as_json else pickle.dumps(d, 2) for r, d in dumps.items()
    }
