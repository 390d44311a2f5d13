"""torchrun with --max-restarts: the workers fail, are started again and fail once more."""

from dataclasses import replace
from math import inf
from random import Random

from .job import PIDS_PER_ATTEMPT, Job
from .spread import Run


def first_attempt(job: Job) -> Job:
    """The other agents stop their workers as soon as one of them asks for a new rendezvous."""
    return replace(job, restarts=True, stops_on_first_exit=True)


def can_restart(run: Run) -> bool:
    symptom = run.story.symptom
    agents_survive = not (
        symptom.notice or symptom.one_bystander_only or symptom.ending == "vanish"
    )
    return agents_survive and run.job_stop < inf


def second_attempt(rng: Random, job: Job, first: Run) -> Job:
    gone = max(fate.exit_at for fate in first.fates)
    return replace(
        job,
        attempt=1,
        start=max(gone, first.job_stop) + rng.uniform(2, 20),
        workers=tuple(replace(w, pid=w.pid + PIDS_PER_ATTEMPT) for w in job.workers),
    )
