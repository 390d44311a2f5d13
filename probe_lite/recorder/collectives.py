"""Turns calls of c10d operators into records."""

from __future__ import annotations

import contextlib
import threading
import time
from typing import Any, Callable, NamedTuple

from probe_lite.journal.journal import Journal
from probe_lite.journal.layout import NO_PEER, UNFINISHED, UNOBSERVED, ProbeFile
from probe_lite.recorder.completion import (
    Completions,
    DeviceEvent,
    DeviceWork,
    HostWork,
    WaitedWork,
    storage_of,
)
from probe_lite.recorder.groups import Group, Groups
from probe_lite.recorder.operators import Operator, tensors_in


class Call(NamedTuple):
    file: ProbeFile
    record: int
    entered: float
    group: Group
    process_group: Any
    tensor: Any


class Collectives:
    def __init__(
        self,
        torch: Any,
        journal: Journal,
        completions: Completions,
        on_group: Callable[[], None],
        on_gpu: Callable[[int], None],
    ) -> None:
        self._torch, self._journal, self._completions = torch, journal, completions
        self._on_group, self._on_gpu = on_group, on_gpu
        self.groups = Groups(journal, torch.distributed)
        self._unbox_group = torch.distributed.ProcessGroup.unbox
        self._unbox_work = torch.distributed.Work.unbox
        self._kinds: dict[tuple[Operator, Group, Any], tuple[int, int]] = {}
        self._has_future: dict[tuple[Operator, Group], bool] = {}
        self._device_timeouts: dict[Group, float | None] = {}
        self._batches: dict[tuple[int, int], list[Call]] = {}

    def enter(self, operator: Operator, args: tuple[Any, ...]) -> Call | None:
        journal = self._journal
        process_group = self._unbox_group(args[operator.group_at])
        group, tensors = self.groups.of(process_group), operator.inputs(args)
        kind = (operator, group, tensors[0].dtype)
        op, dtype = self._kinds.get(kind) or self._introduce(*kind)
        file = journal.file
        if file is None:
            return None
        peer, size = NO_PEER, 0
        if operator.is_transfer:
            if operator.peer_at is not None:
                peer = group.ranks[args[operator.peer_at]]
            seq = next(group.transfers[operator.name, peer])
        else:
            seq = next(group.collectives)
        # A barrier's tensor is a dummy, and may be on a GPU that the rank does not train on.
        if operator.has_data:
            for tensor in tensors:
                size += tensor.numel() * tensor.element_size()
            if journal.text["gpu"] is None and tensors[0].is_cuda:
                self._on_gpu(tensors[0].device.index)
        self._completions.sweep(thorough=False)
        journal.last_progress = now = time.time()
        record = file.append(now, op, journal.step, group.position, seq, size, dtype, peer)
        return Call(file, record, now, group, process_group, tensors[0])

    def _introduce(self, operator: Operator, group: Group, dtype: Any) -> tuple[int, int]:
        self._on_group()
        name = str(dtype).removeprefix("torch.") if operator.has_data else ""
        positions = self._kinds[operator, group, dtype] = (
            self._journal.position("ops", operator.name),
            self._journal.position("dtypes", name),
        )
        return positions

    def issued(self, call: Call, operator: Operator, args: tuple[Any, ...], result: Any) -> None:
        """Arrange for the finish time of an operator that has returned."""
        if result is None:  # monitored_barrier, which blocks
            call.file.finish(call.record, time.time())
            return
        work = self._unbox_work(result[-1] if isinstance(result, tuple) else result)
        timeout = self._device_timeout(call) if call.tensor.is_cuda else None
        if timeout is not None:
            self._issued_on_device(call, work, operator.is_async(args))
        elif work is None:
            call.file.finish(call.record, UNOBSERVED if operator.is_async(args) else time.time())
        elif self._can_poll(operator, call.group, work):
            # A blocking call is about to wait, which gives the time without waking the watcher.
            pending = HostWork(call.file, [call.record], call.entered, work)
            self._completions.poll(pending, promptly=operator.is_async(args))
        else:
            waited = WaitedWork(call.file, [call.record], call.entered, work)
            if not operator.is_transfer:
                waited.output = storage_of(tensors_in(args[0])[0])
            elif operator.peer_at is None:
                waited.on_success = lambda: _name_sender(call, work)
            self._completions.await_wait(waited)

    def _can_poll(self, operator: Operator, group: Group, work: Any) -> bool:
        known = self._has_future.get((operator, group))
        if known is None:
            known = False
            if not operator.is_transfer:
                with contextlib.suppress(RuntimeError):
                    known = work.get_future() is not None
            self._has_future[operator, group] = known
        return known

    def _device_timeout(self, call: Call) -> float | None:
        """The group's timeout for CUDA tensors; None if gloo carries them, on the host."""
        if call.group not in self._device_timeouts:
            backend = call.process_group._get_backend(call.tensor.device)
            timeout = float("inf")
            with contextlib.suppress(AttributeError):
                timeout = backend.options._timeout.total_seconds()
            self._device_timeouts[call.group] = None if backend.name() == "gloo" else timeout
        return self._device_timeouts[call.group]

    def _issued_on_device(self, call: Call, work: Any, is_async: bool) -> None:
        batch = self._batches.get((threading.get_ident(), id(call.process_group)))
        if batch is not None:  # nothing is launched until the batch ends
            call.file.finish(call.record, UNOBSERVED)
            batch.append(call)
        else:
            self._poll_device([call], work, is_async)

    def _poll_device(self, calls: list[Call], work: Any, is_async: bool) -> None:
        cuda, first = self._torch.cuda, calls[0]
        records = [call.record for call in calls]
        pending = DeviceWork(first.file, records, first.entered, work)
        if cuda.is_current_stream_capturing() or (work is None and is_async):
            pending.finish(UNOBSERVED)
            return
        if work is None:  # a blocking call runs on the current stream and returns no work
            event = cuda.Event()
            event.record(cuda.current_stream(first.tensor.device))
            pending = DeviceEvent(first.file, records, first.entered, event)
        pending.timeout = self._device_timeouts[first.group] or pending.timeout
        pending.finish(UNFINISHED)
        self._completions.poll(pending)

    def begin_batch(self, process_group: Any) -> None:
        self._batches[threading.get_ident(), id(process_group)] = []

    def end_batch(self, process_group: Any, work: Any) -> None:
        calls = self._batches.pop((threading.get_ident(), id(process_group)), None)
        if calls:
            self._poll_device(calls, work, is_async=True)


def _name_sender(call: Call, work: Any) -> None:
    peer = call.group.ranks[work._source_rank()]
    call.file.set_peer(call.record, peer, next(call.group.transfers["recv", peer]))
