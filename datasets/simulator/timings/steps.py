"""Plays steps rank by rank: a collective ends once all have come and the data has moved."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from ..job import Job
from ..spread import Run
from .costs import cost, hosts_of, slowest_link
from .slowness import Slowness

_STEPS = 30


class Exchange(NamedTuple):
    operation: str
    group: str
    ranks: Sequence[int]
    hosts: frozenset[int]
    size: int
    seconds: float


class Span(NamedTuple):
    """One operation as several ranks timed it."""

    step: int
    operation: str
    ranks: Sequence[int]
    starts: list[float]
    ends: list[float]
    exchange: Exchange | None = None


def _plan_exchanges(rng: Random, job: Job) -> tuple[list[Exchange], list[Exchange]]:
    """Those after the forward pass, and those after the backward pass."""
    groups = dict.fromkeys(g for rank in range(job.size) for g in job.groups_of(rank))

    def phase(operation: str, members: dict[str, Sequence[int]], share: float) -> list[Exchange]:
        hosts = {name: hosts_of(job, ranks) for name, ranks in members.items()}
        links = {name: slowest_link(job, len(hosts[name])) for name in members}
        # People size their models and batches so that communication stays a part of the step.
        bandwidth = min((link.bandwidth for link in links.values()), default=0)
        size = int(share * job.step_time * bandwidth / 8192 + 1) * 4096
        return [
            Exchange(operation, n, r, hosts[n], size, cost(operation, size, len(r), links[n]))
            for n, r in members.items()
        ]

    def of_kind(*kinds: str) -> dict[str, Sequence[int]]:
        return {f"{g.kind}{g.guid or ''}": g.ranks for g in groups if g.kind in kinds}

    early = phase("all_reduce", of_kind("tp"), rng.uniform(0.03, 0.1))
    pairs = [(r, r + job.stage_size) for r in range(job.size - job.stage_size)]
    if not pairs and len(job.hosts) > 2 and rng.random() < 0.5:
        # Ring attention passes blocks between neighbouring hosts.
        heads = [host.ranks[0] for host in job.hosts]
        pairs = list(zip(heads, heads[1:] + heads[:1], strict=True))
    stride = job.stage_size if job.pp_size > 1 else len(job.hosts[0].ranks)
    pairs.sort(key=lambda pair: pair[0] // stride % 2)
    early += phase("send_recv", {f"p2p_{a}_{b}": (a, b) for a, b in pairs}, rng.uniform(0.02, 0.05))
    data, share = of_kind("world", "dp"), rng.uniform(0.06, 0.25)
    if job.layout == "fsdp":
        return early + phase("all_gather", data, share), phase("reduce_scatter", data, share)
    return early, phase("all_reduce", data, share)


class Steps:
    def __init__(
        self, rng: Random, run: Run, slowness: Slowness, numbers: range | None = None
    ) -> None:
        self.rng, self.job, self.story, self.slowness = rng, run.job, run.story, slowness
        job, cause = run.job, slowness.cause
        self.early, self.late = _plan_exchanges(rng, job)
        self.exchanges = self.early + self.late
        suspect = job.workers[min(run.story.culprits)]
        own = sum(e.seconds for e in self.exchanges if suspect.host.ranks[0] in e.ranks)
        self.compute = max(job.step_time - own, 0.4 * job.step_time)
        lost = (job.slowdown - 1) * job.step_time
        on_links = {"link": 1, "fabric": 1, "rank_and_link": rng.uniform(0.42, 0.58)}.get(cause, 0)
        self.excess = lost * (1 - on_links) / slowness.duty / self.compute
        crossing = [e for e in self.exchanges if len(e.hosts) > 1 and on_links]
        hit = [e for e in crossing if cause == "fabric" or suspect.host.index in e.hosts]
        self.slow_groups = {e.group for e in hit}
        usual = max(sum(e.seconds for e in hit if rank in e.ranks) for rank in suspect.host.ranks)
        self.link_factor = 1 + lost * on_links / usual if usual else 1
        # No two GPUs or stages are quite alike.
        stages = [rng.uniform(0.96, 1.04) for _ in range(job.pp_size)]
        self.speeds = [stages[r // job.stage_size] * rng.gauss(1, 0.008) for r in range(job.size)]
        self.heavy_stage = rng.choice((0, job.pp_size - 1))
        self.jitter = rng.choice((0.01, 0.02, 0.04, 0.08))
        first = 1 if rng.random() < 0.6 else max(1, run.story.step - _STEPS + 1)
        if job.slow_from:
            first = max(1, job.slow_from - rng.randint(8, 14))
        self.numbers = numbers or range(first, min(first + _STEPS, run.story.step + 1))
        self.clocks = [job.time_of_step(self.numbers.start - 1)] * job.size

    def play(self) -> Iterator[Span]:
        rng, everyone = self.rng, range(self.job.size)
        saved = rng.choice(self.numbers) if rng.random() < 0.5 else 0
        savers = rng.choice((range(1), everyone))
        for step in self.numbers:
            began, loads = self.clocks[:], self._loads(step)
            if step == saved:
                pause = self.job.step_time * rng.uniform(2, 12)
                yield self._work(step, "checkpoint", savers, [pause] * len(savers))
            yield self._work(step, "forward", everyone, [0.35 * load for load in loads])
            yield from (self._meet(step, exchange) for exchange in self.early)
            yield self._work(step, "backward", everyone, [0.65 * load for load in loads])
            yield from (self._meet(step, exchange) for exchange in self.late)
            yield Span(step, "step", everyone, began, self.clocks[:])

    def _loads(self, step: int) -> list[float]:
        rng, job, cause = self.rng, self.job, self.slowness.cause
        warm_up = {1: rng.uniform(3, 12), 2: 1.4, 3: 1.1}.get(step, 1)
        usual = self.compute * warm_up
        loads = [usual * s * (1 + self.jitter * (rng.random() - 0.5)) for s in self.speeds]
        if rng.random() < 0.04:  # garbage collection
            loads[rng.randrange(job.size)] *= rng.uniform(1.2, 2)
        if not cause or step <= job.slow_from or rng.random() >= self.slowness.duty:
            return loads
        if cause == "lengths":
            # Every replica draws its own batch, and its tensor and pipeline ranks share it.
            drawn = [rng.random() ** 2 for _ in range(job.stage_size // job.tp_size)]
            extra = [drawn[r % job.stage_size // job.tp_size] for r in range(job.size)]
        elif cause == "stage":
            extra = [r // job.stage_size == self.heavy_stage for r in range(job.size)]
        else:
            extra = [r in self.story.culprits for r in range(job.size)]
        return [load * (1 + self.excess * x) for load, x in zip(loads, extra, strict=True)]

    def _work(self, step: int, operation: str, ranks: range, seconds: list[float]) -> Span:
        starts = self.clocks[: len(ranks)]
        ends = [start + taken for start, taken in zip(starts, seconds, strict=True)]
        self.clocks[: len(ranks)] = ends
        return Span(step, operation, ranks, starts, ends)

    def _meet(self, step: int, exchange: Exchange) -> Span:
        rng, seconds = self.rng, exchange.seconds * self.rng.uniform(0.98, 1.07)
        if step > self.job.slow_from and exchange.group in self.slow_groups:
            seconds *= self.link_factor
        starts = [self.clocks[rank] for rank in exchange.ranks]
        latest = max(starts)
        ends = [latest + seconds * (1 + 0.01 * rng.random()) for _ in starts]
        for rank, end in zip(exchange.ranks, ends, strict=True):
            self.clocks[rank] = end
        return Span(step, exchange.operation, exchange.ranks, starts, ends, exchange)
