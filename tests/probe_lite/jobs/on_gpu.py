"""One rank on the last GPU: collectives behind a long kernel, and one in a CUDA graph."""

import torch
import torch.distributed as dist

import probe_lite

index = torch.cuda.device_count() - 1
torch.cuda.set_device(index)
dist.init_process_group("nccl")
x = torch.ones(1 << 20, device="cuda")
dist.all_reduce(x)
torch.cuda.synchronize()
before = torch.cuda.memory_allocated()
with probe_lite.phase("behind"):
    torch.cuda._sleep(2_000_000_000)  # cycles, so about a second
    dist.all_reduce(x)
    dist.all_reduce(torch.ones_like(x), async_op=True).wait()
assert torch.cuda.memory_allocated() == before, "a tensor was kept alive"
assert not torch.cuda.current_stream().query(), "the stream was synchronised"
graph = torch.cuda.CUDAGraph()
with probe_lite.phase("captured"), torch.cuda.graph(graph):
    dist.all_reduce(x.add_(1))
graph.replay()
torch.cuda.synchronize()
assert index == 0 or not torch._C._cuda_hasPrimaryContext(0), "a context was made on GPU 0"
del graph
dist.destroy_process_group()
