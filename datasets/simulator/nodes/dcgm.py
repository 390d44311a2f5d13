"""DCGM fields as they come out of Prometheus: range JSON, and long or wide CSV."""

import json
from random import Random

from .readings import BLANK, Readings, Series
from .scene import Written, clock

_NAMES = {
    "util": "GPU_UTIL", "clock": "SM_CLOCK", "temp": "GPU_TEMP", "power": "POWER_USAGE",
    "memory": "FB_USED", "xid": "XID_ERRORS", "replays": "PCIE_REPLAY_COUNTER",
    "remapped": "UNCORRECTABLE_REMAPPED_ROWS", "reasons": "CLOCK_THROTTLE_REASONS",
    "dbe": "ECC_DBE_VOL_TOTAL", "nvlink": "NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL",
    "width": "PCIE_LINK_WIDTH",
}  # fmt: skip
_BLANKS = {"power": "140737488355328", "temp": "2147483632"}


def write_long_csv(rng: Random, readings: Readings) -> Written:
    fields, stamps = _fields(rng), _stamps(rng, readings)
    lines = ["timestamp,Hostname,gpu,UUID,metric,value\n"]
    for series in readings.series:
        for field in fields:
            middle = f",{_identity(series)},DCGM_FI_DEV_{_NAMES[field]},"
            cells = zip(stamps, _cells(series, field), strict=False)
            lines += [f"{stamp}{middle}{cell}\n" for stamp, cell in cells]
    return {"dcgm_export.csv": "".join(lines)}, readings.proofs(fields)


def write_wide_csv(rng: Random, readings: Readings) -> Written:
    fields, stamps = _fields(rng), _stamps(rng, readings)
    lines = []
    for series in readings.series:
        rows = zip(stamps, *(_cells(series, field) for field in fields), strict=False)
        identity = _identity(series)
        lines += [f"{stamp},{identity},{','.join(cells)}\n" for stamp, *cells in rows]
    names = ",".join(f"DCGM_FI_DEV_{_NAMES[field]}" for field in fields)
    text = f"time,host,gpu,uuid,{names}\n" + "".join(sorted(lines))
    return {"gpu_metrics.csv": text}, readings.proofs(fields)


def write_prometheus(rng: Random, readings: Readings) -> Written:
    fields, scene = _fields(rng), readings.scene
    heads = [f'[{at - scene.utc_offset},"' for at in readings.times]
    results = []
    for series in readings.series:
        labels = json.dumps({
            "Hostname": series.host.name, "UUID": series.gpu.uuid, "gpu": str(series.gpu.index),
            "pci_bus_id": f"0000{series.gpu.bus_id.upper()}", "modelName": scene.model.name,
            "instance": f"{series.host.address}:9400",
        })[1:]  # fmt: skip
        for field in fields:
            points = '"],'.join(map(str.__add__, heads, _cells(series, field)))
            name = f'"__name__": "DCGM_FI_DEV_{_NAMES[field]}"'
            results.append(f'{{"metric":{{{name}, {labels},"values":[{points}"]]}}')
    body = ",\n".join(results)
    text = f'{{"status":"success","data":{{"resultType":"matrix","result":[{body}]}}}}\n'
    return {"query_range.json": text}, readings.proofs(fields)


def _fields(rng: Random) -> tuple[str, ...]:
    """A dashboard's few, the exporter's defaults, or a site's full list."""
    return tuple(_NAMES)[: rng.choices((4, 8, 12), (1, 4, 4))[0]]


def _stamps(rng: Random, readings: Readings) -> list[str]:
    utc = [at - readings.scene.utc_offset for at in readings.times]
    shape = rng.choice(("", "%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S+00:00"))
    return [clock(at, shape) if shape else str(at) for at in utc]


def _identity(series: Series) -> str:
    return f"{series.host.name},{series.gpu.index},{series.gpu.uuid}"


def _cells(series: Series, field: str) -> list[str]:
    blank = _BLANKS.get(field, "9223372036854775792")
    return [blank if v == BLANK else str(v) for v in series.values[field][: series.length]]
