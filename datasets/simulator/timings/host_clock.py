"""When a host calls its collectives under NCCL, where a call returns once it is queued."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from random import Random
from typing import NamedTuple

from ..job import Job
from .steps import Exchange, Span


class Call(NamedTuple):
    step: int
    name: str  # a collective's, `step` or `phase:checkpoint`
    entered: float
    finished: float  # for a collective, when the GPU was seen to be done
    exchange: Exchange | None = None


class Habits(NamedTuple):
    """How a training loop treats its GPU."""

    share: float  # of a healthy step, which the host needs to queue it
    reads_every: int  # steps between reads of the loss, which wait for the GPU
    readers: range
    depth: int  # steps that fit in the GPU's queue


def draw_habits(rng: Random, job: Job) -> Habits:
    readers = range(job.size if rng.random() < 0.7 else 1)
    return Habits(rng.uniform(0.1, 0.3), rng.choice((1, 1, 1, 4)), readers, rng.choice((1, 2, 4)))


def calls_of(
    rng: Random, job: Job, habits: Habits, rank: int, spans: Iterable[Span]
) -> Iterator[Call]:
    """`spans` are what this rank's GPU did, in order."""
    done: list[float] = []  # when the GPU finished each step
    clock = 0.0
    for step, of_step in groupby(spans, lambda span: span.step):
        *work, whole = of_step
        place = whole.ranks.index(rank)
        began = clock = clock or whole.starts[place]
        for span in work:
            end = span.ends[span.ranks.index(rank)]
            if span.operation == "checkpoint":
                yield Call(step, "phase:checkpoint", clock, end)
                clock = end
                continue
            clock += habits.share * job.step_time / len(work) * rng.uniform(0.9, 1.1)
            if span.exchange and span.operation != "send_recv":
                yield Call(step, span.operation, clock, max(clock, end), span.exchange)
        done.append(whole.ends[place])
        if rank in habits.readers and step % habits.reads_every == 0:
            clock = max(clock, done[-1])
        elif len(done) > habits.depth:
            clock = max(clock, done[-1 - habits.depth])
        yield Call(step, "step", began, clock)
