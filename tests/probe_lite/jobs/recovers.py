"""Rank 0 catches the timeout of a collective that rank 1 never issues, and both go on."""

import contextlib
from datetime import timedelta

import torch
import torch.distributed as dist

dist.init_process_group("gloo")
side = dist.new_group()
side.set_timeout(timedelta(seconds=0.2))
if dist.get_rank() == 0:
    with contextlib.suppress(RuntimeError):
        dist.all_reduce(torch.ones(4), group=side)
dist.all_reduce(torch.ones(4))
dist.destroy_process_group()
