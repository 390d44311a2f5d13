"""A torchrun job, run by path, in which one rank gets stuck long before any timeout."""

import sys
import time
from datetime import datetime, timedelta

import torch
import torch.distributed as dist

import probe_lite

STEP_SECONDS = 1.0


def load_batch(is_stuck: bool) -> torch.Tensor:
    time.sleep(3600 if is_stuck else STEP_SECONDS)
    return torch.ones(1024)


def main(stuck_rank: int, onset: int) -> None:
    dist.init_process_group("gloo", timeout=timedelta(minutes=30))
    for step in range(2 * onset):
        dist.all_reduce(load_batch((dist.get_rank(), step) == (stuck_rank, onset)))
        probe_lite.step()
        if dist.get_rank() == 0:
            now = datetime.now().isoformat(" ", "milliseconds")
            print(f"{now} step {step} loss {2 / (step + 1):.4f}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
