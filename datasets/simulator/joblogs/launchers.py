"""What DeepSpeed's launcher and mpirun print."""

from math import inf

from ..clues import Shows
from ..job import Host
from .schedulers import SIGNAL_TEXTS
from .transcript import Transcript, logging_stamp

_RULE = "-" * 74


def write_deepspeed(log: Transcript) -> None:
    job, run = log.job, log.run
    if job.launcher != "deepspeed":
        return
    # Every host prints the whole map, which would swamp a large job's log.
    world = {host.name: list(range(len(host.ranks))) for host in job.hosts}
    for host in job.hosts:
        if host.index < 4:
            _launch_py(log, host, job.start, "INFO", "main", f"WORLD INFO DICT: {world}")
        _launch_py(
            log,
            host,
            job.start,
            "INFO",
            "main",
            f"nnodes={len(job.hosts)}, num_local_procs={len(host.ranks)}, node_rank={host.index}",
        )
        stop = run.host_stops[host.index]
        ssh_exit = f"pdsh@{job.hosts[0].name}: {host.name}: ssh exited with exit code "
        if run.vanished(host):
            if log.story.symptom.notice == "node_failure":
                log.launcher(run.job_stop, ssh_exit + "255", Shows.CAUSE | Shows.HOST)
        elif stop < inf:
            _write_deepspeed_stop(log, host, stop)
            if job.multi_host and stop < run.job_stop:
                log.launcher(stop + 1, ssh_exit + "1")
        else:
            for rank in host.ranks:
                _launch_py(
                    log,
                    host,
                    run.fates[rank].exit_at + 1,
                    "INFO",
                    "main",
                    f"Process {job.workers[rank].pid} exits successfully.",
                )


def _launch_py(
    log: Transcript,
    host: Host,
    at: float,
    level: str,
    function: str,
    text: str,
    shows: Shows = Shows.NOTHING,
) -> None:
    if at < inf:
        log.agent(
            host,
            at,
            f"[{logging_stamp(host, at)}] [{level}] [launch.py:319:{function}] {text}",
            shows,
        )


def _write_deepspeed_stop(log: Transcript, host: Host, at: float) -> None:
    job = log.job
    for rank in host.ranks:
        _launch_py(
            log, host, at, "INFO", "sigkill_handler", f"Killing subprocess {job.workers[rank].pid}"
        )
    if at == log.run.job_stop:
        symptom = log.story.symptom
        name = "SIGINT" if symptom.stops_the_job and symptom.signal == 2 else "SIGTERM"
        shows = log.stop_clue()
        _launch_py(
            log,
            host,
            at,
            "INFO",
            "sigkill_handler",
            f"Main process received {name}, exiting",
            shows,
        )
        return
    first = log.run.failures(host.ranks)[0]
    # The command shown is the last one launched, not the one that failed.
    command = ["/usr/bin/python3", "-u", job.script, f"--local_rank={len(host.ranks) - 1}"]
    text = f"{command} exits with return code = {log.run.fates[first.rank].exit_code}"
    _launch_py(log, host, at, "ERROR", "sigkill_handler", text, log.exit_clue(first, Shows.HOST))


def write_mpirun(log: Transcript) -> None:
    job, run = log.job, log.run
    if job.launcher != "mpirun" or run.job_stop == inf:
        return
    if log.story.symptom.stops_the_job:
        shows = log.stop_clue()
        log.launcher(run.job_stop, "mpirun: Forwarding signal 15 to job", shows)
        return
    failures = run.failures(range(job.size))
    if not failures:
        lost = job.workers[min(log.story.culprits)].host
        text = (
            "ORTE has lost communication with a remote daemon.\n\n"
            f"  HNP daemon   : [[4127,0],0] on node {job.hosts[0].name}\n"
            f"  Remote daemon: [[4127,0],{lost.index}] on node {lost.name}\n\n"
            "This is usually due to either a failure of the TCP network\n"
            "connection to the node, or possibly an internal failure of\nthe daemon itself."
        )
        log.launcher(run.job_stop, f"{_RULE}\n{text}\n{_RULE}", Shows.CAUSE | Shows.HOST)
        return
    first = failures[0]
    code = run.fates[first.rank].exit_code
    text = (
        "Primary job  terminated normally, but 1 process returned\n"
        "a non-zero exit code. Per user-direction, the job has been aborted."
    )
    log.launcher(run.fates[first.rank].exit_at + 0.1, f"{_RULE}\n{text}\n{_RULE}")
    if code < 0:
        text = (
            f"mpirun noticed that process rank {first.rank} with PID {first.pid} on node "
            f"{first.host.name} exited on signal {-code} ({SIGNAL_TEXTS[-code]})."
        )
    else:
        text = (
            "mpirun detected that one or more processes exited with non-zero status, thus "
            "causing\nthe job to be terminated. The first process to do so was:\n\n"
            f"  Process name: [[4127,1],{first.rank}]\n  Exit code:    {code}"
        )
    log.launcher(
        run.job_stop + 1, f"{_RULE}\n{text}\n{_RULE}", log.exit_clue(first, Shows.RANK), first.rank
    )
