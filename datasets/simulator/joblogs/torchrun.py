"""What each host's torchrun agent prints."""

from math import inf
from signal import Signals

from ..clues import Shows
from ..job import Host, Job, Worker
from .transcript import Transcript, logging_stamp, stamp

_API = "elastic.multiprocessing.api"
_RULE = "-" * 60
_NO_TRACEBACK = "To enable traceback see: https://pytorch.org/docs/stable/elastic/errors.html"
_ACCELERATE_FRAMES = (
    ("accelerate_cli.py", 50, "main", "args.func(args)"),
    ("launch.py", 1190, "launch_command", "multi_gpu_launcher(args)"),
    ("launch.py", 808, "multi_gpu_launcher", "distrib_run.run(args)"),
)


def write_torchrun(log: Transcript) -> None:
    job, run = log.job, log.run
    if not job.uses_torchrun:
        return
    has_banner, keeps_alive = log.rng.random() < 0.6, log.rng.random() < 0.4
    for host in job.hosts:
        if has_banner and not job.attempt:
            text = (
                "Setting OMP_NUM_THREADS environment variable for each process to be 1 in "
                "default, to avoid your system being overloaded, please further tune the "
                "variable for optimal performance in your application as needed. "
            )
            log.agent(host, job.start, _line(job, host, job.start, "WARNING", "run", text))
        stop = run.host_stops[host.index]
        if job.restarts:
            _write_restart(log, host, stop, verbose=keeps_alive)
            continue
        if keeps_alive and run.host_stops[0] + 6 < stop:
            _write_lost_rendezvous(log, host, run.host_stops[0] + 5)
        if stop == inf:
            continue
        if stop < run.job_stop:
            _write_failure(log, host, stop)
        elif any(run.fates[rank].killed for rank in host.ranks):
            _write_signal(log, host, stop)


def _line(job: Job, host: Host, at: float, level: str, module: str, text: str) -> str:
    name = f"torch.distributed.{module}"
    if job.torch < (2, 1):
        return f"{level}:{name}:{text}"
    if job.torch < (2, 3):
        return f"[{logging_stamp(host, at)}] {name}: [{level}] {text}"
    # Before 2.5 the number is a thread id.
    who = job.agent_pid(host) + (0 if job.torch >= (2, 5) else 139_871_204_000_000)
    clock = f"{stamp(host, at, '%m%d %H:%M:%S')}.{logging_stamp(host, at)[-3:]}000"
    return f"{level[0]}{clock} {who} {name.replace('.', '/')}.py:897] {text}"


def _agent_traceback(job: Job, error: str) -> str:
    program, frames = "torchrun", ""
    if job.launcher == "accelerate":
        program = "accelerate"
        frames = "".join(
            f'  File "{job.site_packages}/accelerate/commands/{file}", line {line}, in '
            f"{function}\n    {statement}\n"
            for file, line, function, statement in _ACCELERATE_FRAMES
        )
    return (
        "Traceback (most recent call last):\n"
        f'  File "/usr/local/bin/{program}", line 8, in <module>\n    sys.exit(main())\n{frames}'
        f'  File "{job.site_packages}/torch/distributed/launcher/api.py", line 264, in '
        f"launch_agent\n    result = agent.run()\n{error}"
    )


def _write_lost_rendezvous(log: Transcript, host: Host, at: float) -> None:
    job = log.job
    text = (
        f"The node '{host.fqdn}_{job.agent_pid(host)}_0' has failed to send a keep-alive "
        f"heartbeat to the rendezvous '{job.job_id}' due to an error of type "
        "RendezvousConnectionError."
    )
    log.agent(
        host, at, _line(job, host, at, "WARNING", "elastic.rendezvous.dynamic_rendezvous", text)
    )


def _close_workers(log: Transcript, host: Host, at: float, signal: str) -> float:
    """Signal the workers that are still alive, and return when the last has gone."""
    job, done = log.job, at + 0.3
    for rank in host.ranks:
        fate, pid = log.run.fates[rank], job.workers[rank].pid
        if not fate.killed:
            continue
        log.agent(
            host,
            at,
            _line(job, host, at, "WARNING", _API, f"Sending process {pid} closing signal {signal}"),
        )
        if fate.exit_code == -9:
            done = fate.exit_at
            text = f"Unable to shutdown process {pid} via 15, forcefully exiting via 9"
            log.agent(host, done, _line(job, host, done, "WARNING", _API, text))
    return done


