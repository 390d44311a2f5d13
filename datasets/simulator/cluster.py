"""Draws the hosts of a job."""

from random import Random
from uuid import UUID

from .job import Gpu, Host

_NAME_SHAPES = (
    "gpu{n:03d}", "node-{n}", "dgx{n:02d}", "nid{n:06d}", "cn{n:04d}", "r{rack}c{slot:02d}",
    "h100-st-{n}", "ip-{dashed}", "compute-{rack}-{slot}", "lrdn{n:04d}",
)  # fmt: skip
_DOMAINS = ("", "", ".cluster.local", ".hpc.example.org")
_BUS_NUMBERS = (
    (0x18, 0x2A, 0x3A, 0x5D, 0x9A, 0xAB, 0xBA, 0xDB),
    (0x07, 0x0F, 0x47, 0x4E, 0x87, 0x90, 0xB7, 0xBD),
    (0x53, 0x64, 0x75, 0x86, 0x97, 0xA8, 0xB9, 0xCA),
)


def draw_hosts(rng: Random, ranks: int, *, several: bool, pods: bool) -> tuple[Host, ...]:
    per_host = _ranks_per_host(rng, ranks, several)
    shape = rng.choice(_NAME_SHAPES)
    pod_name = rng.choice(("llm-pretrain", "sft", "pytorchjob-a7"))
    domain = "" if pods else rng.choice(_DOMAINS)
    buses = rng.choice(_BUS_NUMBERS)
    subnet, number = rng.randrange(1, 250), rng.randrange(1, 90)
    skew = rng.choices((0.02, 1.5, 40.0), (85, 12, 3))[0]
    hosts = []
    for index, first in enumerate(range(0, ranks, per_host)):
        number += rng.choice((1, 1, 1, 2, 7))
        address = f"10.{subnet}.{number // 250}.{number % 250 + 2}"
        if pods:
            name = f"{pod_name}-worker-{index - 1}" if index else f"{pod_name}-master-0"
        else:
            rack, slot = divmod(number, 16)
            name = shape.format(n=number, rack=rack, slot=slot, dashed=address.replace(".", "-"))
        members = range(first, min(first + per_host, ranks))
        gpus = tuple(
            Gpu(i, f"0000:{buses[i]:02x}:00.0", f"GPU-{UUID(int=rng.getrandbits(128))}")
            for i in range(len(members))
        )
        hosts.append(Host(index, name, name + domain, address, rng.gauss(0, skew), gpus, members))
    return tuple(hosts)


def _ranks_per_host(rng: Random, ranks: int, several: bool) -> int:
    if ranks <= 8 and not several and rng.random() < 0.6:
        return ranks
    even = [size for size in (8, 6, 4, 3, 2) if size < ranks and ranks % size == 0]
    if not even:
        return 1 if ranks < 8 else 8
    return rng.choices(even, [size**2 for size in even])[0]
