"""NCCL's own lines, by release."""

from ..clues import Shows
from ..job import Group, Host, Job, Worker
from .transcript import Transcript, stamp

_ADVICE = " (run with NCCL_DEBUG=INFO for details)"
_RESULTS = {
    1: ("unhandled cuda error" + _ADVICE, "ncclUnhandledCudaError: Call to CUDA function failed."),
    2: (
        "unhandled system error" + _ADVICE,
        "ncclSystemError: System call (e.g. socket, malloc) or external library call failed or "
        "device error. ",
    ),
    3: (
        "internal error - please report this issue to the NCCL developers",
        "ncclInternalError: Internal check failed.",
    ),
    5: (
        "invalid usage" + _ADVICE,
        "ncclInvalidUsage: This usually reflects invalid usage of NCCL library.",
    ),
    6: (
        "remote process exited or there was a network error",
        "ncclRemoteError: A call failed possibly due to a network error or a remote process "
        "exiting prematurely.",
    ),
}
_CALLS = {
    "ALLREDUCE": "AllReduce",
    "BROADCAST": "Broadcast",
    "RECV": "Recv",
    "_REDUCE_SCATTER_BASE": "ReduceScatter",
}


def version(job: Job) -> str:
    return ".".join(map(str, job.nccl))


def warn(
    log: Transcript, worker: Worker, at: float, warning: str, shows: Shows = Shows.NOTHING
) -> None:
    """Print "FILE:LINE MESSAGE" as a WARN, if NCCL's logging is on."""
    if not log.job.capture.nccl_debug:
        return
    source, message = warning.split(" ", 1)
    clock = f"[{stamp(worker.host, at)}] " if log.job.nccl >= (2, 26) else ""
    text = f"\n{clock}{_process(worker, 93)} {source} NCCL WARN {message}"
    if log.job.capture.nccl_debug == "INFO":
        text += f"\n{_process(worker, 93)} NCCL INFO proxy.cc:698 -> 6 [Progress Thread]"
    log.worker(worker, at, text, shows and shows | Shows.HOST, "stdout")


def error_text(job: Job, result: int, warning: str, *, raised: bool) -> str:
    """PyTorch's report of an NCCL result, which quotes the last WARN even with logging off."""
    summary, explanation = _RESULTS[result]
    opening = "NCCL error: "
    if raised:
        kind = "torch.distributed.DistBackendError" if job.torch >= (2, 0) else "RuntimeError"
        opening = f"{kind}: NCCL error in: ../torch/csrc/distributed/c10d/NCCLUtils.hpp:275, "
    last = warning.split(" ", 1)[1]
    return f"{opening}{summary}, NCCL version {version(job)}\n{explanation}\nLast error:\n{last}"


def closed_warning(job: Job, peer: Host, port: int) -> str:
    if job.nccl < (2, 16):
        return f"misc/socket.cc:538 Net : Connection closed by remote peer {peer.address}<{port}>"
    if port % 3 == 0:
        function = "ncclOsSocketProgressOpt" if job.nccl >= (2, 29) else "socketProgressOpt"
        return (
            f"misc/socket.cc:33 {function}: Call to recv from {peer.address}<{port}> failed : "
            "Connection reset by peer"
        )
    return f"misc/socket.cc:50 socketProgress: Connection closed by remote peer {peer.fqdn}<{port}>"


def transport_warning(job: Job, worker: Worker, peer: Host, port: int) -> str:
    address = f"{peer.address}<{port}>"
    if job.fabric == "socket":
        reason = "No route to host" if port % 2 else "Connection timed out"
        function = "Net " if job.nccl < (2, 16) else "socketProgressOpt"
        return f"misc/socket.cc:33 {function}: Call to recv from {address} failed : {reason}"
    if job.fabric == "efa":
        return (
            f"ofi_process_cq:191 NET/OFI Request 0x7f52c4{port:06x} completed with error. RC: "
            "103. Error: 4126 (Unresponsive receiver (reachable by EFA device but handshake "
            f"failed)). Completed length: 0, Request: {{ dev: {worker.local_rank}, size: 0, "
            f"state: CREATED, direction: SEND }}"
        )
    gids = (
        f" localGid ::ffff:{worker.host.address} remoteGids::ffff:{peer.address}"
        if job.fabric == "roce"
        else ""
    )
    if job.nccl < (2, 20):
        detail = "error 12, opcode 0, len 0, vendor err 129"
    elif job.nccl < (2, 29):
        detail = f"status=12 opcode=0 len=0 vendor err 129 (Recv){gids}"
    else:
        detail = f"status=IBV_WC_RETRY_EXC_ERR(12) opcode=IBV_WC_SEND(0) vendor_err=129{gids}"
    tag, hca = (
        ("NET/IB:", f" hca mlx5_{worker.local_rank}") if job.nccl >= (2, 22) else ("NET/IB :", "")
    )
    return f"transport/net_ib.cc:1698 {tag} Got completion from peer {address} with {detail}{hca}"


def async_event(job: Job, device: int, event: str, number: int) -> str:
    if job.nccl < (2, 20):
        return f"NET/IB : Got async event : {event}"
    if job.nccl < (2, 23):
        return f"NET/IB : mlx5_{device}:1 Got async event : {event}"
    if job.nccl < (2, 29):
        return f"NET/IB : mlx5_{device}:1 Got async error event: {event}"
    return f"NET/IB : mlx5_{device}:1 Got non-fatal async event: {event}({number})"


