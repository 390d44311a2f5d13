"""Trains in every way that the probe must see, each in a phase, and prints a hash of the weights."""

import hashlib
import os
import sys

import torch
import torch.distributed as dist
import torch.distributed._functional_collectives as functional
from torch.distributed.fsdp import fully_shard
from torch.nn.parallel import DistributedDataParallel

import probe_lite

backend = sys.argv[1]
device = torch.device("cpu")
if backend == "nccl":
    device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
    torch.cuda.set_device(device)
dist.init_process_group(backend)
rank, size = dist.get_rank(), dist.get_world_size()
side = dist.new_group([size - 1])
digest = hashlib.sha256()


def network():
    torch.manual_seed(0)
    layers = torch.nn.Linear(8, 8), torch.nn.Tanh(), torch.nn.Linear(8, 2)
    return torch.nn.Sequential(*layers).to(device)


def keep(tensor):
    local = tensor.to_local() if hasattr(tensor, "to_local") else tensor
    digest.update(repr(local.tolist()).encode())


def train(model):
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    torch.manual_seed(rank)
    for _ in range(3):
        optimizer.zero_grad()
        model(torch.randn(4, 8, device=device)).square().sum().backward()
        optimizer.step()
        probe_lite.step()
    for parameter in model.parameters():
        keep(parameter)


@torch.compile(backend="aot_eager", fullgraph=True)
def whole_graph(x):
    with probe_lite.phase("traced"):
        return functional.all_reduce(x * 2, "sum", dist.group.WORLD) + 1


with probe_lite.phase("ddp"):
    train(DistributedDataParallel(network()))
with probe_lite.phase("fsdp"):
    train(fully_shard(network(), mesh=dist.init_device_mesh(device.type, (size,))))
with probe_lite.phase("compiled"):
    train(torch.compile(DistributedDataParallel(network()), backend="aot_eager"))
x = torch.full((4,), rank + 1.0, device=device)
with probe_lite.phase("whole graph"):
    keep(whole_graph(x))
with probe_lite.phase("functional"):
    keep(functional.reduce_scatter_tensor(x, "sum", 0, dist.group.WORLD) + 0)
with probe_lite.phase("plain"):
    dist.all_to_all_single(torch.empty_like(x), x)
    dist.scatter(x, [x + 1] * size if rank == 0 else None, src=0)
    dist.reduce_scatter(x, [x + 1] * size)
    dist.all_reduce(x.long(), async_op=True).wait()
    dist.barrier()
if size == 2:
    with probe_lite.phase("transfers"):
        if rank == 0:
            dist.send(x, 1)
            dist.send(x, 1)
        else:
            dist.recv(x, 0)
            dist.recv(x, None if backend == "gloo" else 0)
        both = [dist.P2POp(dist.isend, x + 1, 1 - rank), dist.P2POp(dist.irecv, x, 1 - rank)]
        for work in dist.batch_isend_irecv(both):
            work.wait()
if rank == size - 1:
    with probe_lite.phase("side"):
        dist.all_reduce(x, group=side)
keep(x)
sys.stdout.write(f"weights {rank} {digest.hexdigest()}\n")
dist.barrier()
dist.destroy_process_group()
