"""probe_lite's files, whose layout docs/probe.md gives, and the results of its active check."""

import json
import struct
from statistics import median
from typing import Any

import numpy as np

from gpu_forensics.parsers.evidence.node import Device, FileText, Floats, Gpu, Quote, Series
from gpu_forensics.parsers.evidence.rows import ParsedFile
from gpu_forensics.parsers.evidence.traces import Collective, Measurement, Names, Timings, Trace
from gpu_forensics.parsers.formats.format import FileFormat, JsonFormat
from gpu_forensics.parsers.formats.pytorch.frames import user_frame
from gpu_forensics.parsers.io import limits
from gpu_forensics.parsers.io.errors import RefusedError
from gpu_forensics.parsers.join.collectives import POINT_TO_POINT, operation_name
from gpu_forensics.parsers.text.devices import bus_id, gpu_uuid
from gpu_forensics.parsers.text.hosts import short_host

MAGIC = b"GFPROBE\0"
VERSION = 1
_HEADER, _HEADER_BYTES = struct.Struct("<8sIIIIIdd"), 64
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
        ],
        "formats": ["<u8", "<f8", "<f8", "<u8", "<u8", "<i4", "<i4", "<u2", "u1", "u1", "u1"],
        "itemsize": 64,
    }
)
_SAMPLE = np.dtype(
    {"names": ["time", "value", "metric"], "formats": ["<f8", "<f8", "<u2"], "itemsize": 24}
)
_MARK, _FAILED = 65535, 1
_STALL_SECONDS = 3.0
_RECENT = 256


def read_probe(parsed: ParsedFile, data: bytes) -> None:
    try:
        _, version, text_bytes, operations, samples, state, heartbeat, _ = _HEADER.unpack_from(data)
        if version > VERSION:
            raise RefusedError(
                f"probe format {version} is from a newer release; upgrade gpu-forensics"
            )
        meta = _newest_text(data, text_bytes)
        at = _HEADER_BYTES + 2 * text_bytes
        ops = _ring(data, at, operations, _OPERATION, "index")
        readings = _ring(data, at + operations * _OPERATION.itemsize, samples, _SAMPLE, "time")
        named = _named(ops, meta)
        trace = _trace(parsed.name, meta, named, heartbeat)
        trace.ending = "clean" if state == 1 else "exception" if state == 2 else "none"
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
    is_new_group = (ops["group"] != _MARK) & (ops["group"] >= len(meta["groups"]))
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


def _trace(file: str, meta: Any, ops: Any, heartbeat: float) -> Trace:
    rank, place = int(meta["rank"]), Quote(file, None, "")
    groups = [str(group["name"]) for group in meta["groups"]]
    names = [
        name if name.startswith(("step", "phase:")) else operation_name(name)
        for name in meta["ops"]
    ]
    failed = ops["flags"] & _FAILED > 0
    timings = Timings(
        FileText(file, None),
        np.full(1, rank, float),
        Names(names, ops["op"].astype(np.int32)),
        np.where((ops["finished"] > 0) & ~failed, ops["finished"] - ops["entered"], np.nan),
        step=ops["step"].astype(float),
        start=ops["entered"].astype(float),
        group=Names([*groups, ""], np.minimum(ops["group"], len(groups)).astype(np.int32)),
        seq=ops["seq"].astype(float),
        size=ops["bytes"].astype(float),
    )
    real = ops[ops["group"] != _MARK]
    trace = Trace(
        place, rank, _tail(real[-_RECENT:], rank, place, groups, names, meta["dtypes"]), timings
    )
    trace.groups = {
        name: _members(group["ranks"]) for name, group in zip(groups, meta["groups"], strict=True)
    }
    trace.world_size, trace.host = int(meta["world_size"]), short_host(meta["host"])
    trace.pid, trace.local_rank, trace.gpu = (
        int(meta["pid"]),
        meta.get("local_rank"),
        _gpu(meta.get("gpu")),
    )
    trace.last_time = heartbeat
    trace.is_host_timed = "nccl" in str(meta.get("backend")).lower()
    trace.where = user_frame(map(tuple, (meta.get("stack") or {}).get("frames", [])))
    # The file of a running job always has an operation in flight, so only a long wait is a stall.
    patience = max(
        _STALL_SECONDS, 3 * float(np.nanmax(timings.duration[ops["group"] != _MARK], initial=0))
    )
    waits = [heartbeat - (row.time or 0) for row in trace.tail if row.done is False]
    trace.is_stalled = bool(failed.any() and waits) or max(waits, default=0) > patience
    return trace


def _members(runs: list[list[int]]) -> list[int] | range:
    ranges = [range(*run) for run in runs]
    if sum(map(len, ranges)) > limits.WORLD_SIZE:
        raise ValueError("a group too large")
    return ranges[0] if len(ranges) == 1 else [rank for run in ranges for rank in run]


def _tail(
    ops: Any, rank: int, place: Quote, groups: list[str], names: list[str], dtypes: list[str]
) -> list[Collective]:
    rows: list[Collective] = []
    finished_in: dict[int, int] = {}
    for _, entered, finished, seq, size, peer, _, group, op, dtype, flags in reversed(ops.tolist()):
        is_pairwise = names[op] in POINT_TO_POINT
        pending = bool(flags & _FAILED) or (finished == 0 and group not in finished_in)
        is_unseen = finished < 0 and not rows  # its finish cannot be observed, and nothing follows
        if pending or is_unseen or (finished_in.get(group, 0) < 3 and not is_pairwise):
            done = False if pending else None if is_unseen else True
            row = Collective(
                rank, groups[group], seq, done, place, names[op], f"{size} B", time=entered
            )
            row.dtype, row.peer = (
                dtypes[dtype] if dtype < len(dtypes) else None,
                peer if peer >= 0 else None,
            )
            rows.append(row)
        if not pending and not is_pairwise:
            finished_in[group] = finished_in.get(group, 0) + 1
    return rows[::-1]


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
