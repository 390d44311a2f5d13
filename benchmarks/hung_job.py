"""Writes the log of a job in which one rank skips an all-reduce."""

from collections.abc import Iterator
from datetime import datetime, timedelta

_START = datetime(2026, 1, 5, 8)


def _nccl(rank: int, text: str) -> tuple[int, str]:
    pid = 52000 + rank % 8
    return rank, f"n{rank // 8:05}:{pid}:{pid} [{rank % 8}] NCCL INFO {text}"


def _step(rank: int, ranks: int, step: int, coll: bool) -> tuple[int, str]:
    if coll:
        buffers = f"sendbuff 0x7f{step:010x} recvbuff 0x7f{step:010x} count 8388608 datatype 9"
        owner = f"comm 0x56{rank:010x} [nranks={ranks}] stream 0x57{rank:010x}"
        return _nccl(rank, f"AllReduce: opCount {step:x} {buffers} op 0 root 0 {owner}")
    return rank, (
        f" [{_START + timedelta(seconds=step)}] iteration {step}/ 500000 | consumed samples: "
        f"{step * 1024} | elapsed time per iteration (ms): {1000 + step * 7 % 9}.5 | "
        f"lm loss: {3 - step / 1e5:.6E} | number of nan iterations: 0 |"
    )


def lines(ranks: int, steps: int, culprit: int, coll: bool) -> Iterator[tuple[int, str]]:
    """Each line with the rank that writes it."""
    for rank in range(ranks):
        gpu, peer = rank % 8, (rank + 1) % ranks
        comm = (
            f"ncclCommInitRank comm 0x56{rank:010x} rank {rank} nranks {ranks} cudaDev {gpu} "
            f"nvmlDev {gpu} busId {0x1B + 16 * gpu:x}000 commId 0x9c1d"
        )
        yield _nccl(rank, f"{comm} - Init START")
        for channel in range(16):
            yield _nccl(rank, f"Channel {channel:02}/0 : {rank}[{gpu}] -> {peer}[0] via P2P/IPC")
        yield _nccl(rank, f"{comm} - Init COMPLETE")
    for step in range(1, steps):
        yield from (_step(rank, ranks, step, coll) for rank in range(ranks))
    waiters = [rank for rank in range(ranks) if rank != culprit]
    if coll:
        yield from (_step(rank, ranks, steps, coll) for rank in waiters)
    stamp = f"{_START + timedelta(seconds=steps + 600):%-m%d %H:%M:%S}.000000001"
    for rank in waiters:
        yield (
            rank,
            (
                f"[rank{rank}]:[E{stamp} ProcessGroupNCCL.cpp:629] [Rank {rank}] Watchdog caught "
                f"collective operation timeout: WorkNCCL(SeqNum={steps}, OpType=ALLREDUCE, "
                "NumelIn=8388608, NumelOut=8388608, Timeout(ms)=600000) ran for 600030 milliseconds"
            ),
        )
