"""What MPICH's mpiexec (Hydra), Cray's PALS and IBM's jsrun print when a rank ends."""

from math import inf

from ..clues import Shows
from ..job import Worker
from .schedulers import SIGNAL_TEXTS
from .transcript import Transcript

_RULE = "=" * 83
_CORE_SIGNALS = (4, 6, 7, 8, 11)


def write_hydra(log: Transcript) -> None:
    job, run = log.job, log.run
    if job.launcher != "mpiexec" or not (first := _first_failure(log)):
        return
    code = run.fates[first.rank].exit_code
    named, shown, shows = first, abs(code), log.exit_clue(first, Shows.HOST)
    cleaned_up = [w for w in job.workers if run.fates[w.rank].killed and w.host is first.host]
    if code < 0 and cleaned_up and log.rng.random() < 0.3:
        # The banner can describe a bystander; only the exit string then has the true signal.
        named, shown = log.rng.choice(cleaned_up), 9
    text = (
        f"\n{_RULE}\n=   BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES\n"
        f"=   PID {named.pid} RUNNING AT {named.host.fqdn}\n=   EXIT CODE: {shown}\n"
        "=   CLEANING UP REMAINING PROCESSES\n"
        f"=   YOU CAN IGNORE THE BELOW CLEANUP MESSAGES\n{_RULE}"
    )
    if code < 0:
        text += (
            f"\nYOUR APPLICATION TERMINATED WITH THE EXIT STRING: {SIGNAL_TEXTS[-code]} (signal "
            f"{-code})\nThis typically refers to a problem with your application.\n"
            "Please see the FAQ page for debugging suggestions"
        )
    log.launcher(run.job_stop + 0.5, text, shows, first.rank)


def write_pals(log: Transcript) -> None:
    job, run = log.job, log.run
    if job.launcher != "pals" or run.job_stop == inf:
        return
    if first := _first_failure(log):
        at = run.fates[first.rank].exit_at + 0.1
        log.launcher(at, _pals_exit(log, first), log.exit_clue(first, Shows.RANK), first.rank)
    # One of the ranks that were cleaned up is reported in the very same words.
    if killed := [w for w in job.workers if run.fates[w.rank].killed]:
        worker = log.rng.choice(killed)
        shows = log.stop_clue() if log.story.symptom.stops_the_job else Shows.NOTHING
        log.launcher(run.fates[worker.rank].exit_at + 0.1, _pals_exit(log, worker), shows)


def _pals_exit(log: Transcript, worker: Worker) -> str:
    code = log.run.fates[worker.rank].exit_code
    ending = f"exited with code {code}" if code > 0 else f"died from signal {-code}"
    return f"{worker.host.fqdn}: rank {worker.rank} {ending}"


def write_jsrun(log: Transcript) -> None:
    if log.job.launcher != "jsrun" or not (first := _first_failure(log)):
        return
    signal = -log.run.fates[first.rank].exit_code
    if signal > 0:  # the only report whose wording is known
        text = (
            f"ERROR:  One or more process (first noticed rank {first.rank}) terminated with "
            f"signal {signal}{' (core dumped)' * (signal in _CORE_SIGNALS)}"
        )
        log.launcher(log.run.job_stop + 1, text, log.exit_clue(first, Shows.RANK), first.rank)


def _first_failure(log: Transcript) -> Worker | None:
    """The rank whose death made the launcher end the job."""
    if log.story.symptom.stops_the_job:
        return None
    return next(iter(log.run.failures(log.job.world.ranks)), None)
