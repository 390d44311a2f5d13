"""The probe file, version 2: a header, two text slots and two rings, memory-mapped.

The process can be killed or frozen between any two stores. So the field that makes a slot valid is
cleared first and written last, by slice assignment (`pack_into` stores a byte at a time).
"""

from __future__ import annotations

import itertools
import mmap
import os
import struct
import time
from pathlib import Path

MAGIC, VERSION = b"GFPROBE\0", 2
TEXT_BYTES, OP_SLOTS, SAMPLE_SLOTS = 1 << 17, 1 << 16, 1 << 16
RUNNING, EXITED, RAISED = 0, 1, 2
UNFINISHED, UNOBSERVED = 0.0, -1.0
NO_GROUP, NO_PEER = 65535, -1
FAILED, AT_LATEST = 1, 2  # flags; with the second, the operation may have finished earlier
ON_HOST, NOT_REACHED, NOT_MEASURED = 0.0, -1.0, -2.0  # in place of the time of arrival

HEADER = struct.Struct("<8sIIIIIdd4xQd")
OPERATION = struct.Struct("<QddQQiiHBBB3xd")
SAMPLE = struct.Struct("<ddH6x")
_STATE, _HEARTBEAT, _NEWEST, _POLLED = 24, 28, 48, 56
_FINISHED, _SEQ, _PEER, _FLAGS, _ARRIVED = 16, 24, 40, 52, 56
_EMPTY = bytes(8)
_int32, _uint64, _double = (struct.Struct(code).pack for code in ("<i", "<Q", "<d"))


class ProbeFile:
    """Writes one file. Any thread may add records; `publish` needs the caller's lock."""

    def __init__(
        self, path: Path, op_slots: int = OP_SLOTS, sample_slots: int = SAMPLE_SLOTS
    ) -> None:
        self.path, self._op_slots, self._sample_slots = path, op_slots, sample_slots
        self._ops = HEADER.size + 2 * TEXT_BYTES
        self._samples = self._ops + op_slots * OPERATION.size
        self._map = _reserve(path, self._samples + sample_slots * SAMPLE.size)
        self._indices, self._sample_count = itertools.count(1), itertools.count()
        self._generation = self._newest = 0
        now = time.time()
        self._map[: HEADER.size] = HEADER.pack(
            MAGIC, VERSION, TEXT_BYTES, op_slots, sample_slots, RUNNING, now, now, 0, 0
        )

    def beat(self) -> None:
        self._map[_NEWEST : _NEWEST + 8] = _uint64(self._newest)
        self._map[_HEARTBEAT : _HEARTBEAT + 8] = _double(time.time())

    def note_poll(self, when: float) -> None:
        self._map[_POLLED : _POLLED + 8] = _double(when)

    def set_state(self, state: int) -> None:
        self._map[_STATE : _STATE + 4] = _int32(state)

    def publish(self, text: bytes) -> bool:
        """Replace the older text slot. False if the text does not fit."""
        if len(text) > TEXT_BYTES - 8:
            return False
        at = HEADER.size + self._generation % 2 * TEXT_BYTES
        self._generation += 1
        self._map[at : at + 4] = bytes(4)
        self._map[at + 4 : at + 8 + len(text)] = _int32(len(text)) + text
        self._map[at : at + 4] = _int32(self._generation)
        return True

    def append(
        self,
        entered: float,
        op: int,
        step: int,
        group: int = NO_GROUP,
        seq: int = 0,
        size: int = 0,
        dtype: int = 0,
        peer: int = NO_PEER,
        finished: float = UNFINISHED,
        arrived: float = ON_HOST,
    ) -> int:
        """Add an operation and return its index."""
        index = next(self._indices)
        at = self._ops + (index - 1) % self._op_slots * 64
        record = OPERATION.pack(
            0, entered, finished, seq, size, peer, step, group, op, dtype, 0, arrived
        )
        self._map[at : at + 8] = _EMPTY
        self._map[at : at + 64] = record
        self._map[at : at + 8] = _uint64(index)
        self._newest = index
        return index

    def finish(self, index: int, when: float, flags: int = 0) -> None:
        at = self._find(index)
        if at:
            if flags or self._map[at + _FLAGS] == AT_LATEST:
                self._map[at + _FLAGS] = flags
            self._map[at + _FINISHED : at + _FINISHED + 8] = _double(when)

    def arrive(self, index: int, when: float) -> None:
        at = self._find(index)
        if at:
            self._map[at + _ARRIVED : at + _ARRIVED + 8] = _double(when)

    def set_peer(self, index: int, peer: int, seq: int) -> None:
        at = self._find(index)
        if at:
            self._map[at + _SEQ : at + _SEQ + 8] = _uint64(seq)
            self._map[at + _PEER : at + _PEER + 4] = _int32(peer)

    def sample(self, when: float, value: float, metric: int) -> None:
        at = self._samples + next(self._sample_count) % self._sample_slots * SAMPLE.size
        self._map[at : at + 8] = _EMPTY
        self._map[at : at + SAMPLE.size] = SAMPLE.pack(0, value, metric)
        self._map[at : at + 8] = _double(when)

    def _find(self, index: int) -> int:
        """The offset of a record, or 0 once the ring has overwritten it."""
        at = self._ops + (index - 1) % self._op_slots * 64
        return at if index and self._map[at : at + 8] == _uint64(index) else 0


def _reserve(path: Path, size: int) -> mmap.mmap:
    path.parent.mkdir(parents=True, exist_ok=True)
    # A restarted container reuses pids. Truncating a file that is still mapped would be a SIGBUS.
    path.unlink(missing_ok=True)
    try:
        with path.open("x+b") as file:
            # Real zeros: a store into a hole on a full disk is a SIGBUS too, and network file
            # systems do not all honour fallocate.
            file.write(bytes(size))
            file.flush()
            os.fsync(file.fileno())
            return mmap.mmap(file.fileno(), size)
    except OSError:
        path.unlink(missing_ok=True)
        raise
