"""What becomes of every rank and host once the fault has struck."""

from dataclasses import dataclass, replace
from math import inf
from random import Random
from typing import Literal

from .job import Host, Job, Worker
from .story import Story
from .waits import Wait, plan_waits

Reaction = Literal[
    "symptom", "timeout", "peer_closed", "link_error", "never_met", "barrier", "mismatch", "nothing"
]


@dataclass(frozen=True)
class Fate:
    reaction: Reaction
    at: float  # when it reacts
    exit_at: float = inf
    exit_code: int = 1  # negative for a signal
    peer: Host | None = None
    killed: bool = False  # by the launcher or the scheduler


@dataclass(frozen=True)
class Run:
    """Everything that happened in one launch. Writers turn it into files."""

    job: Job
    story: Story
    waits: list[Wait]
    fates: list[Fate]
    host_stops: list[float]  # when the workers of each host were told to stop
    job_stop: float  # when the launcher or the scheduler ended the whole job

    def failed_first(self, rank: int) -> bool:
        """Whether this is a culprit that died of the fault itself."""
        fate = self.fates[rank]
        return fate.reaction == "symptom" and not fate.killed and fate.exit_at < inf

    def vanished(self, host: Host) -> bool:
        return self.story.symptom.ending == "vanish" and host.ranks[0] in self.story.culprits

    def failures(self, ranks: range) -> list[Worker]:
        """The workers that died by themselves, earliest first."""
        dead = [
            (fate.exit_at, rank)
            for rank in ranks
            if (fate := self.fates[rank]).exit_at < inf and fate.exit_code and not fate.killed
        ]
        return [self.job.workers[rank] for _, rank in sorted(dead)]


def play(rng: Random, job: Job, story: Story) -> Run:
    waits = plan_waits(rng, job, story)
    undisturbed = _Undisturbed(rng, job, story)
    fates = [undisturbed.fate(worker, waits[worker.rank]) for worker in job.workers]
    first_deaths = [
        min((fates[rank].exit_at for rank in host.ranks if fates[rank].exit_code), default=inf)
        for host in job.hosts
    ]
    job_stop = _job_stop(rng, job, story, min(first_deaths))
    poll = 5.0 if job.torch < (2, 4) else 0.1
    host_stops = [
        min(job_stop, death + rng.uniform(0.01, poll) if job.has_agents else inf)
        for death in first_deaths
    ]
    run = Run(job, story, waits, fates, host_stops, job_stop)
    return replace(run, fates=[_after_clean_up(run, worker) for worker in job.workers])


def _job_stop(rng: Random, job: Job, story: Story, first_death: float) -> float:
    symptom = story.symptom
    if symptom.stops_the_job:
        if story.fault.startswith("hang"):
            return story.onset + max(3600, 30 * job.log_interval * job.step_time) * rng.uniform(
                1, 4
            )
        return story.onset + (rng.uniform(300, 900) if symptom.ending == "finish" else 0.5)
    stop = first_death + rng.uniform(5.5, 9) if job.stops_on_first_exit else inf
    watched = job.scheduler == "slurm" or job.launcher in ("mpirun", "deepspeed", "ray")
    if symptom.notice == "node_failure" and watched:
        return min(stop, story.onset + rng.uniform(60, 330))
    return stop


def _after_clean_up(run: Run, worker: Worker) -> Fate:
    fate, stop = run.fates[worker.rank], run.host_stops[worker.host.index]
    if fate.exit_at <= stop or run.vanished(worker.host):
        return fate
    reaction = fate.reaction if fate.at <= stop else "nothing"
    symptom = run.story.symptom
    # A process stuck in the driver ignores SIGTERM until the launcher loses patience.
    if symptom.signal == 9 and symptom.ending == "stall" and worker.rank in run.story.culprits:
        return replace(fate, reaction=reaction, exit_at=stop + 30, exit_code=-9, killed=True)
    signal = symptom.signal if symptom.stops_the_job else 15
    return replace(fate, reaction=reaction, exit_at=stop + 0.2, exit_code=-signal, killed=True)


