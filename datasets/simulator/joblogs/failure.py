"""What the culprits print."""

from ..clues import Shows
from ..job import Worker
from . import nccl, pytorch
from .echoes import write_lost_connection
from .placeholders import job_values, worker_values
from .transcript import Transcript


def write_symptoms(log: Transcript) -> None:
    symptom = log.story.symptom
    if symptom.wordless and symptom.spread != "broken_link":
        return
    shared = job_values(log)
    for rank in sorted(log.story.culprits):
        if log.run.fates[rank].reaction == "symptom":
            worker = log.job.workers[rank]
            _write_symptom(log, worker, shared | worker_values(log.job, worker))


def _write_symptom(log: Transcript, worker: Worker, values: dict[str, object]) -> None:
    job, symptom, fate = log.job, log.story.symptom, log.run.fates[worker.rank]
    warning = symptom.warning.format_map(values)
    if symptom.spread == "broken_link":
        if warning:
            # A port event is always about the local adapter, so it settles which end broke.
            nccl.warn(log, worker, log.story.onset, warning, Shows.CAUSE | Shows.ACCUSATION)
        write_lost_connection(log, worker, Shows.CAUSE, transport=True)
        return
    if symptom.printed:
        log.worker(worker, fate.at, symptom.printed.format_map(values), _clue(symptom.printed))
    error = symptom.error.format_map(values)
    if warning:
        nccl.warn(log, worker, fate.at, warning, Shows.CAUSE)
        error = nccl.error_text(job, symptom.nccl_result, warning, raised=symptom.ending == "raise")
    if not error:
        return
    if symptom.ending == "watchdog":
        pytorch.watchdog_abort(log, worker, fate.at, error, Shows.CAUSE)
    elif symptom.ending == "thread":
        text = (
            f"Exception in thread Thread-3 (_work):\n{pytorch.traceback(job, symptom.site, error)}"
        )
        log.worker(worker, fate.at, text, Shows.CAUSE)
    else:
        pytorch.raise_uncaught(log, worker, fate.at, symptom.site, error, _clue(symptom.error))


def _clue(template: str) -> Shows:
    if "Rank {rank}" in template:
        return Shows.CAUSE | Shows.RANK
    return Shows.CAUSE | Shows.HOST if "{host}" in template else Shows.CAUSE
