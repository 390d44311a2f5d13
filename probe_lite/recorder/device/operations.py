"""Arrival and finish of operations that are queued on a GPU.

The arrival is an event before the operation. A blocking operation runs on the current stream, so an
event behind it is its finish. An asynchronous one runs on NCCL's own stream, out of reach, and its
finish shows only where the job makes a stream wait for it. No work or tensor is held: a work owns
its outputs, whose memory the allocator could then not use again while the host runs ahead.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import weakref
from collections.abc import Hashable
from typing import Any

from probe_lite.journal.layout import (
    AT_LATEST,
    FAILED,
    NOT_MEASURED,
    UNFINISHED,
    UNOBSERVED,
    ProbeFile,
)
from probe_lite.recorder.device.timeline import Stamp, Timeline

_MAX_UNWAITED = 4096
_HELD_SECONDS = 20e-6  # two events with nothing between them are a few microseconds apart
_CLOSE_SECONDS = 1e-3


class Link:
    """What a process group's backend can say of failure. An aborted kernel ends like any other."""

    def __init__(self, process_group: Any, device: Any) -> None:
        self._group, self._device = weakref.ref(process_group), device
        self._timeout = float("inf")
        with contextlib.suppress(AttributeError, RuntimeError):
            self._timeout = process_group._get_backend(device).options._timeout.total_seconds()

    def has_failed(self, seconds_since_call: float) -> bool:
        group = self._group()
        with contextlib.suppress(AttributeError, RuntimeError):  # it is gone, or an older torch
            if group is not None and int(group._get_backend(self._device).get_error()):
                return True
        return seconds_since_call >= self._timeout


class Queued:
    """Records that end together: one, or a coalesced batch."""

    def __init__(self, file: ProbeFile, record: int, entered: float, link: Link) -> None:
        self.file, self.records, self.entered, self.link = file, [record], entered, link
        self.arrived = 0.0
        self.is_waited = False

    def arrive(self, stamp: Stamp) -> None:
        self.arrived = stamp.when
        self.file.arrive(self.records[0], stamp.when)

    def finish(self, when: float, flags: int = 0) -> None:
        for record in self.records:
            self.file.finish(record, when, flags)

    def end_at(self, when: float, is_exact: bool) -> None:
        is_exact = is_exact or when - self.arrived < _CLOSE_SECONDS
        failed = FAILED if self.link.has_failed(when - self.entered) else 0
        self.finish(when, failed | (0 if is_exact else AT_LATEST))


class DeviceOperations:
    def __init__(self, torch: Any, timeline: Timeline) -> None:
        self.timeline = timeline
        self._backward_id = torch._C._current_graph_task_id
        self._after_backward = torch.autograd.Variable._execution_engine.queue_callback
        self._unwaited: dict[Hashable, Queued] = {}
        self._backwards: dict[int, list[Queued]] = {}

    def enter(self, file: ProbeFile, record: int, entered: float, link: Link) -> Queued | None:
        queued = Queued(file, record, entered, link)
        if self.timeline.stamp(queued.arrive):
            return queued
        file.arrive(record, NOT_MEASURED)
        return None

    def issued(self, queued: Queued, work: Any, output: int = 0) -> None:
        """`output` is the result's storage, by which a functional collective waits."""
        if work is None:
            self.resumed([queued], None)
            return
        queued.finish(UNOBSERVED)  # until someone waits, "unfinished" would claim too much
        for key in (_address(work), ("output", output)) if output else (_address(work),):
            self._unwaited.pop(key, None)
            self._unwaited[key] = queued
        _trim(self._unwaited)
        backward = self._backward_id()
        if backward >= 0:
            if backward not in self._backwards:
                self._backwards[backward] = []
                self._after_backward(functools.partial(self._backward_ends, backward))
                _trim(self._backwards)
            self._backwards[backward].append(queued)

    def take(self, work: Any) -> Queued | None:
        """The operation that a `wait` on this work is for, if it is the first wait."""
        return self._take(_address(work))

    def take_by_output(self, output: int) -> Queued | None:
        return self._take(("output", output))

    def _take(self, key: Hashable) -> Queued | None:
        queued = self._unwaited.pop(key, None)
        if queued is None or queued.is_waited:
            return None
        queued.is_waited = True
        queued.finish(UNFINISHED)
        return queued

    def resumed(
        self, awaited: list[Queued], before: Stamp | None, is_assumed: bool = False
    ) -> None:
        """The current stream has been told to wait for these, since the event `before`."""

        def report(after: Stamp) -> None:
            # A stream that was not held up came late, and only the last operation can have held it.
            was_held = before is None or after.reading - before.reading > _HELD_SECONDS
            for queued in awaited:
                if is_assumed and queued.is_waited:  # the job waits for it elsewhere after all
                    continue
                queued.end_at(after.when, was_held and queued is awaited[-1])

        for queued in awaited:
            queued.finish(UNFINISHED)
        if not self.timeline.stamp(report):
            for queued in awaited:
                queued.finish(UNOBSERVED)

    def _backward_ends(self, backward: int) -> None:
        """DDP waits in C++, in a callback of its own that runs between this one and the next."""
        with contextlib.suppress(Exception):  # it would be raised from the job's backward()
            issued = self._backwards.pop(backward, [])
            if awaited := [queued for queued in issued if not queued.is_waited]:
                before = self.timeline.stamp()
                self._after_backward(functools.partial(self._backward_ended, awaited, before))

    def _backward_ended(self, awaited: list[Queued], before: Stamp | None) -> None:
        with contextlib.suppress(Exception):
            self.resumed([each for each in awaited if not each.is_waited], before, is_assumed=True)


def _address(work: Any) -> int:
    """The C++ work's, which pybind11 keeps first in each of the wrappers that it makes for it."""
    return ctypes.c_size_t.from_address(id(work) + object.__basicsize__).value


def _trim(table: dict[Any, Any]) -> None:
    if len(table) > _MAX_UNWAITED:
        for key in list(table)[: _MAX_UNWAITED // 2]:
            table.pop(key, None)
