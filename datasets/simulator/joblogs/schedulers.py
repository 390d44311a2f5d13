"""What Slurm, PBS and LSF print."""

from math import inf

from ..clues import Shows
from ..job import Host
from .transcript import Transcript, stamp

SIGNAL_TEXTS = {
    1: "Hangup", 2: "Interrupt", 4: "Illegal instruction", 6: "Aborted", 7: "Bus error",
    8: "Floating point exception", 9: "Killed", 11: "Segmentation fault", 15: "Terminated",
}  # fmt: skip
_ISO = "%Y-%m-%dT%H:%M:%S"
_SLURM_REASONS = {
    "time_limit": " DUE TO TIME LIMIT",
    "preempted": " DUE TO PREEMPTION",
    "node_failure": " DUE TO NODE FAILURE, SEE SLURMCTLD LOG FOR DETAILS",
}
_LSF_REASONS = {
    "time_limit": "TERM_RUNLIMIT: job killed after reaching LSF run time limit.",
    "preempted": "TERM_PREEMPT: job killed after preemption.",
    "cancelled": "TERM_OWNER: job killed by owner.",
}


def write_scheduler(log: Transcript) -> None:
    job, symptom, stop = log.job, log.story.symptom, log.run.job_stop
    shows = Shows.STOP | Shows.CAUSE if symptom.notice == log.story.fault else Shows.STOP
    if job.restarts:  # the agents live on, so the scheduler sees nothing
        return
    if job.scheduler == "slurm":
        _Slurm(log).write(shows)
    elif job.scheduler == "lsf" and symptom.stops_the_job:
        text = f"{_LSF_REASONS[symptom.notice]}\nExited with exit code 140."
        log.launcher(
            stop + 5,
            f"{text}\nTerminated at {stamp(job.hosts[0], stop, '%a %b %d %H:%M:%S %Y')}",
            shows,
        )
    elif job.scheduler == "pbs" and symptom.notice == "time_limit":
        used = int(stop - job.start)
        log.launcher(
            stop, f"=>> PBS: job killed: walltime {used} exceeded limit {used - used % 30}", shows
        )


class _Slurm:
    def __init__(self, log: Transcript) -> None:
        self.log, self.job, self.run = log, log.job, log.run
        self.since_25_05 = log.job.job_id % 4 == 0
        self.step = f"{log.job.job_id}.0"

    def write(self, stop_shows: Shows) -> None:
        log, symptom, stop = self.log, self.log.story.symptom, self.run.job_stop
        origin = self.job.workers[min(log.story.culprits)]
        if self.job.uses_srun:
            self._write_task_exits()
        if symptom.notice == "oom":
            at = min(self.run.fates[origin.rank].exit_at + 1, stop)
            text = (
                f"Detected 1 oom_kill event in StepId={self.step}. Some of the step tasks have "
                "been OOM Killed."
            )
            log.launcher(at, self._stepd(origin.host, at) + text, Shows.CAUSE)
        if stop == inf:
            return
        if symptom.notice == "node_failure":
            if self.job.uses_srun:
                log.launcher(
                    stop,
                    f"srun: error: Node failure on {origin.host.name}",
                    Shows.CAUSE | Shows.HOST,
                )
            self._banner("JOB", _SLURM_REASONS["node_failure"], Shows.CAUSE)
        elif symptom.stops_the_job:
            plain = " DUE to SIGNAL Terminated" if self.since_25_05 else ""
            reason = _SLURM_REASONS.get(symptom.notice, plain)
            self._banner("JOB", reason, stop_shows)
            if self.job.uses_srun:
                log.launcher(
                    stop, "srun: Job step aborted: Waiting up to 32 seconds for job step to finish."
                )
                self._banner("STEP", reason, stop_shows)
        elif self.job.uses_srun:
            log.launcher(stop - 0.1, f"srun: Terminating StepId={self.step}")
            self._banner("STEP", " DUE TO TASK FAILURE" if self.since_25_05 else "", Shows.NOTHING)

    def _stepd(self, host: Host, at: float) -> str:
        if self.since_25_05:
            return f"[{stamp(host, at, _ISO)}.{int(at % 1 * 1000):03d}] error: "
        return "slurmstepd: error: "

    def _banner(self, entity: str, reason: str, shows: Shows) -> None:
        # The banner names the first node, whichever one failed.
        host, at = self.job.hosts[0], self.run.job_stop
        number = self.step if entity == "STEP" else self.job.job_id
        text = (
            f"*** {entity} {number} ON {host.name} CANCELLED AT {stamp(host, at, _ISO)}{reason} ***"
        )
        self.log.launcher(at, self._stepd(host, at) + text, shows)

    def _write_task_exits(self) -> None:
        log, run = self.log, self.run
        for host in self.job.hosts:
            prefix, stop = f"srun: error: {host.name}: ", run.host_stops[host.index]
            if run.vanished(host):
                continue
            if not self.job.uses_torchrun:
                self._write_rank_exits(host, prefix)
            elif stop < run.job_stop:
                gone = max(run.fates[rank].exit_at for rank in host.ranks)
                log.launcher(
                    max(gone, stop) + 0.6, f"{prefix}task {host.index}: Exited with exit code 1"
                )

    def _write_rank_exits(self, host: Host, prefix: str) -> None:
        log, fates, symptom = self.log, self.run.fates, self.log.story.symptom
        for worker in self.run.failures(host.ranks):
            code = fates[worker.rank].exit_code
            text = f"Exited with exit code {code}" if code > 0 else SIGNAL_TEXTS[-code]
            shows = log.exit_clue(worker, Shows.RANK)
            if code in (-6, -11):
                text += " (core dumped)"
            elif code == -9 and symptom.notice == "oom":
                text, shows = "Out Of Memory", shows and shows | Shows.CAUSE
            log.launcher(
                fates[worker.rank].exit_at + 0.1,
                f"{prefix}task {worker.rank}: {text}",
                shows,
                worker.rank,
            )
        killed = [rank for rank in host.ranks if fates[rank].killed]
        # srun stops reporting signals once the job itself is being cancelled.
        if killed and not symptom.stops_the_job:
            tasks = f"task {killed[0]}" if len(killed) == 1 else f"tasks {_ranges(killed)}"
            log.launcher(self.run.job_stop + 0.4, f"{prefix}{tasks}: Terminated")


def _ranges(numbers: list[int]) -> str:
    starts = [number for number in numbers if number - 1 not in numbers]
    ends = [number for number in numbers if number + 1 not in numbers]
    return ",".join(str(a) if a == b else f"{a}-{b}" for a, b in zip(starts, ends, strict=True))
