"""Puts events into a GPU's streams, and tells when the GPU reached each.

The job's threads only record events. One thread of the probe's asks about them, so a query that
blocks holds up nothing else. An event carries the GPU's own time, so it may be asked late.
"""

from __future__ import annotations

import threading
import time
from collections import defaultdict, deque
from typing import Any, Callable

from probe_lite.journal.layout import ProbeFile
from probe_lite.recorder.device.driver import Driver

_BUSY_POLL, _IDLE_POLL = 0.01, 0.05
_MAX_EVENTS = 1 << 14
_ANCHOR_SECONDS = 1.0  # the driver gives milliseconds in a float32, which blurs long spans
_PAUSE_PATIENCE = 1.0


class Stamp:
    """One recording of an event. `when` is in epoch seconds, and 0 until the GPU has reached it."""

    __slots__ = ("event", "handle", "queued", "reading", "report", "when")

    def __init__(self, event: Any, report: Callable[[Stamp], None] | None) -> None:
        self.event, self.report = event, report
        self.handle = 0
        self.queued = time.time()
        self.reading = self.when = 0.0  # the reading is on the GPU's clock


class Timeline:
    def __init__(self, torch: Any, index: int, file: ProbeFile) -> None:
        self.index, self._cuda, self._file = index, torch.cuda, file
        self._driver = Driver(torch)
        self._queues: defaultdict[int, deque[Stamp]] = defaultdict(deque)  # by stream
        # Events are used again and never destroyed, since destroying one can block too.
        self._spare: list[Any] = []
        self._made = 0
        self._anchor: Stamp | None = None
        self._offset = float("inf")  # from the GPU's clock to the host's
        self._polling = threading.Lock()
        self._paused = False

    def stamp(self, report: Callable[[Stamp], None] | None = None) -> Stamp | None:
        """Record an event on the current stream. None during a capture, or if too many wait."""
        stream = self._cuda.current_stream(self.index)
        if self._driver.is_capturing(stream.cuda_stream):
            return None
        try:
            event = self._spare.pop()
        except IndexError:
            if self._made >= _MAX_EVENTS:
                return None
            self._made += 1
            event = self._cuda.Event(enable_timing=True)
        stamp = Stamp(event, report)
        event.record(stream)
        stamp.handle = event.cuda_event
        self._queues[stream.cuda_stream].append(stamp)
        return stamp

    def pause(self) -> None:
        """Stop asking, and let a query that is under way return."""
        self._paused = True
        if self._polling.acquire(timeout=_PAUSE_PATIENCE):
            self._polling.release()

    def resume(self) -> None:
        self._paused = False

    def follow(self, stopped: threading.Event) -> None:
        """The polling thread's whole life."""
        self._cuda.set_device(
            self.index
        )  # a new thread is on GPU 0, and would make a context there
        self._driver.allow_queries_during_capture()
        while not stopped.wait(_BUSY_POLL if any(self._queues.copy().values()) else _IDLE_POLL):
            self._poll()
        self._poll()

    def _poll(self) -> None:
        began, reached = time.time(), []
        with self._polling:
            for queue in self._queues.copy().values():
                while queue and not self._paused and self._driver.is_reached(queue[0].handle):
                    reached.append(self._read(queue.popleft()))
        for stamp in sorted(reached, key=lambda each: each.reading):
            stamp.when = stamp.reading + self._offset
            if stamp.report:
                stamp.report(stamp)
            stamp.report = None
        if not self._paused:
            self._file.note_poll(began)

    def _read(self, stamp: Stamp) -> Stamp:
        anchor, spent = self._anchor, None
        if anchor:
            elapsed = self._driver.seconds_between(anchor.handle, stamp.handle)
            stamp.reading = anchor.reading + elapsed
            spent = anchor if elapsed > _ANCHOR_SECONDS else stamp
        if spent is not stamp:
            self._anchor = stamp
        if spent:
            self._spare.append(spent.event)
        # The GPU reached it after it was queued and before now. Holding the offset between these
        # bounds aligns the two clocks, and follows their drift, with no synchronisation.
        earliest, latest = stamp.queued - stamp.reading, time.time() - stamp.reading
        self._offset = min(max(self._offset, earliest), latest)
        return stamp
