"""What the victims print."""

from ..clues import Shows
from ..job import Job, Worker
from ..waits import Wait
from . import nccl, pytorch
from .transcript import Transcript
from .watchdog import write_dump_signals, write_timeout

_GLOO = "RuntimeError: [../third_party/gloo/gloo/transport/tcp/"


def write_echoes(log: Transcript) -> None:
    for worker, fate in zip(log.job.workers, log.run.fates, strict=True):
        if fate.reaction == "timeout":
            _write_timeout(log, worker)
        elif fate.reaction in ("peer_closed", "link_error"):
            transport = fate.reaction == "link_error"
            proves = transport and log.story.symptom.spread == "broken_link"
            write_lost_connection(
                log, worker, Shows.CAUSE if proves else Shows.NOTHING, transport=transport
            )
        elif fate.reaction == "never_met":
            _write_never_met(log, worker)
        elif fate.reaction == "barrier":
            _write_barrier(log, worker)
        elif fate.reaction == "mismatch":
            _write_mismatch(log, worker)
    write_dump_signals(log)
    _write_store_lost(log)


def write_lost_connection(
    log: Transcript, worker: Worker, shows: Shows, *, transport: bool
) -> None:
    job, fate = log.job, log.run.fates[worker.rank]
    peer, port = fate.peer or job.hosts[0], log.rng.randrange(33000, 60000)
    names_address = not (transport and job.backend == "nccl" and job.fabric == "efa")
    if names_address and peer is not worker.host and peer.ranks[0] in log.story.culprits:
        shows |= Shows.CULPRIT_ADDRESS
    if job.backend == "gloo":
        address = f"[{peer.address}]:{port}"
        closed = (
            f"Connection closed by peer {address}",
            f"Read error {address}: Connection reset by peer",
        )
        text = f"Read error {address}: Connection timed out" if transport else closed[port % 2]
        pytorch.raise_uncaught(
            log, worker, fate.at, "collective", f"{_GLOO}pair.cc:534] {text}", shows
        )
        return
    warning = (
        nccl.transport_warning(job, worker, peer, port)
        if transport
        else nccl.closed_warning(job, peer, port)
    )
    nccl.warn(log, worker, fate.at, warning, shows)
    pytorch.watchdog_abort(
        log, worker, fate.at, nccl.error_text(job, 6, warning, raised=False), shows
    )


def _write_timeout(log: Transcript, worker: Worker) -> None:
    if log.job.backend == "nccl":
        write_timeout(log, worker)
        return
    direction = log.rng.choice(("recv", "recv", "send"))
    error = (
        f"{_GLOO}unbound_buffer.cc:81] Timed out waiting {log.job.timeout * 1000}ms for "
        f"{direction} operation to complete"
    )
    pytorch.raise_uncaught(
        log, worker, log.run.fates[worker.rank].at, "collective", error, Shows.WAIT
    )


def _write_never_met(log: Transcript, worker: Worker) -> None:
    job, fate = log.job, log.run.fates[worker.rank]
    recent = job.torch >= (2, 4)
    reason = (
        f"wait timeout after {job.timeout * 1000}ms, keys: /default_pg/0//cuda//0"
        if recent
        else "Socket Timeout"
    )
    if fate.peer:
        reason = "failed to recv, got 0 bytes" if recent else "Connection reset by peer"
    if log.story.symptom.before_groups_exist or job.backend == "gloo":
        if worker.rank == 0 and not fate.peer:
            joined = job.size - len(log.story.culprits)
            reason = (
                f"Timed out after {job.timeout + 1} seconds waiting for clients. "
                f"{joined}/{job.size} clients joined."
            )
        kind = "DistNetworkError" if fate.peer else "DistStoreError"
        error = f"torch.distributed.{kind}: {reason}" if recent else f"RuntimeError: {reason}"
        pytorch.raise_uncaught(log, worker, fate.at, "rendezvous", error, Shows.NOTHING)
    elif fate.peer or 0 in log.story.culprits:
        kind = "torch.distributed.DistBackendError" if recent else "RuntimeError"
        error = (
            f"{kind}: [{worker.rank}] is setting up NCCL communicator and retrieving "
            "ncclUniqueId from [0] via c10d key-value store by key '0', but store->get('0') got "
            f"error: {reason}"
        )
        shows = Shows.NOTHING if fate.peer else Shows.WAIT
        pytorch.raise_uncaught(log, worker, fate.at, "first_collective", error, shows)
    else:
        error = (
            "RuntimeError: Timed out initializing process group in store based barrier on rank: "
            f"{worker.rank}, for key: store_based_barrier_key:2 (world_size={job.size}, "
            f"worker_count={job.size - len(log.story.culprits)}, "
            f"timeout=0:{job.timeout // 60:02d}:00)"
        )
        pytorch.raise_uncaught(
            log, worker, fate.at, "first_collective", error, Shows.WAIT | Shows.RANK
        )


