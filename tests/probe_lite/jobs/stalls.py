"""Rank 0 times out on rank 1 in three ways, then waits for it for ever. No probe_lite in here."""

import contextlib
import os
import time
from datetime import timedelta

import torch
import torch.distributed as dist

dist.init_process_group("gloo")
groups = [dist.new_group() for _ in range(3)]
x = torch.ones(4)
if os.fork() == 0:  # like a data loader's worker
    os._exit(0)
os.wait()


def load_batch():
    time.sleep(120)


dist.barrier()
if dist.get_rank() == 1:
    load_batch()
for group in groups:
    group.set_timeout(timedelta(seconds=0.2))
with contextlib.suppress(RuntimeError):
    dist.all_reduce(x, group=groups[0])
with contextlib.suppress(RuntimeError):
    dist.all_reduce(x, group=groups[1], async_op=True).get_future().wait()
with contextlib.suppress(RuntimeError):
    dist.irecv(x, 1, group=groups[2]).wait(timedelta(seconds=0.2))
never_waited = dist.irecv(torch.ones(1), 1)
dist.all_reduce(x)
