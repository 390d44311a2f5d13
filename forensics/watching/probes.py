"""Whether the ranks under the probe still do anything, from a few bytes of their files."""

import os
import struct
from contextlib import suppress
from typing import NamedTuple

from probe_lite.journal.layout import HEADER, NO_GROUP, OPERATION, RUNNING

_SAMPLED = 8  # ranks; in a collective job they all move, or all stop


class Pulse(NamedTuple):
    has_moved: bool = False
    step: int | None = None
    is_in_a_phase: bool = False  # one that the script marked, such as a checkpoint
    has_exit: bool = False  # a rank has ended since the last look


class _Record(NamedTuple):
    number: int
    step: int
    is_open_mark: bool


class Probes:
    def __init__(self) -> None:
        self._beats: dict[str, float] = {}
        self._newest: dict[str, int] = {}

    def look(self, paths: list[str]) -> Pulse:
        beats: dict[str, float] = {}
        records: dict[str, _Record] = {}
        for path in paths:
            with suppress(OSError, struct.error), open(path, "rb", buffering=0) as file:  # noqa: PTH123
                header = HEADER.unpack(file.read(HEADER.size))
                text_bytes, slots, _, state, heartbeat = header[2:7]
                if state == RUNNING:
                    beats[path] = heartbeat
                is_beating = self._beats.get(path, heartbeat) != heartbeat
                if is_beating and slots and len(records) < _SAMPLED:
                    records[path] = _newest(file.fileno(), HEADER.size + 2 * text_bytes, slots)
        has_moved = any(self._newest.get(path, r.number) != r.number for path, r in records.items())
        has_exit = bool(self._beats.keys() - beats.keys())
        self._beats = beats
        self._newest = {path: n for path, n in self._newest.items() if path in beats}
        self._newest |= {path: record.number for path, record in records.items()}
        step = max((record.step for record in records.values()), default=None)
        return Pulse(has_moved, step, any(r.is_open_mark for r in records.values()), has_exit)


def _newest(descriptor: int, ring: int, slots: int) -> _Record:
    """Numbers rise from the first slot up to the newest record, and are lower after it."""

    def record_at(slot: int) -> _Record:
        fields = OPERATION.unpack(
            os.pread(descriptor, OPERATION.size, ring + slot * OPERATION.size)
        )
        number, _, finished, _, _, _, step, group = fields[:8]
        return _Record(number, step, group == NO_GROUP and finished == 0)

    first, low, high = record_at(0).number, 0, slots - 1
    while first and low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if record_at(middle).number >= first else (low, middle - 1)
    return record_at(low)