def _write_barrier(log: Transcript, worker: Worker) -> None:
    if worker.rank == 0:
        error = (
            f"[Rank 0]: Rank {min(log.story.culprits)} failed to pass monitoredBarrier in "
            f"{log.job.timeout * 1000} ms"
        )
        shows = Shows.CAUSE | Shows.ACCUSATION | Shows.RANK
    else:
        error = (
            f"Rank {worker.rank} successfully reached monitoredBarrier, but received errors "
            "while waiting for send/recv from rank 0. Please check rank 0 logs for faulty rank."
        )
        shows = Shows.WAIT | Shows.RANK
    pytorch.raise_uncaught(
        log, worker, log.run.fates[worker.rank].at, "collective", f"RuntimeError: {error}", shows
    )


def _write_mismatch(log: Transcript, worker: Worker) -> None:
    waits, culprits = log.run.waits, log.story.culprits
    own = waits[worker.rank]
    members = own.group.ranks
    # Each rank names the first that differs from it, so the odd one names an innocent.
    other = next(rank for rank in members if (rank in culprits) != (worker.rank in culprits))
    error = (
        "RuntimeError: Detected mismatch between collectives on ranks. Rank "
        f"{members.index(worker.rank)} is running collective: {_fingerprint(own)}, but Rank "
        f"{members.index(other)} is running collective: {_fingerprint(waits[other])}."
        f"Collectives differ in the following aspects: \t Tensor Tensor shapes: {own.elements}vs "
        f"{waits[other].elements}"
    )
    shows = Shows.WAIT | Shows.RANK if own.group.kind == "world" else Shows.WAIT
    pytorch.raise_uncaught(log, worker, log.run.fates[worker.rank].at, "collective", error, shows)


def _fingerprint(wait: Wait) -> str:
    return (
        f"CollectiveFingerPrint(SequenceNumber={wait.sequence}, OpType={wait.operation}, "
        f"TensorShape=[{wait.elements}], TensorDtypes=Float, "
        "TensorDeviceTypes=TensorOptions(dtype=float (default), device=cuda, layout=Strided "
        "(default)))"
    )


def _write_store_lost(log: Transcript) -> None:
    """Ranks that outlive rank 0 complain that its store is gone."""
    job = log.job
    gone = log.silent_from(job.workers[0])
    if job.torch < (2, 6) or job.backend != "nccl" or log.story.symptom.at_start_up:
        return
    if gone == float("inf") or log.rng.random() < 0.5:
        return
    for worker in job.workers[1:]:
        at = gone + 0.3 + log.rng.random()
        if at < log.silent_from(worker):
            log.worker(worker, at, _store_lost(job, worker, at))


def _store_lost(job: Job, worker: Worker, at: float) -> str:
    socket = (
        f"SocketImpl(fd=41, addr=[{worker.host.fqdn}]:{33000 + worker.pid % 20000}, "
        f"remote=[{job.hosts[0].fqdn}]:29500)"
    )
    return (
        f"{pytorch.cpp_prefix(job, worker, at, 'W', 'TCPStore.cpp:125')}[c10d] recvValue failed "
        f"on {socket}: failed to recv, got 0 bytes\n"
        f"{pytorch.cpp_prefix(job, worker, at, 'W', 'ProcessGroupNCCL.cpp:1659')}"
        f"{pytorch.group_prefix(job, worker, job.world)}"
        'Failed to check the "should dump" flag on TCPStore, (maybe TCPStore server has shut '
        "down too early), with error: failed to recv, got 0 bytes"
    )
