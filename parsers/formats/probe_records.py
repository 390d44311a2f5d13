"""What the records of one probe file say: how long things took, and where the rank stood."""

from typing import Any

import numpy as np

from gpu_forensics.parsers.evidence.node import FileText, Quote
from gpu_forensics.parsers.evidence.traces import Collective, Names, Timings
from gpu_forensics.parsers.join.collectives import POINT_TO_POINT, operation_name

MARK = 65535
_FAILED, _AT_LATEST = 1, 2
_ON_HOST, _NOT_REACHED = 0, -1  # in place of the time of arrival, which version 1 leaves at 0
_STALL_SECONDS = 3.0
_LONG_SECONDS = 10.0  # where no peer is known to wait
_RECENT, _FINISHED_KEPT = 256, 3


class Records:
    def __init__(
        self, ops: Any, meta: Any, heartbeat: float, polled: float, is_clean: bool
    ) -> None:
        self._ops, self._heartbeat, self._is_clean = ops, heartbeat, is_clean
        self.groups = [str(group["name"]) for group in meta["groups"]]
        self._dtypes: list[str] = meta["dtypes"]
        self._names = [
            name if name.startswith(("step", "phase:")) else operation_name(name)
            for name in meta["ops"]
        ]
        self._is_real = ops["group"] != MARK
        self._is_step = np.array([name == "step" for name in self._names], bool)[ops["op"]]
        self._failed = ops["flags"] & _FAILED > 0
        self._is_queued = ops["arrived"] == _NOT_REACHED
        self._is_device_timed = bool((ops["arrived"] > 0).any() or self._is_queued.any())
        backend = str(meta.get("backend")).lower()
        # Without a named backend, torch takes NCCL for CUDA tensors.
        is_nccl = "nccl" in backend or bool(meta.get("gpu") and backend == "undefined")
        self.is_host_timed = not self._is_device_timed and (is_nccl or bool(ops["arrived"].any()))
        is_in_flight = self._is_queued | ((ops["arrived"] > 0) & (ops["finished"] == 0))
        # What was queued after the last answer has had no time to be missed.
        asked = max(polled, float(ops["entered"][is_in_flight].min(initial=heartbeat)))
        self.is_device_silent = heartbeat - asked > _STALL_SECONDS
        on_device = ops[ops["arrived"] > 0]
        ended = on_device["finished"][on_device["group"] != MARK]
        self._last_device_time = float(
            max(on_device["arrived"].max(initial=0), ended.max(initial=0))
        )
        self._start = np.where(ops["arrived"] > 0, ops["arrived"], ops["entered"])

    def timings(self, rank: int, file: str) -> Timings:
        ops, start = self._ops, self._start.astype(float)
        is_timed = (ops["finished"] > 0) & (ops["flags"] & (_FAILED | _AT_LATEST) == 0)
        duration = np.where(is_timed, np.maximum(ops["finished"] - start, 0), np.nan)
        if self._is_device_timed:
            self._keep_device_times(start, duration)
        return Timings(
            FileText(file, None),
            np.full(1, rank, float),
            Names(self._names, ops["op"].astype(np.int32)),
            duration,
            step=ops["step"].astype(float),
            start=start,
            group=Names(
                [*self.groups, ""], np.minimum(ops["group"], len(self.groups)).astype(np.int32)
            ),
            seq=ops["seq"].astype(float),
            size=ops["bytes"].astype(float),
            is_on_device=self._is_device_timed,
        )

    def _keep_device_times(self, start: Any, duration: Any) -> None:
        """The host runs ahead, so its times have no place among the GPU's."""
        arrived = self._ops["arrived"]
        unknown = self._is_real & (arrived <= 0)
        if 2 * (arrived[self._is_real] == _ON_HOST).sum() > self._is_real.sum():  # mostly gloo
            unknown &= arrived != _ON_HOST
        start[unknown] = duration[unknown] = np.nan
        # A step's mark holds the time at which the GPU reached the step's end.
        steps = np.flatnonzero(self._is_step & (arrived != _ON_HOST))
        ends = np.where(arrived[steps] > 0, arrived[steps], np.nan)
        start[steps] = np.concatenate(([np.nan], ends))[:-1]
        duration[steps] = ends - start[steps]

    def tail(self, rank: int, place: Quote) -> list[Collective]:
        """What the rank finished last in each group, and what it got to and never finished."""
        shown = self._is_real & ~self._survived() & (self.is_device_silent | ~self._is_queued)
        rows: list[Collective] = []
        kept: dict[int, int] = {}
        has_finished: set[int] = set()
        for op in self._ops[shown][-_RECENT:][::-1]:
            group, finished = int(op["group"]), op["finished"]
            is_pairwise = self._names[op["op"]] in POINT_TO_POINT
            pending = bool(op["flags"] & _FAILED) or (finished == 0 and group not in has_finished)
            is_unknown = self.is_device_silent and finished <= 0 and op["arrived"] != _ON_HOST
            is_unseen = (
                finished < 0 and not rows
            )  # its finish cannot be observed, and nothing follows
            if pending or is_unseen or (kept.get(group, 0) < _FINISHED_KEPT and not is_pairwise):
                is_open = is_unseen or (
                    finished < 0 and op["arrived"] > 0 and group not in has_finished
                )
                done = None if is_unknown else False if pending else None if is_open else True
                rows.append(self._row(op, rank, place, done))
            if not pending and not is_pairwise:
                kept[group] = kept.get(group, 0) + 1
                if finished > 0 or op["arrived"] == _ON_HOST:
                    has_finished.add(group)
        return rows[::-1]

    def _survived(self) -> Any:
        """Failures that the script caught: it then finished an operation, a step or the job."""
        ops = self._ops
        worked = ~self._failed & (ops["finished"] > 0)
        went_on = max(
            ops["entered"][worked & self._is_real].max(initial=0),
            ops["finished"][worked & self._is_step].max(initial=0),
        )
        return self._failed & (self._is_clean | (ops["finished"] <= went_on))

    def _row(self, op: Any, rank: int, place: Quote, done: bool | None) -> Collective:
        return Collective(
            rank,
            self.groups[op["group"]],
            int(op["seq"]),
            done,
            place,
            self._names[op["op"]],
            f"{op['bytes']} B",
            self._dtypes[op["dtype"]] if op["dtype"] < len(self._dtypes) else None,
            int(op["peer"]) if op["peer"] >= 0 else None,
            float(op["arrived"] if op["arrived"] > 0 else op["entered"]),
            is_reached=bool(op["arrived"] > 0),
        )

    def unreached(self, rank: int, place: Quote) -> Collective | None:
        """A rank that was killed leaves queued work too, so it must have lived to see the stall."""
        queued = self._ops[self._is_real & self._is_queued]
        if len(queued) and not self.is_device_silent:
            row = self._row(queued[0], rank, place, None)
            if self._quiet_since(row.time or 0) > _STALL_SECONDS:
                return row
        return None

    def is_stalled(self, tail: list[Collective]) -> bool:
        """A running job always has an operation in flight, so only a long wait is a stall."""
        ops = self._ops
        if (self._failed & self._is_real & ~self._survived()).any():
            return True
        worked = self._is_real & ~self._failed & (ops["finished"] > 0)
        longest = float((ops["finished"] - self._start)[worked].max(initial=0))
        waits = (self._quiet_since(row.time or 0) for row in tail if row.done is False)
        if max(waits, default=0) > max(_STALL_SECONDS, 3 * longest):
            return True
        if not (self._is_queued.any() or self.is_device_silent) or self._is_clean:
            return False
        longest = float(np.diff(np.sort(ops["arrived"][ops["arrived"] > 0])).max(initial=0))
        last_call = float(np.maximum(ops["entered"], ops["finished"]).max(initial=0))
        return self._quiet_since(last_call) > max(_LONG_SECONDS, 3 * longest)

    def _quiet_since(self, time: float) -> float:
        return self._heartbeat - max(time, self._last_device_time)
