"""The last operations that each rank issued, in agreement with what its watchdog printed."""

from random import Random
from typing import NamedTuple

from ..job import Group
from ..spread import Run
from ..waits import Wait
from .standstill import pending, usual_waits

_NAMES = {
    "ALLREDUCE": "all_reduce", "BROADCAST": "broadcast", "ALLGATHER": "all_gather",
    "_ALLGATHER_BASE": "_all_gather_base", "_REDUCE_SCATTER_BASE": "_reduce_scatter_base",
    "COALESCED": "allreduce_coalesced",
}  # fmt: skip
_SHARDED = ("_ALLGATHER_BASE", "_ALLGATHER_BASE", "_REDUCE_SCATTER_BASE")


class Operation(NamedTuple):
    group: Group
    sequence: int
    name: str
    elements: int
    at: float
    done: bool
    batched: bool = False  # has no events of its own, so never reads as completed
    queued: bool = False  # behind the one that is stuck

    @property
    def is_p2p(self) -> bool:
        return self.name.startswith(("send", "recv", "coalesced"))


class History:
    """Training goes in rounds of one operation for each group, innermost first."""

    def __init__(self, rng: Random, run: Run, capacity: int) -> None:
        self.run, job = run, run.job
        self.usual = usual_waits(run)
        groups = job.groups_of(0)
        for group in groups:
            last = rng.randint(3, 30) + run.story.step * rng.randint(2, 12)
            operation = "RECV" if group.kind == "pp" else "ALLREDUCE"
            self.usual.setdefault(group.kind, Wait(group, last, last, operation, 2**22, 0))
        per_round = len(groups) + 2 * (job.pp_size > 1)
        # A pipeline's middle stages use up to four sequence numbers in a round.
        issued = [(w.sequence - 1) // (4 if k == "pp" else 1) for k, w in self.usual.items()]
        self.rounds = min(capacity // per_round + 1, *issued)
        self.gap = job.step_time * max(run.story.step, 1) / max(*issued, 1)
        self.sizes = [1024 * rng.randint(64, 9000) for _ in range(3)]
        self.names = _SHARDED if job.layout == "fsdp" else ("ALLREDUCE",) * 3

    def of(self, rank: int) -> list[Operation]:
        run, found = self.run, []
        groups, wait = run.job.groups_of(rank), pending(run, rank)
        for back in range(self.rounds, 0, -1):
            for i, group in enumerate(groups):
                at = run.story.onset - self.gap * (back - i / 4)
                found += self._finished(rank, group, back, at)
        if wait is None:
            return found
        for group in groups[: groups.index(wait.group)]:
            found += self._finished(rank, group, 0, run.story.onset)
        stuck = self._stuck(rank, wait, run.story.onset + 0.002 + 0.4 * wait.hops)
        kept = [op for op in found if op.group != wait.group or op.sequence < wait.sequence]
        return kept + stuck

    def _finished(self, rank: int, group: Group, back: int, at: float) -> list[Operation]:
        usual = self.usual[group.kind]
        if group.kind == "pp":
            return self._exchange(rank, group, back, at)
        sequence = usual.sequence - back
        name, elements = self.names[sequence % 3], self.sizes[sequence % 3]
        if back <= 1:  # a rank that was left behind is still in the last but one
            name, elements = usual.operation, usual.elements
        return [Operation(group, sequence, _NAMES[name], elements, at, True)]

    def _exchange(self, rank: int, group: Group, back: int, at: float) -> list[Operation]:
        usual, me = self.usual["pp"], group.ranks.index(rank)
        names = [f"recv {me}<-{me - 1}", f"send {me}->{me - 1}"] if me else []
        if me + 1 < len(group.ranks):
            names[1:1] = [f"send {me}->{me + 1}", f"recv {me}<-{me + 1}"]
        if usual.operation == "COALESCED":
            whole = Operation(group, usual.sequence - back, "coalesced", usual.elements, at, True)
            return [*(whole._replace(name=name, batched=True) for name in names), whole]
        first = usual.sequence - back * len(names)
        return [
            Operation(group, first + i, name, usual.elements, at, True)
            for i, name in enumerate(names)
        ]

    def _stuck(self, rank: int, wait: Wait, at: float) -> list[Operation]:
        if wait.group.kind == "pp" and wait.operation in ("RECV", "COALESCED"):
            return self._stuck_exchange(rank, wait, at)
        usual = self.usual[wait.group.kind]
        first = Operation(
            wait.group, wait.sequence, _NAMES[wait.operation], wait.elements, at, False
        )
        # The CPU runs ahead of the device, so more operations queue up behind the stuck one.
        name = _NAMES.get(usual.operation, "all_reduce")
        queued = range(wait.sequence + 1, wait.last_enqueued + 1)
        return [first] + [
            Operation(
                wait.group, sequence, name, usual.elements, at + 0.001 * i, False, queued=True
            )
            for i, sequence in enumerate(queued, 1)
        ]

    def _stuck_exchange(self, rank: int, wait: Wait, at: float) -> list[Operation]:
        me = wait.group.ranks.index(rank)
        stages = sorted(c // self.run.job.stage_size for c in self.run.story.culprits)
        source = min(stages, key=lambda stage: abs(stage - me))
        name = f"recv {me}<-{me + (1 if source > me else -1)}"
        if source == me:
            name = f"send {me}->{me - 1 if me else 1}"
        single = Operation(wait.group, wait.sequence, name, wait.elements, at, False)
        if wait.operation == "RECV":
            return [single]
        return [single._replace(batched=True), single._replace(name="coalesced")]
