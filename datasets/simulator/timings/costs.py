"""How long a transfer takes: latency and bandwidth, over a ring or a tree."""

from collections.abc import Sequence
from math import ceil, log2
from typing import NamedTuple

from ..job import Job


class Link(NamedTuple):
    latency: float  # seconds for one hop
    bandwidth: float  # bytes a second


_NVLINK, _LOOPBACK = Link(2e-6, 200e9), Link(3e-5, 3e9)
_FABRICS = {
    "ib": Link(5e-6, 45e9), "roce": Link(9e-6, 22e9), "efa": Link(2e-5, 35e9),
    "socket": Link(6e-5, 2.5e9),
}  # fmt: skip


def hosts_of(job: Job, ranks: Sequence[int]) -> frozenset[int]:
    return frozenset(job.workers[rank].host.index for rank in ranks)


def slowest_link(job: Job, hosts: int) -> Link:
    if job.backend == "gloo":
        return _FABRICS["socket"] if hosts > 1 else _LOOPBACK
    return _FABRICS[job.fabric] if hosts > 1 else _NVLINK


def cost(operation: str, size: int, members: int, link: Link) -> float:
    transfer = size / link.bandwidth
    if operation == "send_recv":
        return link.latency + transfer
    one_lap = (members - 1) * (link.latency + transfer / members)
    if operation != "all_reduce":
        return one_lap
    # A tree has far fewer hops but uses links less well; NCCL takes whichever is faster.
    tree = 2 * (ceil(log2(members)) * link.latency + 1.15 * transfer)
    return min(2 * one_lap, tree)
