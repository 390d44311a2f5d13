"""One rank's Flight Recorder dump, as each torch release spells it."""

import json
import pickle
from random import Random

from ..job import Group, Job, Worker
from .history import Operation
from .standstill import release

_VERSIONS = (((2, 13), "2.10"), ((2, 8), "2.9"), ((2, 6), "2.4"), ((2, 4), "2.1"), ((2, 3), "1.4"))
_MESH_NAMES = {"tp": "mesh_tp", "dp": "mesh_dp", "pp": "mesh_pp"}
_MEGATRON_NAMES = {
    "tp": "TENSOR_MODEL_PARALLEL_GROUP",
    "dp": "DATA_PARALLEL_GROUP",
    "pp": "PIPELINE_MODEL_PARALLEL_GROUP",
}


class Recorder:
    def __init__(self, rng: Random, job: Job) -> None:
        self.rng, self.job = rng, job
        self.version = next(version for since, version in _VERSIONS if job.torch >= since)
        self.capacity = rng.choice((16, 20, 32, 32, 50, 60))
        self.as_json = job.torch >= (2, 6) and rng.random() < 0.35
        self.only_active = job.torch >= (2, 8) and rng.random() < 0.15
        self.timed = rng.random() < 0.3
        self.dtype = rng.choice(("Float", "BFloat16", "BFloat16", "Half"))
        self.descriptions = rng.choice((_MESH_NAMES, _MEGATRON_NAMES, {}))
        self.frames = [
            {
                "name": "wrapper",
                "filename": f"{job.site_packages}/torch/distributed/c10d_logger.py",
                "line": 81,
            },
            {"name": "train_step", "filename": job.script, "line": rng.randrange(90, 400)},
            {"name": "<module>", "filename": job.script, "line": rng.randrange(400, 600)},
        ][: 3 * (not self.as_json and rng.random() < 0.7)]

    def dump(self, worker: Worker, operations: list[Operation], shift: float = 0) -> bytes:
        """`shift` moves every time, for a file that an earlier run left behind."""
        content = self._content(worker, operations, shift)
        if self.as_json:
            return json.dumps(content, separators=(",", ":")).encode()
        return pickle.dumps(content, protocol=2)

    def _content(
        self, worker: Worker, operations: list[Operation], shift: float
    ) -> dict[str, object]:
        job = self.job
        kept = operations[-self.capacity :]
        before = {op.group: op.sequence - 1 for op in reversed(operations)}
        first_id = sum(before.values()) + len(operations) - len(kept)
        offset = worker.host.clock_skew + shift
        groups = dict.fromkeys((job.world, *job.groups_of(worker.rank)))
        content: dict[str, object] = {"version": self.version}
        if job.torch >= (2, 8):
            key = "comm_lib_version" if job.torch >= (2, 13) else "nccl_version"
            content[key] = release(job.nccl)
        content["pg_config"] = {
            str(g.guid): {"name": str(g.guid), "desc": self._desc(g), "ranks": str(list(g.ranks))}
            for g in groups
        }
        if job.torch >= (2, 6):
            content["pg_status"] = {str(g.local_id): self._status(g, operations) for g in before}
        entries = [
            self._entry(worker, operation, record_id, offset)
            for record_id, operation in enumerate(kept, first_id)
            if not (self.only_active and operation.done)
        ]
        if entries or not self.as_json:
            content["entries"] = entries
        return content

    def _desc(self, group: Group) -> str:
        if group.kind == "world":
            return "default_pg"
        return self.descriptions.get(group.kind, "undefined")

    def _status(self, group: Group, operations: list[Operation]) -> dict[str, object]:
        own = [op for op in operations if op.group.guid == group.guid]
        enqueued = own[-1].sequence
        completed = next((op.sequence - 1 for op in own if not op.done), enqueued)
        counters = {
            "last_enqueued_collective": enqueued,
            "last_started_collective": min(completed + 1, enqueued) if self.timed else -1,
            "last_completed_collective": completed,
        }
        return {name: str(value) if self.as_json else value for name, value in counters.items()}

    def _entry(
        self, worker: Worker, op: Operation, record_id: int, offset: float
    ) -> dict[str, object]:
        job, noise, p2p = self.job, self.rng.random(), op.is_p2p
        created = int((op.at + offset + 4e-4 * noise) * 1e9)
        finished, never = op.done and not op.batched, 0 if self.as_json else None
        started = self.timed and not (op.batched or op.queued)
        members = len(op.group.ranks)
        sent = op.elements * (members if "scatter" in op.name else 1)
        received = op.elements * (members if "gather" in op.name else 1)
        tensors = op.name != "coalesced"
        entry: dict[str, object] = {
            "record_id": record_id,
            "pg_id": op.group.local_id,
            "process_group": (str(op.group.guid), self._desc(op.group)),
            "op_id": op.sequence,
            "profiling_name": f"nccl:{op.name}",
            "time_created_ns": created,
            "input_sizes": [[sent]] * tensors,
            "output_sizes": [[received]] * tensors,
            "state": "completed" if finished else "started" if started else "scheduled",
            "time_discovered_started_ns": created + 900_000 if started else never,
            "time_discovered_completed_ns": created + int(2e7 + 8e7 * noise) if finished else never,
            "retired": op.done,
        }
        if job.torch < (2, 4):
            entry["seq_id"] = op.sequence
        else:
            entry["collective_seq_id"] = 0 if p2p else op.sequence
            entry["p2p_seq_id"] = op.sequence if p2p else 0
            entry["is_p2p"] = p2p
            entry["input_dtypes"] = entry["output_dtypes"] = [self.dtype] * tensors
        if job.torch >= (2, 6):
            entry["timeout_ms"] = job.timeout * 1000
        if job.torch >= (2, 8):
            entry["thread_id"] = str(139_900_000_000_000 + 4096 * worker.pid)
            entry["thread_name"] = "python3"
        if self.timed and finished:
            entry["duration_ms"] = (0.03 + sent / 2e7) * (1 + 0.1 * noise)
        if self.frames:
            entry["frames"] = self.frames
        return entry
