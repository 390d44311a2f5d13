"""Runs the pairs by the clock, so that one dead rank or link costs only its own pairs."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from probe_lite.check.measure import Device
from probe_lite.check.pairing import schedule

UNFINISHED = "did not finish"


def run_rounds(
    device: Device, report: dict[str, Any], save: Callable[[], None], budget: float, timeout: float
) -> None:
    import torch

    dist: Any = torch.distributed  # its type hints leave out the stores
    rank, size = report["rank"], report["world_size"]
    # Ranks may start minutes apart, which says nothing about their links.
    shared, _, _ = next(dist.rendezvous("env://", timeout=timedelta(seconds=max(timeout, 300))))
    store = dist.PrefixStore("probe_lite.check", shared)
    store.set(f"host/{rank}", report["host"])
    rounds = schedule([store.get(f"host/{other}").decode() for other in range(size)])
    store.set_timeout(timedelta(seconds=timeout))
    share = budget / len(rounds)
    # Each round has two slots, to meet and to measure. Nobody waits for a slot to end, but a
    # rank held up by a dead peer is still in time for its next one.
    start, slot = time.monotonic(), share + timeout
    for number, pairs in enumerate(rounds):
        if rank not in pairs:
            continue
        peer = pairs[rank]
        pair = {"peer": peer, "bytes": device.message_bytes, "seconds": [], "error": UNFINISHED}
        report["pairs"].append(pair)
        save()  # names the peer even if this process is killed
        private = dist.PrefixStore(f"pair/{min(rank, peer)}/{max(rank, peer)}", store)
        meet_by = start + (2 * number + 1) * slot
        pair.update(_run_pair(device, private, int(rank > peer), meet_by, share, timeout))
        save()
    # The store may live in rank 0, and torchrun kills every rank once one exits with an error.
    end = start + 2 * len(rounds) * slot
    _attempt(lambda: _meet(store, "done", size, end), end)


def _run_pair(
    device: Device, store: Any, side: int, meet_by: float, share: float, timeout: float
) -> dict[str, Any]:
    seconds: list[float] = []

    def meet() -> None:
        store.set(f"backend/{side}", device.backend)
        _meet(store, "here", 2, meet_by)
        if store.get(f"backend/{1 - side}").decode() != device.backend:
            lacking = "the peer" if device.backend == "NCCL" else "this rank"
            raise RuntimeError(f"{lacking} cannot use a GPU, and the other can; see its driver")

    error = _attempt(meet, meet_by + 1)
    if error is None:
        deadline = time.monotonic() + share + timeout
        error = _attempt(lambda: device.time_pair(store, side, share, timeout, seconds), deadline)
    return {"seconds": list(seconds), "error": error}


def _meet(store: Any, key: str, count: int, deadline: float) -> None:
    arrived, pause = store.add(key, 1), 0.01
    while arrived < count:
        if time.monotonic() > deadline:
            raise TimeoutError("the peer did not arrive")
        time.sleep(pause)
        arrived, pause = store.add(key, 0), min(2 * pause, 0.5)


def _attempt(work: Callable[[], None], deadline: float) -> str | None:
    """What went wrong, if anything. In a thread, because NCCL's set-up heeds no timeout."""
    outcome: list[str | None] = [UNFINISHED]

    def run() -> None:
        try:
            work()
            outcome[0] = None
        except Exception as error:
            outcome[0] = f"{type(error).__name__}: {error}".splitlines()[0]

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(max(0, deadline - time.monotonic()))
    return outcome[0]
