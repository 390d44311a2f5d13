"""The timed work, on a GPU with NCCL or on the CPU with gloo."""

from __future__ import annotations

import os
import re
import time
from datetime import timedelta
from typing import Any

from probe_lite.collect.tools import run_tool

FEWEST, MOST = 3, 50  # samples of each measurement, whatever the time allowed
WARM_UP = 2  # the first calls pay for connections and kernel selection
_LISTING_SECONDS = 10


def index_on_host(uuid: str | None) -> int | None:
    """The GPU's index in nvidia-smi, which CUDA_VISIBLE_DEVICES makes differ from CUDA's."""
    if not uuid:
        return None
    listing = run_tool(["nvidia-smi", "-L"], time.monotonic() + _LISTING_SECONDS)[1]
    found = re.search(rf"(?m)^GPU (\d+): .*{re.escape(uuid)}", listing.decode(errors="replace"))
    return int(found[1]) if found else None


class Device:
    def __init__(self) -> None:
        import torch

        self.cuda = torch.cuda.is_available()
        self.backend = "NCCL" if self.cuda else "Gloo"
        self.index = int(os.environ.get("LOCAL_RANK", "0"))
        self.device = torch.device("cuda", self.index) if self.cuda else torch.device("cpu")
        # Large enough that bandwidth, not latency, sets the time.
        self.message_bytes = (64 if self.cuda else 4) << 20
        if self.cuda:
            torch.cuda.set_device(self.device)

    def describe(self) -> dict[str, Any]:
        import torch

        if not self.cuda:
            return {"gpu": None, "model": "cpu"}
        card: Any = torch.cuda.get_device_properties(self.index)
        uuid = f"GPU-{card.uuid}" if hasattr(card, "uuid") else None  # older torch has neither
        bus_id = None
        if hasattr(card, "pci_bus_id"):
            bus_id = f"{card.pci_domain_id:04x}:{card.pci_bus_id:02x}:{card.pci_device_id:02x}.0"
        gpu = {"index": index_on_host(uuid), "uuid": uuid, "bus_id": bus_id}
        return {"gpu": gpu, "model": card.name}

    def _now(self) -> float:
        """The time once everything queued on this thread's stream is done."""
        import torch

        if self.cuda:
            torch.cuda.current_stream(self.device).synchronize()
        return time.perf_counter()

    def time_matmul(self, budget: float) -> list[float]:
        import torch

        size, dtype, repeats = (8192, torch.float16, 10) if self.cuda else (512, torch.float32, 2)
        matrix = torch.randn(size, size, dtype=dtype, device=self.device)
        product = torch.empty_like(matrix)
        seconds: list[float] = []
        # No cap on the work: a GPU throttles only once it has warmed up.
        deadline = self._now() + budget
        while len(seconds) < WARM_UP + FEWEST or self._now() < deadline:
            began = self._now()
            for _ in range(repeats):
                torch.mm(matrix, matrix, out=product)
            seconds.append((self._now() - began) / repeats)
        return seconds[WARM_UP:][-MOST:]

    def time_pair(
        self, store: Any, side: int, budget: float, timeout: float, seconds: list[float]
    ) -> None:
        """Append to `seconds` as it goes, so that a hang keeps the earlier samples."""
        import torch

        if self.cuda:
            torch.cuda.set_device(self.device)  # each thread has its own current device
            # An earlier pair that hung still blocks the stream that it used.
            torch.cuda.set_stream(torch.cuda.Stream(self.device))  # type: ignore[no-untyped-call]
        # A backend of the pair's own: `new_group` would need every rank, the broken one included.
        backend = getattr(torch.distributed, f"ProcessGroup{self.backend}")
        group = backend(store, side, 2, timedelta(seconds=timeout))
        message = torch.empty(self.message_bytes // 4, dtype=torch.float32, device=self.device)
        deadline = self._now() + budget
        for call in range(WARM_UP + MOST):
            # Both ends must stop together, so they vote. That also lines up their starts.
            enough = call >= WARM_UP + FEWEST and self._now() > deadline
            message.fill_(1)
            vote = torch.tensor([float(enough)], device=self.device)
            group.allreduce([vote]).wait()
            if vote.item():
                break
            began = self._now()
            group.allreduce([message]).wait()
            took = self._now() - began
            if not bool((message == 2).all()):
                raise RuntimeError("all_reduce returned a wrong sum")
            if call >= WARM_UP:
                seconds.append(took)
        if self.cuda and hasattr(group, "shutdown"):
            group.shutdown()