class _Undisturbed:
    """Each rank's fate if no launcher stepped in."""

    def __init__(self, rng: Random, job: Job, story: Story) -> None:
        self.rng, self.job, self.story = rng, job, story
        symptom = story.symptom
        self.origin = job.workers[min(story.culprits)].host
        self.teardown = 0.0 if symptom.ending == "signal" else rng.uniform(1, 4)
        self.abort_delay = 60.0 if job.torch >= (2, 6) else rng.uniform(1.5, 3)
        dies = symptom.ending in ("raise", "watchdog", "signal")
        # NCCL notices a dead peer only when a connection to it happens to be polled.
        self.noticed = dies and (job.backend == "gloo" or (job.multi_host and rng.random() < 0.5))
        if symptom.ending == "vanish":
            self.noticed = rng.random() < 0.5
        self.noticed |= symptom.one_bystander_only

    def fate(self, worker: Worker, wait: Wait) -> Fate:
        if worker.rank in self.story.culprits:
            return self._culprit(worker, wait)
        return self._victim(worker, wait)

    def _culprit(self, worker: Worker, wait: Wait) -> Fate:
        symptom, rng = self.story.symptom, self.rng
        at = self.story.onset + rng.uniform(0, 0.4)
        if symptom.ending == "wait":
            return self._victim(worker, wait)
        if symptom.ending == "finish":
            # With a notice, one process fails to exit and keeps the allocation.
            stays = symptom.stops_the_job and worker.rank == 0
            return Fate("symptom", at, inf if stays else at + self.teardown, 0)
        signalled = symptom.stops_the_job and symptom.spread != "silent"
        if signalled and self.job.multi_host and rng.random() < 0.04:
            # The signal reaches hosts at different moments; the late ones see peers disappear.
            return Fate("peer_closed", self.story.onset + 0.5, peer=self._neighbour(worker.host))
        if symptom.ending in ("stall", "thread", "vanish"):
            return Fate("symptom", at)
        code = {"raise": 1, "watchdog": -6, "signal": -symptom.signal}[symptom.ending]
        if symptom.spread == "broken_link":
            at += rng.uniform(7, 9)
        return Fate("symptom", at, at + self.teardown, code, self._neighbour(worker.host))

    def _victim(self, worker: Worker, wait: Wait) -> Fate:
        job, symptom, rng = self.job, self.story.symptom, self.rng
        onset = self.story.onset
        expiry = onset + job.timeout + 0.4 * wait.hops + rng.uniform(0, 0.1)
        if symptom.spread == "silent":
            return Fate("nothing", inf)
        if symptom.spread == "barrier":
            return Fate("barrier", expiry, expiry + self.teardown)
        if symptom.spread == "checked_mismatch" and wait.hops == 0:
            return Fate("mismatch", onset + rng.uniform(0, 0.1), onset + self.teardown)
        if symptom.at_start_up:
            store_died = self.origin.index == 0 and symptom.ending != "stall"
            at = onset + self.teardown + rng.uniform(6, 9) if store_died else expiry
            return Fate(
                "never_met", at, at + self.teardown, peer=job.hosts[0] if store_died else None
            )
        if lost := self._lost_connection(worker):
            return lost
        if job.backend == "gloo":
            return Fate("timeout", expiry, expiry + self.teardown)
        return Fate("timeout", expiry, expiry + self.abort_delay + rng.uniform(0, 0.5), -6)

    def _lost_connection(self, worker: Worker) -> Fate | None:
        job, symptom, rng = self.job, self.story.symptom, self.rng
        link_broke = symptom.spread == "broken_link"
        if not (self.noticed or link_broke):
            return None
        gap = abs(worker.host.index - self.origin.index)
        distance = min(gap, len(job.hosts) - gap)
        if job.backend == "nccl":
            # Only ranks at the edge of a host talk over the network, and far hosts may never hear.
            at_edge = worker.rank in (worker.host.ranks[0], worker.host.ranks[-1])
            hears = 0 < distance <= 3 and (at_edge or rng.random() < 0.4)
            if not hears and not symptom.one_bystander_only:
                return None
        # The loss travels round the ring: beyond the first hop, the peer named is a victim too.
        peer = self.origin if distance <= 1 else self._neighbour(worker.host)
        transport = distance == 1 and (link_broke or symptom.ending == "vanish")
        if distance == 1 and job.fabric != "socket" and job.backend == "nccl":
            transport |= rng.random() < 0.2  # a dead peer exhausts the retries too
        delay = 7.0 if transport or link_broke else self.teardown + 0.5
        at = self.story.onset + delay + 2.5 * max(distance - 1, 0) + rng.uniform(0, 2)
        code = -6 if job.backend == "nccl" else 1
        return Fate(
            "link_error" if transport else "peer_closed", at, at + self.teardown + 1, code, peer
        )

    def _neighbour(self, host: Host) -> Host:
        hosts = self.job.hosts
        return hosts[(host.index + self.rng.choice((-1, 1))) % len(hosts)]
