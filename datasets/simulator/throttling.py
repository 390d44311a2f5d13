"""A throttled GPU holds every step back, and breaks nothing."""

from dataclasses import replace
from math import ceil
from random import Random

from .job import Job
from .spread import Run
from .story import Story


def slow_down(rng: Random, job: Job, story: Story) -> tuple[Job, Story]:
    """Stretch the later steps, for long enough that 30-second samples can see it."""
    interval = job.log_interval * ceil(15 / (job.log_interval * job.step_time))
    step = rng.randint(16, 40) * interval
    job = replace(
        job,
        log_interval=interval,
        slow_from=int(step * rng.uniform(0.25, 0.6)),
        slowdown=rng.uniform(1.25, 3),
    )
    planned = step if story.symptom.ending == "finish" else (step // 1000 + 2) * 1000
    return job, replace(story, step=step, planned_steps=planned, onset=job.time_of_step(step) + 0.5)


def single_out(rng: Random, run: Run) -> Run:
    """All ranks log alike, so the GPU is chosen only after the logs are written."""
    worker = rng.choice(run.job.workers)
    if rng.random() < 0.2:
        story = replace(run.story, scope="host", culprits=frozenset(worker.host.ranks))
    else:
        story = replace(run.story, scope="rank", culprits=frozenset({worker.rank}))
    return replace(run, story=story)
