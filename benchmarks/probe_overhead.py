"""CPU that the probe adds to a collective: a probed and a plain job take turns, in pairs.

Usage: probe_overhead.py [RANKS], gloo ranks on loopback, by default 2. The target applies to the
whole process, and to the Python threads alone: gloo's own threads spin, which can hide the probe.
"""

import multiprocessing
import os
import statistics
import sys
import tempfile
import threading
import time
from multiprocessing.connection import Connection

RANKS = int(sys.argv[1]) if sys.argv[1:] else 2
PAIRS, CALLS, TARGET = 21, 150, 100e-6
STYLES = ("blocking", "async", "polled")


def clocks() -> tuple[float, float]:
    """CPU seconds of the Python threads, and of the whole process."""
    threads = (time.pthread_getcpuclockid(thread.ident) for thread in threading.enumerate())
    return sum(map(time.clock_gettime, threads)), time.process_time()


def serve(rank: int, folder: str, probed: bool, orders: Connection) -> None:
    os.environ.update(GLOO_SOCKET_IFNAME="lo", OMP_NUM_THREADS="1")
    import torch
    import torch.distributed as dist

    import probe_lite

    if probed:
        probe_lite.start(folder)
    dist.init_process_group("gloo", f"file://{folder}/store{probed}", rank=rank, world_size=RANKS)
    x = torch.zeros(256)
    calls = {
        "blocking": lambda: dist.all_reduce(x),
        "async": lambda: dist.all_reduce(x, async_op=True).wait(),
        # As DDP does it: the wait is on the future, where the probe cannot see it.
        "polled": lambda: dist.all_reduce(x, async_op=True).get_future().wait(),
    }
    while style := orders.recv():
        began = clocks()
        for _ in range(CALLS):
            calls[style]()
        orders.send([(end - start) / CALLS for start, end in zip(began, clocks(), strict=True)])
    dist.destroy_process_group()


def turn(job: list[Connection], style: str) -> list[float]:
    for rank in job:
        rank.send(style)
    return [statistics.mean(clock) for clock in zip(*(rank.recv() for rank in job), strict=True)]


def compare(jobs: dict[bool, list[Connection]], style: str) -> float:
    pairs = [
        {probed: turn(jobs[probed], style) for probed in (pair % 2 == 0, pair % 2 == 1)}
        for pair in range(PAIRS + 1)
    ][1:]  # the first pair warms up
    medians = []
    for clock, name in enumerate(("Python threads", "whole process")):
        low, added, high = statistics.quantiles(p[True][clock] - p[False][clock] for p in pairs)
        plain = statistics.median(pair[False][clock] for pair in pairs)
        medians.append(added)
        print(
            f"{style:9}{name:15} plain {plain * 1e6:4.0f} us, probe adds {added * 1e6:4.0f} us"
            f" (quartiles {low * 1e6:.0f} to {high * 1e6:.0f})"
        )
    return max(medians)


def main() -> int:
    context = multiprocessing.get_context("spawn")
    jobs: dict[bool, list[Connection]] = {False: [], True: []}
    workers = []
    with tempfile.TemporaryDirectory() as folder:
        for probed, job in jobs.items():
            for rank in range(RANKS):
                ours, theirs = context.Pipe()
                job.append(ours)
                arguments = (rank, folder, probed, theirs)
                workers.append(context.Process(target=serve, args=arguments, daemon=True))
                workers[-1].start()
        worst = max(compare(jobs, style) for style in STYLES)
        for orders in jobs[False] + jobs[True]:
            orders.send(None)
        for worker in workers:
            worker.join()
    return int(worst > TARGET)


if __name__ == "__main__":
    sys.exit(main())
