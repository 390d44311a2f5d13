"""The recorder that gloo uses, which says far less than NCCL's about what has finished."""

from random import Random

from ..job import Job, Worker
from .history import Operation
from .recorder import Recorder


class GlooRecorder(Recorder):
    def __init__(self, rng: Random, job: Job) -> None:
        super().__init__(rng, job)
        self.timed = self.only_active = False

    def _content(
        self, worker: Worker, operations: list[Operation], shift: float
    ) -> dict[str, object]:
        # Calls block, so nothing queues up. One that timed out is retired like one that
        # finished, and the last may be unretired on a healthy rank.
        issued = [op._replace(name="all_reduce", done=True) for op in operations if not op.queued]
        if issued and self.rng.random() < 0.3:
            issued[-1] = issued[-1]._replace(done=False)
        job = self.job
        ranks = list(job.world.ranks) if job.tp_size == 1 else []
        return super()._content(worker, issued, shift) | {
            "comm_lib_version": "",
            "pg_config": {"": {"name": "", "desc": "", "ranks": str(ranks)}},
        }

    def _entry(
        self, worker: Worker, op: Operation, record_id: int, offset: float
    ) -> dict[str, object]:
        entry = super()._entry(worker, op._replace(done=False), record_id, offset)
        return entry | {"profiling_name": f"gloo:{op.name}", "retired": op.done}
