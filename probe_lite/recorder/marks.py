"""Step boundaries and named phases."""

from __future__ import annotations

import time
from typing import Callable

from probe_lite.journal.journal import Journal
from probe_lite.journal.layout import FAILED, NOT_MEASURED, NOT_REACHED
from probe_lite.recorder.device.timeline import Timeline

_MAX_PHASES = 200  # names share 256 positions with the operations


class Marks:
    def __init__(self, journal: Journal, before_mark: Callable[[], None]) -> None:
        self._journal, self._before_mark = journal, before_mark
        self.timeline: Timeline | None = None
        self._step_began = time.time()
        self._last_step = 0
        self._manual = False
        self._leader: int | None = None
        self._followers: set[int] = set()
        self._phases: set[str] = set()

    def manual_step(self) -> None:
        first, self._manual = not self._manual, True
        file = self._journal.file
        if first and self._last_step and file:
            # The optimizer's hook has counted this step already; only its end moves.
            self._step_began = time.time()
            file.finish(self._last_step, self._step_began)
            self._stamp_step()
        else:
            self._end_step()

    def optimizer_step(self, optimizer: int) -> None:
        """Count the steps of one optimizer. Another takes over if it steps twice without it."""
        if self._manual:
            return
        if self._leader in (None, optimizer) or optimizer in self._followers:
            self._leader = optimizer
            self._followers.clear()
            self._end_step()
        else:
            self._followers.add(optimizer)

    def begin_phase(self, name: str) -> int:
        label = f"phase:{name}"[:80]
        if len(self._phases) < _MAX_PHASES:
            self._phases.add(label)
        return self._mark(label if label in self._phases else "phase:other", time.time(), 0.0)

    def end_phase(self, record: int, failed: bool) -> None:
        self._journal.last_progress = now = time.time()
        if self._journal.file:
            self._journal.file.finish(record, now, FAILED if failed else 0)

    def _end_step(self) -> None:
        now = time.time()
        self._last_step = self._mark("step", self._step_began, now)
        self._step_began = now
        self._journal.step += 1
        self._stamp_step()

    def _stamp_step(self) -> None:
        """The host may be steps ahead, so the step ends when the GPU gets to this point."""
        file, record = self._journal.file, self._last_step
        if not (self.timeline and file):
            return
        file.arrive(record, NOT_REACHED)
        try:
            if self.timeline.stamp(lambda stamp: file.arrive(record, stamp.when)):
                return
        except Exception as error:
            self._journal.warn("stamp", f"a step was not timed on the GPU: {error!r}")
        file.arrive(record, NOT_MEASURED)

    def _mark(self, name: str, entered: float, finished: float) -> int:
        journal = self._journal
        try:
            self._before_mark()
            journal.last_progress = time.time()
            if journal.file:
                op = journal.position("ops", name)
                return journal.file.append(entered, op, journal.step, finished=finished)
        except Exception as error:
            journal.warn("marks", f"a mark was not recorded: {error!r}")
        return 0