def connect_failure(job: Job, address: str, reason: str) -> str:
    if job.nccl < (2, 16):
        return f"Net : Connect to {address} failed : {reason}"
    if job.nccl < (2, 24):
        return f"socketStartConnect: Connect to {address} failed : {reason}"
    if job.nccl < (2, 27):
        return f"socketPollConnect: connect returned {reason}, exceeded error retry count (35)"
    return (
        f"socketPollConnect: connect to {address} returned {reason}, exceeded error retry count "
        "after 35 attempts"
    )


def write_nccl_info(log: Transcript) -> None:
    job, symptom = log.job, log.story.symptom
    if not job.capture.nccl_debug or symptom.before_groups_exist:
        return
    log.worker(
        job.workers[0], job.start + 12, f"NCCL version {version(job)}+cuda12.4", stream="stdout"
    )
    if job.capture.nccl_debug != "INFO":
        return
    salt = log.rng.getrandbits(63)
    for worker in job.workers:
        _info(log, worker, job.start + 12 + log.rng.random(), _network_lines(job, worker))
        if symptom.at_start_up:
            continue
        for group in dict.fromkeys((job.world, *job.groups_of(worker.rank))):
            at = job.start + 14 + 2 * group.local_id + log.rng.random()
            _info(log, worker, at, _init_lines(job, worker, group, salt))
        if job.capture.nccl_collectives:
            _write_collectives(log, worker)
        if symptom.ending == "finish":
            done = f"{_identity(worker, job.world)} busId {_bus(worker)} - Destroy COMPLETE"
            _info(log, worker, log.story.onset + 0.8, [done])


def _process(worker: Worker, thread_offset: int = 0) -> str:
    return f"{worker.host.name}:{worker.pid}:{worker.pid + thread_offset} [{worker.local_rank}]"


def _info(log: Transcript, worker: Worker, at: float, lines: list[str]) -> None:
    prefix = f"{_process(worker)} NCCL INFO "
    log.worker(worker, at, "\n".join(prefix + line for line in lines), stream="stdout")


def _bus(worker: Worker) -> str:
    return f"{int(worker.gpu.bus_id[5:7], 16) << 12:x}"


def _pointer(worker: Worker, group: Group) -> str:
    return f"{0x55D000000000 + worker.pid * 0x1230 + group.local_id * 0x4F7A00:#x}"


def _identity(worker: Worker, group: Group) -> str:
    rank = group.ranks.index(worker.rank)
    return (
        f"comm {_pointer(worker, group)} rank {rank} nranks {len(group.ranks)} cudaDev "
        f"{worker.local_rank}"
    )


def _network_lines(job: Job, worker: Worker) -> list[str]:
    interface = f"{'ib0' if job.fabric == 'ib' else 'eth0'}:{worker.host.address}<0>"
    lines = [f"Bootstrap{':' if job.nccl >= (2, 24) else ' :'} Using {interface}"]
    if job.fabric == "efa":
        return [
            *lines,
            "NET/OFI Selected Provider is efa (found 4 nics)",
            "Using network AWS Libfabric",
        ]
    lines.append("NET/Plugin: Could not find: libnccl-net.so. Using internal network plugin.")
    if job.fabric == "socket":
        return [*lines, "NET/IB : No device found.", "Using network Socket"]
    link = "IB" if job.fabric == "ib" else "RoCE"
    return [
        *lines,
        f"NET/IB : Using [0]mlx5_0:1/{link} [1]mlx5_1:1/{link} [RO]; OOB {interface}",
        "Using network IB",
    ]


def _init_lines(job: Job, worker: Worker, group: Group, salt: int) -> list[str]:
    rank = group.ranks.index(worker.rank)
    following = job.workers[group.ranks[(rank + 1) % len(group.ranks)]]
    modern = job.nccl >= (2, 18, 3)
    here, there = (str(w.local_rank) if modern else _bus(w) for w in (worker, following))
    via = "via P2P/IPC"
    if following.host is not worker.host:
        via = f"[send] via NET/{'Socket' if job.fabric == 'socket' else 'IB'}/0"
    channel = f"Channel 00/0 : {rank}[{here}] -> {(rank + 1) % len(group.ranks)}[{there}] {via}"
    nvml = f" nvmlDev {worker.local_rank}" if modern else ""
    comm_id = f" commId {salt * (2 * group.guid + 1) % 2**64:#x}" if job.nccl >= (2, 16) else ""
    api = "ncclCommInitRank " if job.nccl >= (2, 21) else ""
    line = f"{api}{_identity(worker, group)}{nvml} busId {_bus(worker)}{comm_id} - Init "
    return [*([line + "START"] if modern else []), channel, line + "COMPLETE"]


def _write_collectives(log: Transcript, worker: Worker) -> None:
    """The last few calls only: a whole run's would fill gigabytes."""
    story, wait = log.story, log.run.waits[worker.rank]
    usual = log.run.waits[
        next((r for r in wait.group.ranks if r not in story.culprits), worker.rank)
    ]
    calls = [
        (usual.sequence - back, "ALLREDUCE", 1 << 20)
        for back in (4, 3, 2, 1)
        if usual.sequence > back
    ]
    absent = worker.rank in story.culprits and story.symptom.ending != "wait"
    if not absent:
        last = usual if story.symptom.spread == "left_behind" else wait
        calls.append((last.sequence, last.operation, last.elements))
    lines = [
        f"{_CALLS.get(operation, 'AllGather')}: opCount {sequence:x} sendbuff 0x7f1e40000000 "
        f"recvbuff 0x7f1e40000000 count {count} datatype 9 op 0 root 0 comm "
        f"{_pointer(worker, wait.group)} [nranks={len(wait.group.ranks)}] stream 0x55d0c81f20"
        for sequence, operation, count in calls
    ]
    _info(log, worker, story.onset - 0.01, lines)
