"""Version 1 probe files of a job under NCCL, whose times are the hosts', and what they prove."""

import json
import struct
from collections import Counter
from random import Random

from ..job import Job, Worker
from ..sighting import Sighting, Written
from ..spread import Run
from .host_clock import Call, calls_of, draw_habits
from .slowness import Slowness
from .steps import Span, Steps

_HEADER, _OPERATION = struct.Struct("<8sIIIIIdd20x"), struct.Struct("<QddQQiiHBBB11x")
_NO_GROUP = 65535
_STEPS = 96  # that the ring still holds
_ENOUGH_STEPS, _VISIBLE, _PLAIN = 12, 1.2, 1.35


def write_probes(rng: Random, run: Run, slowness: Slowness) -> Written:
    job, last = run.job, run.story.step
    if job.slow_from and rng.random() < 0.7:  # copied soon after someone noticed
        last = min(last, job.slow_from + _STEPS // 2)
    numbers = range(max(1, last - _STEPS + 1), last + 1)
    spans: list[list[Span]] = [[] for _ in job.workers]
    for span in Steps(rng, run, slowness, numbers).play():
        for rank in span.ranks:
            spans[rank].append(span)
    habits = draw_habits(rng, job)
    has_exited = last == run.story.step and run.story.symptom.ending == "finish"
    files = {
        f"probe/rank{worker.rank}.{worker.host.name}.{worker.pid}.probe": _file(
            job, worker, list(calls_of(rng, job, habits, worker.rank, own)), has_exited
        )
        for worker, own in zip(job.workers, spans, strict=True)
    }
    # The steps are seen to grow longer, and no rank or link to make them so.
    either_side = min(job.slow_from - numbers.start, last - job.slow_from)
    if not slowness.cause or job.slowdown < _VISIBLE or either_side < _ENOUGH_STEPS:
        return files, []
    return files, [Sighting("slow_compute", "", job.slowdown < _PLAIN or slowness.duty < 1)]


def _file(job: Job, worker: Worker, calls: list[Call], has_exited: bool) -> bytes:
    groups = {call.exchange.group: call.exchange.ranks for call in calls if call.exchange}
    names, skew = sorted({call.name for call in calls}), worker.host.clock_skew
    counts: Counter[str] = Counter()
    records = []
    for index, call in enumerate(calls, 1):
        group, sequence, size = _NO_GROUP, 0, 0
        if exchange := call.exchange:
            counts[exchange.group] += 1
            group, size = list(groups).index(exchange.group), exchange.size
            sequence = counts[exchange.group]
        times = call.entered + skew, call.finished + skew
        kind = group, names.index(call.name), bool(exchange), 0
        records.append(_OPERATION.pack(index, *times, sequence, size, -1, call.step - 1, *kind))
    identity = {
        "rank": worker.rank,
        "world_size": job.size,
        "local_rank": worker.local_rank,
        "host": worker.host.name,
        "pid": worker.pid,
        "backend": "nccl",
        "gpu": {"index": worker.gpu.index, "uuid": worker.gpu.uuid, "bus_id": worker.gpu.bus_id},
        "groups": [
            {"name": name, "ranks": [[rank, rank + 1, 1] for rank in ranks]}
            for name, ranks in groups.items()
        ],
        "ops": names,
        "dtypes": ["", "bfloat16"],
        "metrics": [],
        "stack": None,
        "warnings": [],
    }
    text = json.dumps(identity, separators=(",", ":")).encode()
    slot = struct.pack("<II", 1, len(text)) + text
    heartbeat = max(call.finished for call in calls) + skew
    header = _HEADER.pack(
        b"GFPROBE\0", 1, len(slot), len(records), 0, has_exited, heartbeat, job.start + skew
    )
    return b"".join((header, slot, bytes(len(slot)), *records))
