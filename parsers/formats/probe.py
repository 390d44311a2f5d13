"""probe_lite's files, whose layout docs/probe.md gives, and the results of its active check."""

import json
import struct
from statistics import median
from typing import Any, Literal

import numpy as np

from gpu_forensics.parsers.evidence.node import Device, Floats, Gpu, Quote, Series
from gpu_forensics.parsers.evidence.rows import ParsedFile
from gpu_forensics.parsers.evidence.traces import Measurement, Trace
from gpu_forensics.parsers.formats.format import FileFormat, JsonFormat
from gpu_forensics.parsers.formats.probe_records import MARK, Records
from gpu_forensics.parsers.formats.pytorch.frames import user_frame
from gpu_forensics.parsers.io import limits
from gpu_forensics.parsers.io.errors import RefusedError
from gpu_forensics.parsers.text.devices import bus_id, gpu_uuid
from gpu_forensics.parsers.text.hosts import short_host

MAGIC = b"GFPROBE\0"
VERSION = 2
_HEADER, _HEADER_BYTES = struct.Struct("<8sIIIIIdd4xQd"), 64
_OPERATION = np.dtype(
    {
        "names": [
            "index",
            "entered",
            "finished",
            "seq",
            "bytes",
            "peer",
            "step",
            "group",
            "op",
            "dtype",
            "flags",
            "arrived",
        ],
        "formats": [
            "<u8",
            "<f8",
            "<f8",
            "<u8",
            "<u8",
            "<i4",
            "<i4",
            "<u2",
            "u1",
            "u1",
            "u1",
            "<f8",
        ],
        "offsets": [0, 8, 16, 24, 32, 40, 44, 48, 50, 51, 52, 56],
        "itemsize": 64,
    }
)
_SAMPLE = np.dtype(
    {"names": ["time", "value", "metric"], "formats": ["<f8", "<f8", "<u2"], "itemsize": 24}
)
_ENDINGS: dict[int, Literal["clean", "exception"]] = {1: "clean", 2: "exception"}


