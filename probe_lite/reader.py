"""Reads a probe file back, for the self-test and for a look where nothing else is installed."""

from __future__ import annotations

import json
import struct
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from probe_lite.journal.layout import (
    AT_LATEST,
    FAILED,
    HEADER,
    MAGIC,
    NO_GROUP,
    ON_HOST,
    OPERATION,
    SAMPLE,
    VERSION,
)


class _Fields(NamedTuple):
    op: str
    group: str | None
    seq: int
    size: int
    dtype: str
    peer: int
    step: int
    entered: float
    finished: float
    failed: bool


class Record(_Fields):
    """What version 2 added is not in the tuple, which programs unpack."""

    arrived = ON_HOST
    is_exact = True


class Recording(NamedTuple):
    state: int
    heartbeat: float
    text: dict[str, Any]
    records: list[Record]
    samples: list[tuple[float, str, float]]


def read(path: Path) -> Recording:
    """The contents of an intact file, oldest first. Its job may still be writing it."""
    with path.open("rb", buffering=0) as file:
        data = file.readall()
        magic, version, text_bytes, op_slots, _, state, heartbeat, *_ = HEADER.unpack_from(data)
        if magic != MAGIC or not 1 <= version <= VERSION:
            raise ValueError(f"{path} is not a probe file of version 1 to {VERSION}")
        # A name is published before its first record, so only a later text is sure to have it.
        text = _current_text(file, text_bytes)
    ops_at = HEADER.size + 2 * text_bytes
    samples_at = ops_at + op_slots * OPERATION.size
    rows = sorted(row for row in OPERATION.iter_unpack(data[ops_at:samples_at]) if row[0])
    samples = sorted(
        (when, text["metrics"][metric], value)
        for when, value, metric in SAMPLE.iter_unpack(data[samples_at:])
        if when
    )
    return Recording(state, heartbeat, text, [_record(text, row) for row in rows], samples)


def _current_text(file: BinaryIO, text_bytes: int) -> Any:
    """The newer slot, read until two copies agree: the writer may have come round to it."""
    previous = None
    while True:
        file.seek(HEADER.size)
        slots = file.read(2 * text_bytes)
        _, length, at = max(
            (*struct.unpack_from("<II", slots, at), at + 8) for at in (0, text_bytes)
        )
        text = slots[at : at + length]
        if text == previous:
            return json.loads(text)
        previous = text


def _record(text: dict[str, Any], row: tuple[Any, ...]) -> Record:
    _, entered, finished, seq, size, peer, step, group, op, dtype, flags, arrived = row
    name = None if group == NO_GROUP else text["groups"][group]["name"]
    op, dtype, failed = text["ops"][op], text["dtypes"][dtype], bool(flags & FAILED)
    record = Record(op, name, seq, size, dtype, peer, step, entered, finished, failed)
    record.arrived, record.is_exact = arrived, not flags & AT_LATEST
    return record