def _write_signal(log: Transcript, host: Host, at: float) -> None:
    job, symptom = log.job, log.story.symptom
    signal = Signals(symptom.signal if symptom.stops_the_job else 15)
    shown = signal.value if job.torch[1] % 2 else f"Signals.{signal.name}"
    text = f"Received {shown} death signal, shutting down workers"
    shows = log.stop_clue()
    log.agent(host, at, _line(job, host, at, "WARNING", "elastic.agent.server.api", text), shows)
    done = _close_workers(log, host, at, signal.name)
    error = (
        f"torch.distributed.{_API}.SignalException: Process {job.agent_pid(host)} got signal: "
        f"{signal.value}"
    )
    log.agent(host, done, _agent_traceback(job, error))


def _write_exit(log: Transcript, worker: Worker, at: float) -> None:
    text = (
        f"failed (exitcode: {log.run.fates[worker.rank].exit_code}) local_rank: "
        f"{worker.local_rank} (pid: {worker.pid}) of binary: /usr/bin/python3"
    )
    log.agent(worker.host, at, _line(log.job, worker.host, at, "ERROR", _API, text))


def _write_restart(log: Transcript, host: Host, at: float, *, verbose: bool) -> None:
    """There is no summary, and the restart itself is mentioned only at level INFO."""
    done = _close_workers(log, host, at, "SIGTERM")
    text = "[default] Detected 1 new nodes from group_rank=0; will restart worker group"
    if failures := log.run.failures(host.ranks):
        _write_exit(log, failures[0], done)
        text = "[default] Worker group FAILED. 1/1 attempts left; will restart worker group"
    if verbose:
        log.agent(host, done, _line(log.job, host, done, "INFO", "elastic.agent.server.api", text))


def _write_failure(log: Transcript, host: Host, at: float) -> None:
    job, fates = log.job, log.run.fates
    done = _close_workers(log, host, at, "SIGTERM")
    failures = log.run.failures(host.ranks)
    if not job.capture.error_files:
        # All deaths within one poll get the same time, and the lowest local rank wins.
        failures.sort(key=lambda worker: worker.rank)
    root, others = failures[0], failures[1:]
    if job.torch >= (2, 13):
        others += [job.workers[rank] for rank in host.ranks if fates[rank].killed]
    _write_exit(log, root, done)
    error = (
        f"torch.distributed.elastic.multiprocessing.errors.ChildFailedError: \n{'=' * 60}\n"
        f"{job.script} FAILED\n{_RULE}\nFailures:"
    )
    log.agent(
        host, done, _agent_traceback(job, error + ("" if others else "\n  <NO_OTHER_FAILURES>"))
    )
    for index, worker in enumerate(others, 1):
        _write_entry(log, worker, index, done)
    log.agent(host, done, f"{_RULE}\nRoot Cause (first observed failure):")
    _write_entry(log, root, 0, done)
    log.agent(host, done, "=" * 60)


def _write_entry(log: Transcript, worker: Worker, index: int, at: float) -> None:
    job, fate, host = log.job, log.run.fates[worker.rank], worker.host
    shows = log.exit_clue(worker, Shows.RANK)
    error_file, detail, name, when = "<N/A>", _NO_TRACEBACK, "", log.run.host_stops[host.index]
    if fate.exit_code < 0:
        signal = Signals(-fate.exit_code)
        detail = f"Signal {signal.value} ({signal.name}) received by PID {worker.pid}"
        name = f" ({signal.name})" if job.torch >= (2, 13) else ""
    elif job.capture.error_files and worker.rank in log.tracebacks:
        error_file = (
            f"/tmp/torchelastic_k2x/{job.job_id}_r8/attempt_{job.attempt}/"
            f"{worker.local_rank}/error.json"
        )
        detail, when = log.tracebacks[worker.rank].replace("\n", "\n  ") + "\n  ", fate.at
        shows = shows and shows | Shows.CAUSE
    text = (
        f"[{index}]:\n  time      : {stamp(host, when, '%Y-%m-%d_%H:%M:%S')}\n"
        f"  host      : {host.fqdn}\n"
        f"  rank      : {worker.rank} (local_rank: {worker.local_rank})\n"
        f"  exitcode  : {fate.exit_code} (pid: {worker.pid}){name and ' ' + name}\n"
        f"  error_file: {error_file}\n  traceback : {detail}"
    )
    log.agent(host, at, text, shows, worker.rank)
