"""Log lines in the shapes that the real programs print, and a way to diagnose them."""

from gpu_forensics import diagnose


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            content = "\n".join(content) + "\n"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def run(folder, files, **options):
    """The verdict, after checking that each citation is where it says."""
    write(folder, {"job.log": files} if isinstance(files, list) else files)
    verdict = diagnose(folder, **options)
    for cited in [*verdict.evidence, *(c for s in verdict.suspects for c in s.evidence)]:
        if cited.line and (folder / cited.file).exists():
            lines = (folder / cited.file).read_bytes().decode(errors="replace").split("\n")
            assert cited.text in lines[cited.line - 1]
    return verdict


def answer(verdict):
    """The fault, the blame, and the accused rank or host."""
    if verdict.blame not in ("rank", "host", "gpu"):
        return verdict.fault, verdict.blame
    top = verdict.suspects[0]
    return verdict.fault, verdict.blame, top.rank if verdict.blame == "rank" else top.host


def host_of(rank, per_host=4):
    return f"node{rank // per_host}"


def nccl(rank, text, per_host=4):
    return f"{host_of(rank, per_host)}:{100 + rank}:{100 + rank} [{rank % per_host}] {text}"


def init(size, per_host=4):
    lines = []
    for rank in range(size):
        gpu = rank % per_host
        lines += [
            nccl(
                rank, f"NCCL INFO Bootstrap : Using eth0:10.0.0.{rank // per_host + 1}<0>", per_host
            ),
            nccl(
                rank,
                f"NCCL INFO comm 0x5{rank:x} rank {rank} nranks {size} cudaDev {gpu} nvmlDev {gpu} busId {0x19 + 16 * gpu:x}000 commId 0xabc - Init COMPLETE",
                per_host,
            ),
        ]
    return lines


def steps(last, total=100, first=1):
    return [
        f"2025-03-01 12:{n // 60:02}:{n % 60:02} step {n}/{total} | loss 2.0 | step_time 1.0s"
        for n in range(first, last + 1)
    ]


def traceback(error, rank=None):
    lines = [
        "Traceback (most recent call last):",
        '  File "train.py", line 9, in <module>',
        "    main()",
        error,
    ]
    return lines if rank is None else [f"[rank{rank}]: {line}" for line in lines]


def timeout(rank, seq=7, op="ALLREDUCE", size=1024, group="0(default_pg)", group_rank=None):
    local = rank if group_rank is None else group_rank
    head = f"[rank{rank}]:[E301 12:15:00.000000001 ProcessGroupNCCL.cpp:629]"
    return [
        f"{head} [Rank {local}] Watchdog caught collective operation timeout: WorkNCCL(SeqNum={seq}, OpType={op}, NumelIn={size}, NumelOut={size}, Timeout(ms)=600000) ran for 600021 milliseconds before timing out.",
        f"{head} [PG ID 0 PG GUID {group} Rank {local}]  failure detected by watchdog at work sequence id: {seq} PG status: last enqueued work: {seq}, last completed work: {seq - 1}",
    ]


def timeouts(ranks, **options):
    return [line for rank in ranks for line in timeout(rank, **options)]


def worker_failed(rank, code, per_host=4):
    return f"E0301 12:16:00.000000 19 torch/distributed/elastic/multiprocessing/api.py:869] failed (exitcode: {code}) local_rank: {rank % per_host} (pid: {100 + rank}) of binary: python"


def summary(rank, code, per_host=4, others=()):
    """torchrun's last words on one node, with `rank` as its Root Cause."""
    first = rank - rank % per_host

    def entry(own, status, trace=("<N/A>",)):
        return [
            "[0]:",
            "  time      : 2025-03-01_12:16:00",
            f"  host      : {host_of(own, per_host)}.example.org",
            f"  rank      : {own} (local_rank: {own % per_host})",
            f"  exitcode  : {status} (pid: {100 + own})",
            f"  traceback : {trace[0]}",
            *(f"  {line}" for line in trace[1:]),
        ]

    return [
        *(
            f"W0301 12:16:00.000000 19 api.py:897] Sending process {100 + r} closing signal SIGTERM"
            for r in range(first, first + per_host)
            if r != rank
        ),
        worker_failed(rank, code, per_host),
        *traceback("torch.distributed.elastic.multiprocessing.errors.ChildFailedError: "),
        "Failures:",
        *(line for other in others for line in entry(*other)),
        "Root Cause (first observed failure):",
        *entry(rank, code),
    ]


LAUNCH = "W0301 12:00:00.000000 19 torch/distributed/run.py:793] Setting OMP_NUM_THREADS environment variable for each process to be 1 in default"
OOM = "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. GPU 1 has a total capacity of 79.11 GiB"
ECC = "RuntimeError: CUDA error: uncorrectable ECC error encountered"
PEER_CLOSED = (
    "RuntimeError: [gloo/transport/tcp/pair.cc:553] Connection closed by peer [10.0.0.9]:4000"
)
OOM_RUN = [*init(8), *steps(5), *traceback(OOM, 5), *timeouts([0, 1, 2, 3]), *summary(0, -6)]
