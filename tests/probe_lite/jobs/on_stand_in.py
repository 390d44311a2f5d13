"""Usage: on_stand_in.py OUT. Runs each scenario on stand-in GPUs, into a folder of its name."""

import json
import multiprocessing
import os
import sys
import time
from collections import deque
from pathlib import Path

import torch
import torch.distributed as dist
from gpu_stand_in import Event, Fabric, Gpu, flag, sleep
from torch.multiprocessing.reductions import StorageWeakRef

import probe_lite
from probe_lite import api, reader

STEPS, ONSET, LAYERS, LAYER_SECONDS, STEPS_AHEAD, CULPRIT = 40, 15, 3, 0.3, 6, 2


def blocking_step(gpu, costs):
    for cost in costs:
        gpu.compute(cost)
        dist.all_reduce(torch.ones(256))


def overlapped_step(gpu, costs):
    """As DDP does it: buckets go out during backward, and its last callback waits for them all."""

    def reduce(layer):
        gpu.compute(costs[layer])
        dist.all_reduce(torch.ones(256 + layer), async_op=True)
        if layer == LAYERS - 1:
            torch.autograd.Variable._execution_engine.queue_callback(gpu.wait_for_nccl)

    x = torch.ones(1, requires_grad=True)
    for layer in reversed(range(LAYERS)):
        x = x * 2
        x.register_hook(lambda _, layer=layer: reduce(layer))
    x.backward()


def train(gpu, step, fault):
    ends = deque()
    for number in range(STEPS):
        costs = [LAYER_SECONDS] * LAYERS
        if gpu.rank == CULPRIT and number >= ONSET:
            if fault == "slow":
                costs = [1.5 * cost for cost in costs]
            elif fault == "stuck":
                costs[-1] = 1e6
        step(gpu, costs)
        probe_lite.step()
        ends.append(Event().record(gpu.stream))
        if fault == "stuck" and number == ONSET + STEPS_AHEAD - 1:
            sleep(40)
            os._exit(0)
        if len(ends) > STEPS_AHEAD:
            ends.popleft().wait()
    ends[-1].wait()


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def manners(gpu, out):
    """One rank does what could go wrong, each in a phase, and writes down what it saw."""
    seen, x = {}, torch.ones(4)

    def drain():
        Event().record(gpu.stream).wait()
        until(lambda: all(each.finished for each in read(out).records if each.group))

    with probe_lite.phase("queued"):
        gpu.compute(10)
        tensors = [torch.ones(4) for _ in range(3)]
        storages = [StorageWeakRef(tensor.untyped_storage()) for tensor in tensors]
        dist.all_reduce(tensors.pop())
        dist.all_reduce(tensors.pop(), async_op=True).wait()
        dist.all_reduce(tensors.pop(), async_op=True)
        seen["tensors alive"] = sum(not storage.expired() for storage in storages)
    drain()
    with probe_lite.phase("hidden"):
        work = dist.all_reduce(x, async_op=True)
        gpu.compute(5)
        work.wait()
    with probe_lite.phase("functional"):
        result = torch.ops._c10d_functional.all_reduce(x, "sum", dist.group.WORLD.group_name)
        torch.ops._c10d_functional.wait_tensor(result)
    with probe_lite.phase("batch"):
        dist.group.WORLD._start_coalescing(x.device)
        dist.all_reduce(x, async_op=True)
        dist.all_reduce(x, async_op=True)
        dist.group.WORLD._end_coalescing(x.device)
    with probe_lite.phase("captured"):
        graph = torch.cuda.CUDAGraph()
        graph.capture_begin()
        dist.all_reduce(x)
        probe_lite.step()
        time.sleep(0.2)
        graph.capture_end()
    seen["queries in capture"] = flag("queries_in_capture").value
    drain()
    with probe_lite.phase("locked"):
        flag("locked").value = 1
        dist.all_reduce(x)
        until(lambda: flag("blocked_queries").value)
        dist.all_reduce(x)
        began = time.time()
        until(lambda: read(out).heartbeat > began + 15)
        (out.parent / "locked.probe").write_bytes(next(out.glob("*.probe")).read_bytes())
        flag("locked").value = 0
    drain()
    with probe_lite.phase("aborted"):
        gpu.error = 2
        dist.all_reduce(x)
    drain()
    seen |= {"devices": gpu.devices_set, "synchronised": gpu.synchronised}
    (out.parent / "seen.json").write_text(json.dumps(seen))


def read(folder):
    return reader.read(next(folder.glob("*.probe")))


def rank_main(rank, fabric, out, scenario):
    os.environ.update(PROBE_LITE_HOST=f"node{rank}", PROBE_LITE_STALL="1000")
    gpu = Gpu(rank, fabric)
    probe = api.switch_on(out, requested=True)
    scenario(gpu)
    probe.stop()  # multiprocessing runs no exit handler


def run(out, size, scenario):
    context = multiprocessing.get_context("fork")
    fabric = Fabric(context, size)
    ranks = [
        context.Process(target=rank_main, args=(rank, fabric, out, scenario), daemon=True)
        for rank in range(size)
    ]
    for rank in ranks:
        rank.start()
    for rank in ranks:
        rank.join(60)
        assert rank.exitcode == 0, out


if __name__ == "__main__":
    root = Path(sys.argv[1])
    run(root / "manners", 1, lambda gpu: manners(gpu, root / "manners"))
    for style, step in (("blocking", blocking_step), ("overlapped", overlapped_step)):
        for fault in ("healthy", "slow", "stuck"):
            run(root / f"{style}-{fault}", 4, lambda gpu, s=step, f=fault: train(gpu, s, f))
