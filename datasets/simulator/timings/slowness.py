"""What holds a slow run back."""

from dataclasses import dataclass, replace
from random import Random
from typing import Literal

from ..job import Job
from ..spread import Run
from ..story import Story
from ..throttling import slow_down

Cause = Literal["", "rank", "stage", "lengths", "link", "fabric", "rank_and_link"]


@dataclass(frozen=True)
class Slowness:
    cause: Cause = ""
    duty: float = 1.0  # the share of steps that are hit


def draw_slowness(rng: Random, job: Job, fault: str) -> Slowness:
    if fault == "slow_network":
        return Slowness("link" if rng.random() < 0.7 else "fabric")
    if fault == "slow_compute":
        causes: tuple[Cause, ...] = ("rank", "stage", "lengths")
        weights = (7, 4 * (job.pp_size > 1), 1.5 * (job.stage_size > job.tp_size))
        cause = rng.choices(causes, weights)[0]
        return Slowness(
            cause, rng.uniform(0.3, 0.6) if cause == "rank" and rng.random() < 0.35 else 1
        )
    others: dict[str, Cause] = {"slow_mixed": "rank_and_link", "gpu_throttle": "rank"}
    return Slowness(others.get(fault, ""))


def hold_back(rng: Random, job: Job, story: Story, slowness: Slowness) -> tuple[Job, Story]:
    """Stretch the steps, so that the log and the table tell of the same pace."""
    job, story = slow_down(rng, job, story)
    slowdown = rng.uniform(1.08, 1.2) if rng.random() < 0.2 else rng.uniform(1.2, 2.4)
    # Imbalance is built in. A network is known to be slow only by comparison with its past.
    from_start = slowness.cause in ("stage", "lengths")
    from_start |= slowness.cause == "rank" and rng.random() < 0.4
    job = replace(job, slowdown=slowdown, slow_from=0 if from_start else job.slow_from)
    return job, replace(story, onset=job.time_of_step(story.step) + 0.5)


def lengthen(job: Job, story: Story) -> Story:
    """A healthy run long enough to fill a table."""
    step = max(story.step, -(-30 // job.log_interval) * job.log_interval)
    return replace(story, step=step, planned_steps=step, onset=job.time_of_step(step) + 0.5)


def pick_culprits(rng: Random, run: Run, slowness: Slowness) -> Run:
    """All ranks log alike, so the culprit is chosen only after the logs are written."""
    worker, story = rng.choice(run.job.workers), run.story
    if slowness.cause == "link":
        story = replace(story, scope="host", culprits=frozenset(worker.host.ranks))
    elif slowness.cause in ("rank", "rank_and_link"):
        story = replace(story, scope="rank", culprits=frozenset({worker.rank}))
    return replace(run, story=story)
