"""Who is inside which collective once the job has stopped moving."""

from ..job import Job
from ..spread import Run
from ..symptom import ALL
from ..waits import Wait


def is_partial(run: Run) -> bool:
    """Whether some ranks stopped before the others. A slow rank has a fault but stops no one."""
    return run.story.scope != "all" and run.story.symptom.scopes != ALL


def is_blocked(run: Run) -> bool:
    """Whether anyone is left waiting on a device; barriers and checks wait on the CPU instead."""
    return is_partial(run) and run.story.symptom.spread not in ("barrier", "checked_mismatch")


def culprits_entered(run: Run) -> bool:
    symptom = run.story.symptom
    in_transfer = run.story.fault == "hang_in_transfer" or symptom.spread == "broken_link"
    return in_transfer or symptom.ending == "wait"


def culprits_live(run: Run) -> bool:
    return run.story.symptom.ending in ("stall", "thread", "wait")


def pending(run: Run, rank: int) -> Wait | None:
    absent = rank in run.story.culprits and not culprits_entered(run)
    return run.waits[rank] if is_blocked(run) and not absent else None


def witnesses(run: Run) -> set[int]:
    """The innocent ranks that wait in a group with a culprit."""
    culprits = run.story.culprits
    return {
        rank
        for rank, wait in enumerate(run.waits)
        if rank not in culprits and any(culprit in wait.group.ranks for culprit in culprits)
    }


def usual_waits(run: Run) -> dict[str, Wait]:
    """For each kind of group, the wait as an innocent rank has it, if there is one."""
    order = sorted(range(run.job.size), key=lambda rank: rank not in run.story.culprits)
    return {run.waits[rank].group.kind: run.waits[rank] for rank in order}


def release(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def has_recorder(job: Job) -> bool:
    if job.backend == "gloo":  # its dumps are known only from 2.13, and only without pipelines
        return job.torch >= (2, 13) and job.pp_size == 1
    return job.torch >= (2, 3)
