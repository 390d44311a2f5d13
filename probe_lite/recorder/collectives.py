"""Turns calls of c10d operators into records."""

from __future__ import annotations

import contextlib
import threading
import time
import weakref
from typing import Any, Callable

from probe_lite.journal.journal import Journal
from probe_lite.journal.layout import (
    FAILED,
    NO_PEER,
    NOT_MEASURED,
    NOT_REACHED,
    ON_HOST,
    UNFINISHED,
    UNOBSERVED,
    ProbeFile,
)
from probe_lite.recorder.completion import Completions, Pending, WaitedWork, storage_of
from probe_lite.recorder.device.operations import DeviceOperations, Link, Queued
from probe_lite.recorder.groups import Group, Groups
from probe_lite.recorder.operators import Operator, tensors_in


class Call:
    __slots__ = ("entered", "file", "group", "link", "process_group", "queued", "record")

    def __init__(
        self, file: ProbeFile, record: int, entered: float, group: Group, process_group: Any
    ) -> None:
        self.file, self.record, self.entered = file, record, entered
        self.group, self.process_group = group, process_group
        self.link: Link | None = None  # None if the host carries it
        self.queued: Queued | None = None


class Collectives:
    def __init__(
        self,
        torch: Any,
        journal: Journal,
        completions: Completions,
        on_group: Callable[[], None],
        on_gpu: Callable[[int], None],
        time_gpu: Callable[[int], DeviceOperations | None],
    ) -> None:
        self._torch, self._journal, self._completions = torch, journal, completions
        self._on_group, self._on_gpu, self._time_gpu = on_group, on_gpu, time_gpu
        self.device: DeviceOperations | None = None
        self.groups = Groups(journal, torch.distributed)
        self._unbox_group = torch.distributed.ProcessGroup.unbox
        self._unbox_work = torch.distributed.Work.unbox
        self._kinds: dict[tuple[Operator, Group, Any], tuple[int, int]] = {}
        self._has_future: dict[tuple[Operator, Group], bool] = {}
        self._links: weakref.WeakKeyDictionary[Any, Link | None] = weakref.WeakKeyDictionary()
        self._batches: dict[tuple[int, int], list[Queued]] = {}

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
        if operator.has_data:
            for tensor in tensors:
                size += tensor.numel() * tensor.element_size()
        link, device = (
            self._route(operator, process_group, tensors[0]) if tensors[0].is_cuda else (None, None)
        )
        arrived = NOT_REACHED if device else NOT_MEASURED if link else ON_HOST
        self._completions.sweep(thorough=False)
        journal.last_progress = now = time.time()
        record = file.append(
            now, op, journal.step, group.position, seq, size, dtype, peer, UNFINISHED, arrived
        )
        call = Call(file, record, now, group, process_group)
        if link:
            call.link, call.queued = link, device.enter(file, record, now, link) if device else None
        return call

    def _route(
        self, operator: Operator, process_group: Any, tensor: Any
    ) -> tuple[Link | None, DeviceOperations | None]:
        """For a CUDA tensor: the link, unless gloo carries it, and what times it, if anything."""
        if process_group not in self._links:
            is_gloo = False
            with contextlib.suppress(RuntimeError):  # not every backend has a name
                is_gloo = process_group._get_backend(tensor.device).name() == "gloo"
            self._links[process_group] = None if is_gloo else Link(process_group, tensor.device)
        link = self._links[process_group]
        # A barrier's tensor is a dummy, and may be on a GPU that the rank does not train on.
        if not operator.has_data:
            return link, self.device if link else None
        index = tensor.get_device()
        if self._journal.text["gpu"] is None:
            self._on_gpu(index)
        if link and not self.device:
            self.device = self._time_gpu(index)
        is_timed = link and self.device and self.device.timeline.index == index
        return link, self.device if is_timed else None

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
        if call.queued and self.device:
            batch = self._batches.get((threading.get_ident(), id(call.process_group)))
            if batch is not None:  # nothing is launched until the batch ends
                call.queued.finish(UNOBSERVED)
                batch.append(call.queued)
            elif work is None and operator.is_async(args):
                call.queued.finish(UNOBSERVED)
            else:
                self.device.issued(call.queued, work, _output(operator, args) if work else 0)
        elif call.link and operator.has_data:
            call.file.finish(call.record, UNOBSERVED)
        elif work is None:
            call.file.finish(call.record, UNOBSERVED if operator.is_async(args) else time.time())
        elif not call.link and self._can_poll(operator, call.group, work):
            pending = Pending(call.file, call.record, call.entered, work)
            self._completions.poll(pending, operator.is_async(args))
        else:
            waited = WaitedWork(call.file, call.record, call.entered, work)
            waited.output = _output(operator, args)
            if operator.is_transfer and operator.peer_at is None:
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

    def begin_batch(self, process_group: Any) -> None:
        self._batches[threading.get_ident(), id(process_group)] = []

    def end_batch(self, process_group: Any, work: Any, failed: bool) -> None:
        batch = self._batches.pop((threading.get_ident(), id(process_group)), None)
        if batch and self.device:
            last = batch[-1]
            last.records += [queued.records[0] for queued in batch[:-1]]
            if failed:
                last.finish(time.time(), FAILED)
            else:
                self.device.issued(last, work)


def _output(operator: Operator, args: tuple[Any, ...]) -> int:
    outputs = [] if operator.is_transfer else tensors_in(args[0])
    return storage_of(outputs[0]) if outputs else 0


def _name_sender(call: Call, work: Any) -> None:
    peer = call.group.ranks[work._source_rank()]
    call.file.set_peer(call.record, peer, next(call.group.transfers["recv", peer]))
