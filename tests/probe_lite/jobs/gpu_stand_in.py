"""A GPU for a CPU build of torch: streams that queue work, events, and NCCL's way of waiting.

Collectives pass torch's real dispatcher, and so the probe's real hooks. Below those they are only
queued, and a thread for each stream plays the queue in order. Clocks run `SPEED` times too fast.
"""

import ctypes
import queue
import threading
import time
import warnings
from types import SimpleNamespace

import torch
import torch.distributed as dist
from torch._C._distributed_c10d import _create_work_from_future
from torch.testing._internal.distributed.fake_pg import FakeStore

SPEED, TRANSFER_SECONDS, DRIFT = 25, 0.05, 1 + 50e-6
driver = ctypes.CDLL("libcuda.so.1")
_real_time, _began = time.time, time.time()


def now():
    return _began + (_real_time() - _began) * SPEED


def sleep(seconds):
    time.sleep(max(seconds, 0) / SPEED)


def flag(name):
    return ctypes.c_int.in_dll(driver, name)


class Stream:
    def __init__(self, handle):
        self.cuda_stream, self._work, self._time = handle, queue.SimpleQueue(), 0
        threading.Thread(target=self._play, daemon=True).start()

    def put(self, work):
        """`work` takes the time at which it starts, and gives that at which it ends."""
        if not flag("capturing").value:
            self._work.put((now(), work))

    def wait_event(self, event):
        self.put(lambda start: max(start, event.wait()))

    def _play(self):
        while True:
            queued, work = self._work.get()
            self._time = work(max(self._time, queued))
            sleep(self._time - now())


class Event(ctypes.Structure):
    """It has no `query` or `synchronize`, since the probe must call neither."""

    _fields_ = (("is_reached", ctypes.c_int), ("seconds", ctypes.c_double))

    def __init__(self, enable_timing=True):
        self.cuda_event, self._reached = ctypes.addressof(self), threading.Event()

    def record(self, stream):
        assert not flag("capturing").value, "an event was captured"
        self.is_reached = 0
        stream.put(self._reach)
        return self

    def _reach(self, when):
        self._when, self.seconds, self.is_reached = when, (when - _began) * DRIFT + 86400, 1
        self._reached.set()
        return when

    def wait(self):
        self._reached.wait()
        return self._when


class Graph:
    def capture_begin(self):
        flag("capturing").value = 1

    def capture_end(self):
        flag("capturing").value = 0


class Fabric:
    """Shared by the ranks' processes. A collective ends a while after the last has arrived."""

    def __init__(self, context, size):
        self.size, self._barrier = size, context.Barrier(size)
        self._arrivals = context.Array("d", size)

    def meet(self, rank, arrival):
        self._arrivals[rank] = arrival
        self._barrier.wait()
        last = max(self._arrivals)
        self._barrier.wait()
        return last + TRANSFER_SECONDS


class Gpu:
    def __init__(self, rank, fabric):
        self.rank, self.index, self._fabric = rank, rank + 1, fabric
        self.stream, self._nccl = Stream(1), Stream(2)
        self.devices_set, self.synchronised, self.error = {}, 0, 0
        self.last_end = None
        time.time = now
        self._replace_cuda()
        dist.init_process_group("fake", store=FakeStore(), rank=rank, world_size=fabric.size)
        self._library = torch.library.Library("c10d", "IMPL")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # that a kernel is replaced
            self._library.impl("allreduce_", self._all_reduce, "CPU")

    def compute(self, seconds):
        self.stream.put(lambda start: start + seconds)

    def _all_reduce(self, tensors, group, op, indices, *rest):
        if not flag("capturing").value:
            self._nccl.wait_event(Event().record(self.stream))
            self._nccl.put(lambda start: self._fabric.meet(self.rank, start))
            self.last_end = Event().record(self._nccl)
        future = torch.futures.Future()
        future.set_result(tensors)  # NCCL's work owns its outputs too
        return tensors, _create_work_from_future(future).boxed()

    def wait_for_nccl(self):
        self.stream.wait_event(self.last_end)

    def _replace_cuda(self):
        def set_device(index):
            self.devices_set[threading.current_thread().name] = index

        def synchronize(*_):
            self.synchronised += 1

        cuda = torch.cuda
        cuda.Event, cuda.CUDAGraph, cuda.set_device = Event, Graph, set_device
        cuda.current_stream = {self.index: self.stream}.__getitem__
        cuda.get_device_properties = {self.index: SimpleNamespace()}.__getitem__
        cuda.synchronize = synchronize
        torch.Tensor.is_cuda = property(lambda _: True)
        torch.Tensor.get_device = lambda _: self.index
        dist.Work.wait = lambda work: self.wait_for_nccl()
        # A blocking batch runs on the current stream, and returns no work.
        dist.ProcessGroup._start_coalescing = lambda *_: None
        dist.ProcessGroup._end_coalescing = lambda *_: self.wait_for_nccl()
        torch._C._distributed_c10d.Backend.get_error = lambda _: self.error
