"""What Ray Train's driver prints by itself. `ray_relay` adds what it hears from the workers."""

from math import inf

from ..clues import Shows
from ..job import Worker
from .transcript import Transcript

ROSTER = "Started distributed worker processes:"
_BROKEN_CONNECTION = (
    "Worker exit type: SYSTEM_ERROR Worker exit detail: Worker unexpectedly exits with a "
    "connection error code 2. End of file. There are some potential root causes. (1) The process "
    "is killed by SIGKILL by OOM killer due to high memory usage. (2) ray stop --force is called. "
    "(3) The worker is crashed unexpectedly due to SIGSEGV or other unexpected errors."
)


def write_ray(log: Transcript) -> None:
    job, run, symptom = log.job, log.run, log.story.symptom
    if job.launcher != "ray":
        return
    _write_roster(log)
    if run.job_stop == inf:
        return
    if symptom.stops_the_job:
        # Ctrl-C reaches only the driver; any other signal ends it without a word.
        if symptom.signal == 2:
            log.launcher(run.job_stop, _traceback(log, "KeyboardInterrupt"), log.stop_clue())
    elif failures := run.failures(job.world.ranks):
        first = failures[0]
        (_write_task_error if first.rank in log.tracebacks else _write_dead_worker)(log, first)
    else:
        _write_dead_node(log, job.workers[min(log.story.culprits)])


def _write_roster(log: Transcript) -> None:
    job = log.job
    lines = [ROSTER] + [
        f"- (ip={w.host.address}, pid={w.pid}) world_rank={w.rank}, local_rank={w.local_rank}, "
        f"node_rank={w.host.index}"
        for w in job.workers
    ]
    prefix = f"(TorchTrainer pid={job.agent_pid(job.hosts[0])}) "
    log.launcher(job.start + 2, "\n".join(prefix + line for line in lines))


def _write_task_error(log: Transcript, worker: Worker) -> None:
    """The driver raises the first exception again, with the worker's frames."""
    frames = log.tracebacks[worker.rank].partition("\n")[2]
    error = next(line for line in frames.splitlines() if not line.startswith(" "))
    kind = error.partition(":")[0].rpartition(".")[2]
    text = (
        f"ray.exceptions.RayTaskError({kind}): ray::_RayTrainWorker__execute.get_next() "
        f"(pid={worker.pid}, ip={worker.host.address}, actor_id={_id(log, 32)}, "
        "repr=<ray.train._internal.worker_group.RayTrainWorker object at "
        f"0x7f{_id(log, 10)}>)\n{frames}"
    )
    shows = log.exit_clue(worker, Shows.RANK)
    log.launcher(
        log.run.job_stop, _traceback(log, text), shows and shows | Shows.CAUSE, worker.rank
    )


def _write_dead_worker(log: Transcript, worker: Worker) -> None:
    """Ray never learns the signal, and suggests memory whatever the cause."""
    shows = log.exit_clue(worker, Shows.RANK)
    text = (
        "(raylet) A worker died or was killed while executing a task by an unexpected system "
        "error. To troubleshoot the problem, check the logs for the dead worker. RayTask ID: "
        f"{'f' * 16}{_id(log, 32)} Worker ID: {_id(log, 56)} Node ID: {_id(log, 56)} "
        f"Worker IP address: {worker.host.address} Worker port: {10002 + worker.local_rank} "
        f"Worker PID: {worker.pid} {_BROKEN_CONNECTION}"
    )
    log.launcher(log.run.fates[worker.rank].exit_at + 0.2, text, shows, worker.rank)
    reason = f"The actor is dead because its worker process has died. {_BROKEN_CONNECTION}"
    log.launcher(log.run.job_stop, _actor_died(log, worker, reason), shows, worker.rank)


def _write_dead_node(log: Transcript, worker: Worker) -> None:
    if worker.host.index == 0:  # the driver went down with its node
        return
    node, address = _id(log, 56), worker.host.address
    text = (
        f"(raylet) The node with node id: {node} and address: {address} and node name: {address} "
        "has been marked dead because the detector has missed too many heartbeats from it. This "
        "can happen when a \t(1) raylet crashes unexpectedly (OOM, etc.) \n"
        "\t(2) raylet has lagging heartbeats due to slow network or busy workload."
    )
    log.launcher(log.run.job_stop, text, Shows.CAUSE | Shows.HOST)
    reason = f"The actor died because its node has died. Node Id: {node}"
    log.launcher(log.run.job_stop + 0.1, _actor_died(log, worker, reason))


def _actor_died(log: Transcript, worker: Worker, reason: str) -> str:
    return _traceback(
        log,
        "ray.exceptions.ActorDiedError: The actor died unexpectedly before finishing this task.\n"
        f"\tclass_name: RayTrainWorker\n\tactor_id: {_id(log, 32)}\n\tpid: {worker.pid}\n"
        f"\tip: {worker.host.address}\n{reason}",
    )


def _traceback(log: Transcript, error: str) -> str:
    job = log.job
    return (
        "Traceback (most recent call last):\n"
        f'  File "{job.script}", line 431, in <module>\n    trainer.fit()\n'
        f'  File "{job.site_packages}/ray/_private/worker.py", line 861, in get_objects\n'
        f"    raise value\n{error}"
    )


def _id(log: Transcript, digits: int) -> str:
    return f"{log.rng.getrandbits(4 * digits):0{digits}x}"
