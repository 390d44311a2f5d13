"""The collective in which each rank is left waiting."""

from dataclasses import dataclass, replace
from random import Random

from .job import Group, Job
from .story import Story

_OPERATIONS = {
    "ddp": ("ALLREDUCE", "ALLREDUCE", "ALLREDUCE", "BROADCAST", "ALLGATHER"),
    "fsdp": ("_ALLGATHER_BASE", "_REDUCE_SCATTER_BASE", "ALLREDUCE"),
    "tp": ("ALLREDUCE", "_ALLGATHER_BASE", "_REDUCE_SCATTER_BASE"),
    "dp": ("ALLREDUCE", "_REDUCE_SCATTER_BASE", "COALESCED"),
    "pp": ("RECV", "COALESCED"),
}
_PER_STEP = {"world": (2, 60), "tp": (40, 200), "dp": (1, 12), "pp": (8, 32)}


@dataclass(frozen=True)
class Wait:
    group: Group
    sequence: int
    last_enqueued: int
    operation: str
    elements: int
    hops: int  # how many groups lie between this one and the culprit


def plan_waits(rng: Random, job: Job, story: Story) -> list[Wait]:
    """One wait for each rank; a culprit's is the one that it should have joined, or botched."""
    inner_guids = {job.groups_of(rank)[0].guid for rank in story.culprits}
    stages = {rank // job.stage_size for rank in story.culprits}
    by_kind: dict[str, Wait] = {}
    waits = []
    for rank in range(job.size):
        groups = job.groups_of(rank)
        if groups[0].guid in inner_guids:
            hops = 0
        elif rank // job.stage_size in stages:
            hops = 1
        else:
            hops = len(groups) - 1
        group = groups[hops]
        if group.kind not in by_kind:
            by_kind[group.kind] = _draw_wait(rng, job, story, group)
        wait = replace(by_kind[group.kind], group=group, hops=hops)
        waits.append(_botch(rng, story, wait) if rank in story.culprits else wait)
    return waits


def _draw_wait(rng: Random, job: Job, story: Story, group: Group) -> Wait:
    sequence = rng.randint(3, 30) + story.step * rng.randint(*_PER_STEP[group.kind])
    kind = job.layout if group.kind == "world" else group.kind
    operation = rng.choice(_OPERATIONS.get(kind, _OPERATIONS["ddp"]))
    elements = rng.choice((1, 4096 * rng.randint(1, 9000), 2 ** rng.randint(16, 26)))
    return Wait(group, sequence, sequence + rng.choice((0, 0, 1, 2, 9)), operation, elements, 0)


def _botch(rng: Random, story: Story, wait: Wait) -> Wait:
    spread = story.symptom.spread
    if spread == "other_operation":
        others = [
            name for name in ("ALLREDUCE", "BROADCAST", "ALLGATHER") if name != wait.operation
        ]
        return replace(wait, operation=rng.choice(others), elements=rng.choice((1, 1, 8, 512)))
    if spread in ("other_size", "checked_mismatch"):
        return replace(wait, elements=wait.elements + rng.choice((1, 128, 4096)))
    if spread == "left_behind":
        return replace(wait, sequence=wait.sequence - 1)
    return wait
