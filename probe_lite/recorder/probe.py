"""The probe's life in one process: start, background threads, fork and exit."""

from __future__ import annotations

import atexit
import os
import sys
import threading
import time
from pathlib import Path
from typing import Any, Callable

from probe_lite import settings
from probe_lite.journal.journal import Journal
from probe_lite.journal.layout import EXITED, RAISED
from probe_lite.recorder import hooks
from probe_lite.recorder.collectives import Collectives
from probe_lite.recorder.completion import Completions
from probe_lite.recorder.device.operations import DeviceOperations
from probe_lite.recorder.device.timeline import Timeline
from probe_lite.recorder.imports import after_import
from probe_lite.recorder.marks import Marks
from probe_lite.samplers import nvml
from probe_lite.samplers.nic import nic_counters
from probe_lite.samplers.stack import note_stall


class Probe:
    def __init__(self, public_marks: tuple[Callable[..., Any], ...] = ()) -> None:
        self.public_marks = public_marks  # the script's calls, which Dynamo must not compile
        self.folder: Path | None = None
        self.interval = max(settings.seconds("PROBE_LITE_INTERVAL", 1.0), 0.01)
        self.stall = settings.seconds("PROBE_LITE_STALL", 10.0)
        self.is_tracing: Callable[[], bool] = lambda: False
        self.problems: dict[str, str | None] = {}
        self.raised: bool | None = None  # set by a runner that sees how the script ended
        self.collectives: Collectives | None = None
        self._torch: Any = None
        self._reset()

    def _reset(self) -> None:
        self.journal, self.completions = Journal(), Completions()
        self.marks = Marks(self.journal, self._before_mark)
        self.device: DeviceOperations | None = None
        self._gpu_index: int | None = None
        self._requested = self._opened = self._joined = self._tried_timing = False
        self._stopped, self._lock = threading.Event(), threading.RLock()
        self._threads: dict[str, threading.Thread] = {}

    def start(self, out: str | os.PathLike[str] | None, requested: bool) -> None:
        first = self.folder is None
        if first or out:
            # Absolute, because the script may change directory before the file is made.
            self.folder = Path(out or os.environ.get("PROBE_LITE_OUT") or "probe").absolute()
        self._requested |= requested
        if self._opened or (requested and settings.integer("RANK") is not None):
            self._open()
        if first:
            atexit.register(self.stop)
            os.register_at_fork(after_in_child=self._forked)
            after_import("torch", self._attach)

    def _attach(self, torch: Any) -> None:
        self._torch = torch
        self.problems = hooks.install(torch, self)
        self._spawn("watch", self._watch)

    def watch_collectives(self) -> None:
        self.collectives = Collectives(
            self._torch, self.journal, self.completions, self._join, self._use_gpu, self._time_gpu
        )

    def _open(self) -> None:
        """Make the file under the best rank known so far."""
        with self._lock:
            rank, size = settings.integer("RANK") or 0, settings.integer("WORLD_SIZE")
            if self._in_group():
                dist = self._torch.distributed
                rank, size = dist.get_rank(), dist.get_world_size()
                self.journal.update(backend=str(dist.get_backend()))
            if self.folder and (self.journal.file or not self._opened):
                self.journal.open(self.folder, rank, size)
            self._opened = True
            if self.journal.file:
                self._spawn("watch", self._watch)
                self._spawn("nic", lambda: self._sample(nic_counters))
            else:
                self.collectives = None
                self._stopped.set()

    def _in_group(self) -> bool:
        return self.collectives is not None and bool(self._torch.distributed.is_initialized())

    def _join(self) -> None:
        with self._lock:
            if not self._joined and self._in_group():
                self._open()
                self._joined = True

    def _before_mark(self) -> None:
        if self._requested and not self._opened:
            self._open()
        self.completions.sweep(thorough=False)

    def _use_gpu(self, index: int) -> None:
        self._gpu_index = index
        gpu = nvml.identify(self._torch.cuda, index)
        self.journal.update(gpu=gpu)
        # Its own thread, because any NVML call can block on a sick GPU.
        self._spawn("nvml", lambda: self._sample_gpu(gpu))

    def _time_gpu(self, index: int) -> DeviceOperations | None:
        with self._lock:
            if not self._tried_timing and self.journal.file:
                self._tried_timing = True
                try:
                    timeline = Timeline(self._torch, index, self.journal.file)
                    self.device = DeviceOperations(self._torch, timeline)
                except Exception as error:
                    self.journal.warn("device", f"only the host's times are recorded: {error!r}")
                    return None
                self.marks.timeline = timeline
                self._spawn("device", lambda: timeline.follow(self._stopped))
            return self.device

    def _sample_gpu(self, gpu: dict[str, Any]) -> None:
        device = nvml.Device(gpu["uuid"], gpu["bus_id"])
        self.journal.update(gpu={**gpu, **device.identity()})
        self._sample(device.read)

    def _sample(self, read: Callable[[], list[tuple[str, float]]]) -> None:
        journal = self.journal
        while journal.file:
            for metric, value in read():
                journal.file.sample(time.time(), value, journal.position("metrics", metric))
            if self._stopped.wait(self.interval):
                return

    def _watch(self) -> None:
        period, due = min(self.interval, self.stall / 4, 0.25), 0.0
        is_on_gpu = False
        while not self._stopped.is_set():
            if self._gpu_index is not None and not is_on_gpu:
                # It may drop a work of CUDA tensors, which from GPU 0 would make a context there.
                self._torch.cuda.set_device(self._gpu_index)
                is_on_gpu = True
            self.completions.sweep()
            if time.monotonic() >= due:
                due = time.monotonic() + period
                self._keep_house()
            self.completions.sleep(period)

    def _keep_house(self) -> None:
        if self.journal.file:
            self.journal.file.beat()
            note_stall(self.journal, self.stall)
        self.completions.drop_abandoned()
        try:
            self._join()
            if self.collectives and self._joined:
                self.collectives.groups.discover()
        except Exception:  # the main thread is making or destroying a group; next time will do
            return

    def _spawn(self, name: str, target: Callable[[], None]) -> None:
        def run() -> None:
            try:
                target()
            except Exception as error:
                self.journal.warn(name, f"{name} is off: {error!r}")

        thread = threading.Thread(target=run, name=f"probe_lite {name}", daemon=True)
        if self._threads.setdefault(name, thread) is thread:
            try:
                thread.start()
            except RuntimeError as error:  # out of threads
                self.journal.warn(name, f"{name} is off: {error!r}")

    def _forked(self) -> None:
        # A data loader's worker must not write to its parent's file, nor destroy its parent's
        # works. A child that issues collectives is a rank, and gets its own file at the first.
        self._inherited = (
            getattr(self, "_inherited", None),
            self.completions,
            self.collectives,
            self.device,
        )
        self._reset()
        if self.collectives:
            self.watch_collectives()

    def stop(self) -> None:
        self._stopped.set()
        self.completions.wake()
        # A thread that is inside torch when the interpreter goes down can abort the process.
        for thread in map(self._threads.get, ("watch", "device")):
            if thread and thread.is_alive():
                thread.join(1)
        self.completions.sweep()
        self.completions.clear()
        self.collectives = self.device = self.marks.timeline = None
        if self.journal.file:
            raised = hasattr(sys, "last_value") if self.raised is None else self.raised
            if not raised:
                self.journal.update(stack=None)
            self.journal.file.beat()
            self.journal.file.set_state(RAISED if raised else EXITED)