def read_probe(parsed: ParsedFile, data: bytes) -> None:
    try:
        _, version, text_bytes, operations, samples, *status = _HEADER.unpack_from(data)
        state, heartbeat, _, _, polled = status
        if version > VERSION:
            raise RefusedError(
                f"probe format {version} is from a newer release; upgrade gpu-forensics"
            )
        meta = _newest_text(data, text_bytes)
        at = _HEADER_BYTES + 2 * text_bytes
        ops = _ring(data, at, operations, _OPERATION, "index")
        readings = _ring(data, at + operations * _OPERATION.itemsize, samples, _SAMPLE, "time")
        named = _named(ops, meta)
        records = Records(named, meta, heartbeat, polled, is_clean=state == 1)
        trace = _trace(parsed.name, meta, records)
        trace.last_time, trace.ending = heartbeat, _ENDINGS.get(state, "none")
        _add_samples(parsed, trace, meta["metrics"], readings)
    except (
        struct.error,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        raise RefusedError(f"a damaged probe file: {error!r:.80}") from None
    if len(data) < at + operations * _OPERATION.itemsize + samples * _SAMPLE.itemsize:
        parsed.problems.append("cut short; its last operations may be missing")
    if len(named) < len(ops):
        parsed.problems.append("copied while it was written; its last operations are left out")
    if records.is_device_silent:
        parsed.problems.append("its GPU's driver stopped answering; where the GPU stood is unknown")
    parsed.problems += [
        f"the probe warned: {warning!s:.200}" for warning in meta.get("warnings", [])[:5]
    ]
    parsed.traces.traces.append(trace)


def _newest_text(data: bytes, size: int) -> Any:
    """A kill can tear the slot that was being written; the other is then whole."""
    slots = [
        (*struct.unpack_from("<II", data, at), at + 8)
        for at in (_HEADER_BYTES, _HEADER_BYTES + size)
    ]
    for _, length, at in sorted(slots, reverse=True):
        try:
            return json.loads(data[at : at + length])
        except ValueError:
            continue
    raise ValueError("no readable identity")


def _ring(data: bytes, at: int, slots: int, layout: np.dtype[Any], key: str) -> Any:
    count = max(0, min(slots, (len(data) - at) // layout.itemsize))
    records = np.frombuffer(data, layout, count, min(at, len(data)))
    records = records[records[key] > 0]
    return records[np.argsort(records[key], kind="stable")]


def _named(ops: Any, meta: Any) -> Any:
    """Up to the first operation whose name was published after the text had been copied."""
    is_new_group = (ops["group"] != MARK) & (ops["group"] >= len(meta["groups"]))
    is_new = is_new_group | (ops["op"] >= len(meta["ops"]))
    return ops[: is_new.argmax()] if is_new.any() else ops


def _gpu(described: Any) -> Gpu:
    gpu = described or {}
    index = gpu.get("index")
    return Gpu(
        None if index is None else int(index),
        bus_id(gpu.get("bus_id") or ""),
        gpu_uuid(gpu.get("uuid") or ""),
    )


def _trace(file: str, meta: Any, records: Records) -> Trace:
    rank, place = int(meta["rank"]), Quote(file, None, "")
    trace = Trace(place, rank, records.tail(rank, place), records.timings(rank, file))
    trace.groups = {
        name: _members(group["ranks"])
        for name, group in zip(records.groups, meta["groups"], strict=True)
    }
    trace.world_size, trace.host = int(meta["world_size"]), short_host(meta["host"])
    trace.pid, trace.local_rank, trace.gpu = (
        int(meta["pid"]),
        meta.get("local_rank"),
        _gpu(meta.get("gpu")),
    )
    trace.is_host_timed, trace.unreached = records.is_host_timed, records.unreached(rank, place)
    trace.where = user_frame(map(tuple, (meta.get("stack") or {}).get("frames", [])))
    trace.is_stalled = records.is_stalled(trace.tail)
    return trace


def _members(runs: list[list[int]]) -> list[int] | range:
    ranges = [range(*run) for run in runs]
    if sum(map(len, ranges)) > limits.WORLD_SIZE:
        raise ValueError("a group too large")
    return ranges[0] if len(ranges) == 1 else [rank for run in ranges for rank in run]


def _add_samples(parsed: ParsedFile, trace: Trace, metrics: list[str], readings: Any) -> None:
    device = Device(parsed.name, trace.host, trace.gpu)
    for number, metric in enumerate(metrics):
        own = readings[readings["metric"] == number]
        times, values = own["time"].astype(float), own["value"].astype(float)
        if metric == "nic_rx_bytes":
            trace.traffic_ended = _last_traffic(times, values)
        elif len(own) and not metric.endswith("_bytes"):
            lines = np.zeros(len(own), np.int32)
            parsed.node.series.append(
                Series(device, metric, values, times, lines, trace.timings.text, True)
            )
    if parsed.node.series:
        parsed.node.devices.append(device)


def _last_traffic(times: Floats, counter: Floats) -> float | None:
    """Heartbeats and retries trickle on through a hang, and are not traffic."""
    rises = np.diff(counter)
    busy = np.flatnonzero(rises > max(0.02 * rises.max(initial=0), 0))
    return float(times[busy[-1] + 1]) if len(busy) else None


def read_check(documents: list[Any], parsed: ParsedFile) -> bool:
    own = next((d for d in documents if isinstance(d, dict) and "gpu_forensics_check" in d), None)
    if own is None:
        return False
    rank, place = int(own["rank"]), Quote(parsed.name, None, "")
    rows = parsed.traces
    rows.placements.append((rank, short_host(own["host"]), _gpu(own.get("gpu"))))
    if seconds := own.get("matmul_seconds"):
        rows.measurements.append(
            Measurement(
                place,
                f"matmul {own.get('model') or ''}".strip(),
                1 / max(median(seconds), 1e-9),
                ranks=(rank,),
            )
        )
    for pair in own.get("pairs", []):
        rate = (
            0
            if pair.get("error") or not pair["seconds"]
            else pair["bytes"] / max(median(pair["seconds"]), 1e-9) / 1e9
        )
        rows.measurements.append(
            Measurement(
                place, "all_reduce in pairs", rate, ranks=tuple(sorted((rank, int(pair["peer"]))))
            )
        )
    return True


PROBE = FileFormat("probe", "job", lambda head: head.startswith(MAGIC), read_probe)
CHECK = JsonFormat(
    "probe-check",
    "job",
    rb'"gpu_forensics_check"',
    lambda documents, file: read_check(documents, file.parsed),
)
